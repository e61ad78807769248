package stream

import (
	"context"
	"sort"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// Progress is told the share of a long job that is done, from 0 to 1. It may be
// called from several goroutines at once.
type Progress func(done float64)

// blockRange is the blocks of a lane from one up to another.
type blockRange struct {
	lane     placedTrack
	from, to int
}

// rangesIn returns each lane's blocks that may hold rows within a span.
func rangesIn(ctx context.Context, lanes []placedTrack, span model.Span) []blockRange {
	ranges := make([]blockRange, len(lanes))
	inParallel(ctx, len(lanes), func(i int) {
		own, allowed := span.Shift(-lanes[i].offset), lanes[i].index.span()
		ranges[i].lane = lanes[i]
		ranges[i].from, ranges[i].to = lanes[i].rangeIn(model.Span{First: max(own.First, allowed.First), Last: min(own.Last, allowed.Last)})
	})
	return ranges
}

// rangeIn bisects a lane. A block with no events tells nothing, and widens the
// range. So does one more block on each side, for a clock that stepped back.
func (t *track) rangeIn(span model.Span) (from, to int) {
	s := borrowScratch()
	defer s.release()
	keysOf := func(block int) model.Span {
		if known := t.known(block); known != nil {
			return known.span
		}
		return t.read(block, s, nil).keySpan()
	}
	blocks := t.blocks()
	if to = blocks; span.First > model.MinTime {
		first := sort.Search(blocks, func(block int) bool {
			keys := keysOf(block)
			return keys.Empty() || keys.Last >= span.First
		})
		from = max(first-1, 0)
	}
	if span.Last < model.MaxTime {
		length := sort.Search(blocks-from, func(i int) bool {
			keys := keysOf(from + i)
			return !keys.Empty() && keys.First > span.Last
		})
		to = min(from+length+1, blocks)
	}
	return from, to
}

// eachBlock visits the blocks of some ranges on all cores, in no order.
func eachBlock(ctx context.Context, ranges []blockRange, progress Progress, visit func(lane *track, block int, s *scratch)) {
	starts := make([]int, len(ranges)+1)
	for i, r := range ranges {
		starts[i+1] = starts[i] + r.to - r.from
	}
	blocks := starts[len(ranges)]
	var done atomic.Int64
	inParallel(ctx, blocks, func(i int) {
		s := borrowScratch()
		defer s.release()
		lane := sort.SearchInts(starts, i+1) - 1
		visit(ranges[lane].lane.track, ranges[lane].from+i-starts[lane], s)
		if progress != nil {
			progress(float64(done.Add(1)) / float64(blocks))
		}
	})
}

// Count returns the number of the view's events, losses aside. It passes over
// them once on all cores, and needs no index. progress may be nil.
func (v *View) Count(ctx context.Context, progress Progress) (int64, error) {
	var total atomic.Int64
	eachBlock(ctx, rangesIn(ctx, v.lanes, model.AllTime()), progress, func(lane *track, block int, s *scratch) {
		if lane.ruledOut(block) != nil {
			return
		}
		b, events := lane.decode(block, s, nil), int64(0)
		for i, index := range b.types {
			if index != LossType && b.shows(i) {
				events++
			}
		}
		total.Add(events)
	})
	return total.Load(), ctx.Err()
}
