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
	lane     *track
	from, to int
}

// rangesIn returns each lane's blocks that may hold times in the view's span.
func (v *View) rangesIn(ctx context.Context, lanes []*track) (ranges []blockRange, blocks int) {
	ranges = make([]blockRange, len(lanes))
	span := v.span()
	inParallel(ctx, len(lanes), func(i int) { ranges[i] = v.rangeIn(lanes[i], span) })
	for _, r := range ranges {
		blocks += r.to - r.from
	}
	return ranges, blocks
}

// rangeIn bisects a lane. A block with no events tells nothing, and widens the
// range. So does one more block on each side, for a clock that stepped back.
func (v *View) rangeIn(lane *track, span model.Span) blockRange {
	s := borrowScratch()
	defer s.release()
	plain := &track{Lane: lane.Lane, source: lane.source}
	keysOf := func(block int) model.Span {
		if known := lane.known(block); known != nil {
			return known.span
		}
		return v.decode(plain, block, s, withoutNames).keySpan()
	}
	found := blockRange{lane, 0, lane.blocks}
	if span.First > model.MinTime {
		first := sort.Search(lane.blocks, func(block int) bool {
			keys := keysOf(block)
			return keys.Empty() || keys.Last >= span.First
		})
		found.from = max(first-1, 0)
	}
	if span.Last < model.MaxTime {
		length := sort.Search(lane.blocks-found.from, func(i int) bool {
			keys := keysOf(found.from + i)
			return !keys.Empty() && keys.First > span.Last
		})
		found.to = min(found.from+length+1, lane.blocks)
	}
	return found
}

// Count returns the number of the view's events, losses aside. It passes over
// them once on all cores, and needs no index. progress may be nil.
func (v *View) Count(ctx context.Context, progress Progress) (int64, error) {
	ranges, blocks := v.rangesIn(ctx, v.tracks)
	starts := make([]int, len(ranges)+1)
	for i, r := range ranges {
		starts[i+1] = starts[i] + r.to - r.from
	}
	var events, done atomic.Int64
	inParallel(ctx, blocks, func(i int) {
		lane := sort.SearchInts(starts, i+1) - 1
		events.Add(v.countBlock(ranges[lane].lane, ranges[lane].from+i-starts[lane]))
		if progress != nil {
			progress(float64(done.Add(1)) / float64(blocks))
		}
	})
	return events.Load(), ctx.Err()
}

func (v *View) countBlock(lane *track, block int) (events int64) {
	if lane.ruledOut(block) != nil {
		return 0
	}
	s := borrowScratch()
	defer s.release()
	b := v.decode(lane, block, s, withoutNames)
	for i, index := range b.types {
		if index != lossIndex && b.shows(i) {
			events++
		}
	}
	return events
}
