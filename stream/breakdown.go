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

// addRun books a run from start up to end to a task and its CPU.
func (a *account) addRun(cpu *Share, unknown timeSet, pid model.PID, start, end model.Time) {
	start, end = max(start, a.span.First), min(end, a.span.Last)
	running := end - start - unknown.overlap(start, end)
	if running <= 0 || pid == model.NoPID {
		return
	}
	shareOf(a.tasks, pid).Running += running
	if pid != model.Idle {
		cpu.Running += running
	}
}

func (a *account) addRows(b *Block, cpu int, lane *laneJoints) {
	share := shareOf(a.cpus, cpu)
	for i, index := range b.types {
		if index == LossType || !b.shows(i) || !a.span.Contains(b.times[i]) {
			continue
		}
		a.types[index]++
		share.Events++
		if b.pids[i] != model.NoPID {
			shareOf(a.tasks, b.pids[i]).Events++
		}
	}
	b.stretches(lane.before[b.number-lane.from], model.MaxTime, func(pid model.PID, start, end model.Time) {
		a.addRun(share, lane.unknown, pid, start, end)
	})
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

// laneJoints lets the blocks of a range be added up in any order.
type laneJoints struct {
	// before holds the joint before each block, counted from the block from.
	before  []joint
	from    int
	unknown timeSet
}

// joinBlocks also books the stretch after the lane's last row.
func (a *account) joinBlocks(ctx context.Context, r blockRange) *laneJoints {
	totals, recorded := r.lane.index.tally.read()
	lane := &laneJoints{from: r.from}
	lane.unknown, _ = r.lane.unknown(ctx)
	previous := streamStart(recorded.First, totals.Switches && r.from == 0)
	for block := r.from; block < r.to; block++ {
		lane.before = append(lane.before, previous)
		if s := r.lane.known(block); s == nil {
			previous = streamStart(minKey, false)
		} else if !s.span.Empty() {
			floor := max(previous.time, s.end.time)
			previous = s.end
			previous.time = floor
		}
	}
	if share := shareOf(a.cpus, r.lane.CPU); totals.Switches && r.to == r.lane.blocks() {
		a.addRun(share, lane.unknown, previous.pid, previous.time, recorded.Last)
	}
	return lane
}

// Breakdown totals a span of an indexed view by event, task and CPU, for each
// stream. Running times do not depend on which events the view shows, and leave
// out the gaps. progress may be nil.
func (v *View) Breakdown(ctx context.Context, span model.Span, progress Progress) ([]Breakdown, error) {
	accounts := map[*Stream]*account{}
	for _, p := range v.parts {
		own := span.Shift(-p.offset)
		accounts[p.stream] = newAccount(model.Span{First: max(own.First, minKey), Last: min(own.Last, maxKey)})
	}
	ranges := rangesIn(ctx, v.lanes, span)
	joints := map[*track]*laneJoints{}
	for _, r := range ranges {
		joints[r.lane.track] = accounts[r.lane.Stream].joinBlocks(ctx, r)
	}
	var mu sync.Mutex
	eachBlock(ctx, ranges, progress, func(lane *track, block int, s *scratch) {
		partial := newAccount(accounts[lane.Stream].span)
		partial.addRows(lane.decode(block, s, nil), lane.CPU, joints[lane])
		mu.Lock()
		defer mu.Unlock()
		accounts[lane.Stream].merge(partial)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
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
