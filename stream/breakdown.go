package stream

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// Breakdown is one stream's totals over a span of time.
type Breakdown struct {
	Stream *Stream
	// Types has the most frequent first, and Tasks the longest running.
	Types []TypeCount
	Tasks []Share
	CPUs  []Share
}

// Share is one task's or one CPU's part of a [Breakdown].
type Share struct {
	// Number is the pid, or the CPU's.
	Number int
	Events int64
	// Running is the time on a CPU. For a CPU it leaves out the idle task's.
	Running model.Time
}

// account adds up a breakdown.
type account struct {
	span  model.Span
	types map[TypeIndex]int64
	tasks map[model.PID]*Share
	cpus  map[int]*Share
}

func newAccount(span model.Span) *account {
	return &account{span: span, types: map[TypeIndex]int64{}, tasks: map[model.PID]*Share{}, cpus: map[int]*Share{}}
}

func shareOf[Key model.PID | int](shares map[Key]*Share, key Key) *Share {
	if shares[key] == nil {
		shares[key] = &Share{Number: int(key)}
	}
	return shares[key]
}

// credit books events, and a run from start up to end, to a task and its CPU.
func (a *account) credit(cpu *Share, pid model.PID, events int64, start, end model.Time) {
	running := max(min(end, a.span.Last)-max(start, a.span.First), 0)
	if cpu.Events += events; pid == model.NoPID || events == 0 && running == 0 {
		return
	}
	task := shareOf(a.tasks, pid)
	task.Events, task.Running = task.Events+events, task.Running+running
	if pid != model.Idle {
		cpu.Running += running
	}
}

func (a *account) addRows(b *Block, cpu int) {
	share := shareOf(a.cpus, cpu)
	for i, index := range b.types {
		var events int64
		if index != LossType && b.shows(i) && a.span.Contains(b.times[i]) {
			events = 1
			a.types[index]++
		}
		start := b.keys[i]
		if i > 0 && b.successors[i-1] == b.pids[i] {
			start = b.keys[i-1]
		}
		a.credit(share, b.pids[i], events, start, b.keys[i])
	}
}

func (a *account) merge(other *account) {
	for index, events := range other.types {
		a.types[index] += events
	}
	mergeShares(a.tasks, other.tasks)
	mergeShares(a.cpus, other.cpus)
}

func mergeShares[Key model.PID | int](into, from map[Key]*Share) {
	for key, part := range from {
		total := shareOf(into, key)
		total.Events, total.Running = total.Events+part.Events, total.Running+part.Running
	}
}

// addJoints books the stretches between a lane's blocks, and at its two ends,
// by the rules that [View.Pixels] draws them by.
func (a *account) addJoints(r blockRange) {
	totals, recorded := r.lane.index.tally.read()
	share := shareOf(a.cpus, r.lane.CPU)
	previous := joint{time: recorded.First, pid: model.NoPID, anyone: totals.Switches && r.from == 0}
	for block := r.from; block < r.to; block++ {
		s := r.lane.known(block)
		if s == nil {
			previous = joint{pid: model.NoPID}
		} else if !s.span.Empty() {
			if previous.leadsTo(s.firstPID) {
				a.credit(share, s.firstPID, 0, previous.time, s.span.First)
			}
			previous = joint{time: s.span.Last, pid: s.lastPID}
		}
	}
	if totals.Switches && r.to == r.lane.blocks() {
		a.credit(share, previous.pid, 0, previous.time, recorded.Last)
	}
}

// Breakdown totals a span of an indexed view by event, task and CPU, for each
// stream. Running times do not depend on which events the view shows. progress
// may be nil.
func (v *View) Breakdown(ctx context.Context, span model.Span, progress Progress) ([]Breakdown, error) {
	accounts := map[*Stream]*account{}
	for _, p := range v.parts {
		own := span.Shift(-p.offset)
		accounts[p.stream] = newAccount(model.Span{First: max(own.First, minKey), Last: min(own.Last, maxKey)})
	}
	ranges := rangesIn(ctx, v.lanes, span)
	var mu sync.Mutex
	eachBlock(ctx, ranges, progress, func(lane *track, block int, s *scratch) {
		partial := newAccount(accounts[lane.Stream].span)
		partial.addRows(lane.decode(block, s, nil), lane.CPU)
		mu.Lock()
		defer mu.Unlock()
		accounts[lane.Stream].merge(partial)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, r := range ranges {
		accounts[r.lane.Stream].addJoints(r)
	}
	all := make([]Breakdown, len(v.parts))
	for i, p := range v.parts {
		all[i] = accounts[p.stream].breakdown(p.stream)
	}
	return all, nil
}

func (a *account) breakdown(s *Stream) Breakdown {
	b := Breakdown{Stream: s, Types: typeCounts(s, maps.All(a.types))}
	for _, pid := range slices.Sorted(maps.Keys(a.tasks)) {
		b.Tasks = append(b.Tasks, *a.tasks[pid])
	}
	slices.SortStableFunc(b.Tasks, func(x, y Share) int {
		return cmp.Or(cmp.Compare(y.Running, x.Running), cmp.Compare(y.Events, x.Events))
	})
	for _, cpu := range slices.Sorted(maps.Keys(a.cpus)) {
		b.CPUs = append(b.CPUs, *a.cpus[cpu])
	}
	return b
}
