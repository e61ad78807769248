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
