package stream

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// maxLiveLag is how far a live lane is taken to be behind the latest row at most.
const maxLiveLag model.Time = 1e9

// frontier is how far a [Scan] has come on each lane, and the gaps ahead of it.
//
// A live capture reads every CPU and then shows what it read, a round at a time.
// So once there is news, all lanes are whole up to the latest row that was seen
// before it, whether they had news or not. A row that proves this wrong is late.
type frontier struct {
	rounds
	// whole is the view's lanes with nothing hidden.
	whole *View
	lanes []frontierLane
	// pending holds the gaps that are not yet given, by start if isSorted.
	pending  []pendingGap
	isSorted bool
	// latest holds the greatest key of each clock, and settled the key up to which
	// its lanes are known to be whole.
	latest, settled map[string]model.Time
	watermark       model.Time
	final, late     bool
}

type frontierLane struct {
	floor model.Time
	// taken counts the finder's gaps that have been made pending.
	taken int
	// doubted is the start of an open gap of which a part has been given, or MaxTime.
	doubted model.Time
}

type pendingGap struct {
	LaneGap
	// start is in the view's time.
	start model.Time
}

// scanned is what a frontier needs of a decoded block.
type scanned struct {
	outline
	bytes   int
	changed bool
}

func newFrontier(v *View) *frontier {
	f := &frontier{
		whole: v.unfiltered(), watermark: model.MinTime,
		latest: map[string]model.Time{}, settled: map[string]model.Time{},
	}
	for _, p := range v.parts {
		for _, omitted := range p.stream.Omits.Gaps {
			f.pending = append(f.pending, pendingGap{LaneGap{p.stream, omitted}, omitted.Span.First.Add(p.offset)})
		}
	}
	for _, lane := range f.whole.lanes {
		f.add(blockRange{lane: lane})
		f.lanes = append(f.lanes, frontierLane{floor: minKey, doubted: model.MaxTime})
	}
	return f
}

// begin takes in the blocks that the sources have gained.
func (f *frontier) begin(final bool) {
	wasFinished := f.finished()
	f.final, f.done, f.total = final, 0, 0
	for i := range f.feeds {
		at := &f.feeds[i]
		at.to = at.lane.source.Blocks()
		f.total += at.to - at.from
		at.lane.finder.catchUp(at.lane.track)
	}
	if wasFinished && f.total > 0 {
		maps.Copy(f.settled, f.latest)
	}
}

func (f *frontier) share() float64 {
	if f.finished() {
		return 1
	}
	return float64(f.done) / float64(f.total)
}

// pass moves a lane past its next block, and returns its floor before that.
func (f *frontier) pass(lane, block int, b *scanned) (floor model.Time) {
	at, state := &f.feeds[lane], &f.lanes[lane]
	at.lane.finder.add(at.lane.track, block, &b.outline)
	floor, at.weight = state.floor, b.bytes
	f.done++
	if known := at.lane.known(block); b.changed && known != nil && !known.span.Empty() {
		span := known.span.Union(b.keys)
		f.queue(lane, laneGap{span: model.Span{First: floor, Last: max(span.Last, floor)}, reason: model.GapDamage})
	}
	if b.keys.Empty() {
		return floor
	}
	f.late = f.late || max(b.keys.First, floor)+at.lane.offset <= f.watermark
	state.floor, at.pace = max(floor, b.keys.Last), b.keys.Last-b.keys.First
	if latest, seen := f.latest[at.lane.Stream.Clock]; !seen || state.floor > latest {
		f.latest[at.lane.Stream.Clock] = state.floor
	}
	return floor
}

// queue makes a gap pending. It can start before the watermark on a live lane
// that had no news, but events went missing only after that.
func (f *frontier) queue(lane int, g laneGap) {
	t := f.feeds[lane].lane
	if f.watermark > model.MinTime && g.span.First.Add(t.offset) <= f.watermark {
		f.late = f.late || g.reason == model.GapClockStep && g.span.First < f.lanes[lane].doubted
		g.span.First = f.watermark + 1 - t.offset
		g.span.Last = max(g.span.Last, g.span.First)
	}
	gap := LaneGap{t.Stream, model.Gap{CPU: t.CPU, Span: g.span, Reason: g.reason}}
	f.pending, f.isSorted = append(f.pending, pendingGap{gap, g.span.First.Add(t.offset)}), false
}

// advance moves the watermark as far as it can go, and returns the gaps that it passes.
func (f *frontier) advance() (gaps []LaneGap, watermark model.Time) {
	watermark = model.MaxTime
	if !f.final {
		watermark = f.liveLimit()
	}
	open := map[int][]laneGap{}
	for lane := range f.feeds {
		limit, unended := f.collect(lane)
		if watermark = min(watermark, limit); len(unended) > 0 {
			open[lane] = unended
		}
	}
	// A gap that a live lane leaves open is given a part at a time.
	for _, lane := range slices.Sorted(maps.Keys(open)) {
		end := watermark.Add(1).Add(-f.feeds[lane].lane.offset)
		for _, g := range open[lane] {
			if watermark > f.watermark && g.span.First < end {
				g.span.Last = end
				f.queue(lane, g)
				f.lanes[lane].doubted = min(f.lanes[lane].doubted, g.span.First)
			}
		}
	}
	f.watermark = max(f.watermark, watermark)
	return f.takePending(), f.watermark
}

// collect queues a lane's new gaps. It returns the latest watermark that the lane
// allows, and the open gaps that do not hold that back.
func (f *frontier) collect(lane int) (limit model.Time, open []laneGap) {
	at, state := &f.feeds[lane], &f.lanes[lane]
	found := at.lane.finder.snapshot()
	for _, g := range found.found[min(state.taken, len(found.found)):] {
		f.queue(lane, g)
	}
	state.taken = max(state.taken, len(found.found))
	if len(found.open) == 0 {
		state.doubted = model.MaxTime
	}
	if f.final && found.next >= at.to && state.taken == len(found.found) {
		for _, g := range found.open {
			f.queue(lane, g.atEnd())
		}
		state.taken++ // The open gaps are queued once.
	}
	next := state.floor
	if found.next < at.to {
		for _, g := range found.open {
			next = min(next, g.span.First)
		}
	} else if !f.final {
		open = found.open
	}
	at.reached = max(next, minKey)
	if at.from == at.to {
		whole, known := f.wholeUpTo(at.lane.Stream.Clock)
		if f.final || !known {
			return model.MaxTime, open
		}
		next = max(next, whole)
	}
	if next <= minKey {
		return model.MinTime, open
	}
	return next - 1 + at.lane.offset, open
}

// wholeUpTo returns the key below which live lanes of a clock will get no more rows.
func (f *frontier) wholeUpTo(clock string) (key model.Time, known bool) {
	latest, known := f.latest[clock]
	if settled, ok := f.settled[clock]; ok {
		return max(settled, latest-maxLiveLag), true
	}
	return latest - maxLiveLag, known
}

// liveLimit keeps the watermark from passing every row, where no lane holds it.
func (f *frontier) liveLimit() model.Time {
	limit := model.MinTime
	for i, state := range f.lanes {
		if state.floor > minKey {
			limit = max(limit, state.floor-1+f.feeds[i].lane.offset)
		}
	}
	return limit
}

func (f *frontier) takePending() (gaps []LaneGap) {
	if f.watermark == model.MinTime {
		return nil
	}
	if !f.isSorted {
		slices.SortStableFunc(f.pending, func(a, b pendingGap) int {
			return cmp.Or(cmp.Compare(a.start, b.start), a.CPU-b.CPU, cmp.Compare(a.Span.Last, b.Span.Last), cmp.Compare(a.Reason, b.Reason))
		})
		f.isSorted = true
	}
	n := sort.Search(len(f.pending), func(i int) bool { return f.pending[i].start > f.watermark })
	for _, g := range f.pending[:n] {
		gaps = append(gaps, g.LaneGap)
	}
	f.pending = f.pending[n:]
	return gaps
}
