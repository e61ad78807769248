package stream

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tracefin/tracefin/model"
)

// A stream whose switches seem whole is checked for overlaps from end to end only
// if it has no more than maxCheckedBlocks. They do not seem so if more than one in
// switchesPerMismatch is followed by a row of the wrong task.
const (
	maxCheckedBlocks    = 1024
	switchesPerMismatch = 100
)

// overlaps holds, by CPU, the stretches whose task was seen on another CPU meanwhile.
// Both ends of such a stretch agree, so its own lane cannot tell that it is wrong.
type overlaps struct {
	// blocks is the number that the stream had.
	blocks int64
	byCPU  map[int][]model.Span
}

func (o *overlaps) on(cpu int) []model.Span {
	if o == nil {
		return nil
	}
	return o.byCPU[cpu]
}

// overlapSearch finds a stream's overlaps. That takes a merge of its lanes, so it
// waits until bars are asked for.
type overlapSearch struct {
	// turn is a lock that can be waited for with a context.
	turn chan struct{}
	// head covers the times before the lanes' first rows, up to headEnd. rest runs
	// to the end of the stream, from its start if isWhole.
	head, rest *overlapPass
	headEnd    model.Time
	isWhole    bool
	found      atomic.Pointer[overlaps]
}

// overlaps returns those found so far, and whether there is no more to do for now.
// An interrupted search carries on at the next call.
func (index *streamIndex) overlaps(ctx context.Context) (found *overlaps, complete bool) {
	whole := index.root()
	search, blocks := whole.search, whole.total.Load()
	found = search.found.Load()
	if len(whole.tracks) < 2 || found != nil && found.blocks == blocks || !index.isDone() && !whole.isDone() {
		return found, true
	}
	select {
	case search.turn <- struct{}{}:
		defer func() { <-search.turn }()
	case <-ctx.Done():
		return found, false
	}
	if found = search.found.Load(); found != nil && found.blocks == blocks {
		return found, true
	}
	search.plan(index)
	found = &overlaps{blocks: blocks, byCPU: map[int][]model.Span{}}
	for _, pass := range []*overlapPass{search.head, search.rest} {
		if pass != nil && !pass.run(ctx) {
			return search.found.Load(), false
		} else if pass != nil {
			pass.report(found, pass == search.rest)
		}
	}
	search.found.Store(found)
	return found, true
}

func (s *overlapSearch) plan(index *streamIndex) {
	whole, omits := index.root(), &index.stream.Omits
	if whole.isDone() {
		index = whole
	}
	switches, mismatches := index.tally.switchCounts()
	// What is known of some lanes or blocks says nothing of where the others end.
	isPartial := len(index.tracks) < len(whole.tracks) || index.waiting.Load() > 0
	if !s.isWhole && (whole.total.Load() <= maxCheckedBlocks || switches <= mismatches*switchesPerMismatch || omits.ByTask || len(omits.Filtered) > 0) {
		s.head, s.rest, s.isWhole = nil, newOverlapPass(whole, model.AllTime()), true
	}
	if !s.isWhole && !isPartial {
		headEnd, tailStart := index.busyEnds()
		if s.head == nil || headEnd > s.headEnd {
			s.head, s.headEnd = newOverlapPass(index, model.Span{First: model.MinTime, Last: headEnd}), headEnd
		}
		if s.rest == nil {
			s.rest = newOverlapPass(index, model.Span{First: tailStart, Last: model.MaxTime})
		}
	}
	if s.rest != nil {
		s.rest.extend()
	}
}

// busyEnds returns the latest first row, and the earliest last one, of the lanes
// that are not idle there.
func (index *streamIndex) busyEnds() (headEnd, tailStart model.Time) {
	_, recorded := index.tally.read()
	headEnd, tailStart = recorded.First, recorded.Last
	for _, t := range index.tracks {
		if _, first := t.neighbour(-1, 1); first != nil && first.opening.pid > model.Idle {
			headEnd = max(headEnd, first.span.First)
		}
		if _, last := t.neighbour(t.blocks(), -1); last != nil && last.end.pid > model.Idle {
			tailStart = min(tailStart, last.span.Last)
		}
	}
	return headEnd, tailStart
}

// overlapPass follows the tasks from CPU to CPU through some blocks.
type overlapPass struct {
	rounds
	lanes []overlapLane
	// lastOn holds the lane that each task was last seen on.
	lastOn map[model.PID]int32
}

type overlapLane struct {
	joint
	// left is set once the joint's task has been seen elsewhere.
	left  bool
	found []model.Span
}

func newOverlapPass(index *streamIndex, span model.Span) *overlapPass {
	p := &overlapPass{lastOn: map[model.PID]int32{}}
	for _, t := range index.tracks {
		blocks := blockRange{lane: placedTrack{track: t.root()}, to: t.blocks()}
		if span != model.AllTime() {
			blocks.from, blocks.to = t.indexedRange(span)
		}
		p.add(blocks)
		start := streamStart(model.MinTime, blocks.from == 0)
		p.lanes = append(p.lanes, overlapLane{joint: start})
	}
	p.ignoresNames = true
	return p
}

// extend takes in the blocks that the lanes have gained.
func (p *overlapPass) extend() {
	for i := range p.feeds {
		f := &p.feeds[i]
		end := f.lane.blocks()
		p.total, f.to = p.total+end-f.to, end
	}
}

// expired also heeds the deadline: with every core busy, a context's own timer can
// fire a frame late.
func expired(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return ctx.Err() != nil || set && time.Now().After(deadline)
}

func (p *overlapPass) run(ctx context.Context) (finished bool) {
	var merged round
	for !p.finished() && !expired(ctx) {
		merged = round{rows: merged.rows[:0]}
		p.next(context.WithoutCancel(ctx), &merged)
		for _, ref := range merged.rows {
			p.visit(ref.lane, ref.block, int(ref.row))
		}
		for _, s := range merged.spent {
			s.release()
		}
	}
	return p.finished()
}

func (p *overlapPass) visit(lane int32, b *Block, row int) {
	at, pid, next := &p.lanes[lane], b.holders()[row], b.jointAfter(row)
	if row < b.lead {
		next.pid = pid
		if opening := b.openingAt(0); opening.trails(at.joint) {
			pid, next.pid = at.pid, at.pid
		}
	}
	if pid != at.pid || at.left {
		_, wasSeen := p.lastOn[pid]
		if at.left && pid == at.pid || at.anyone && wasSeen {
			at.found = append(at.found, model.Span{First: at.time, Last: next.time})
		}
		p.arrive(pid, lane, next.time)
	}
	if next.pid != pid {
		p.arrive(next.pid, lane, next.time)
	}
	at.joint, at.left = next, false
}

func (p *overlapPass) arrive(pid model.PID, lane int32, t model.Time) {
	if pid <= model.Idle {
		return
	}
	if other, seen := p.lastOn[pid]; seen && other != lane && p.lanes[other].pid == pid && p.lanes[other].time <= t {
		p.lanes[other].left = true
	}
	p.lastOn[pid] = lane
}

func (p *overlapPass) report(into *overlaps, reachesEnd bool) {
	for i, lane := range p.lanes {
		cpu := p.feeds[i].lane.CPU
		into.byCPU[cpu] = slices.Concat(into.byCPU[cpu], lane.found)
		if reachesEnd && lane.left {
			into.byCPU[cpu] = append(into.byCPU[cpu], model.Span{First: lane.time, Last: model.MaxTime})
		}
	}
}
