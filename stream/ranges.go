package stream

import (
	"context"

	"github.com/tracefin/tracefin/model"
)

// blockRange is the blocks of a lane from one up to another.
type blockRange struct {
	lane     placedTrack
	from, to int
}

// rangesIn returns each lane's blocks that may hold rows within a span, or the rows
// next to it. Only decoding a block tells its times, and a clock can stray and return
// anywhere, so that includes every block that is not indexed.
func rangesIn(ctx context.Context, lanes []placedTrack, span model.Span) []blockRange {
	ranges := make([]blockRange, len(lanes))
	for i, lane := range lanes {
		ranges[i] = blockRange{lane, 0, lane.blocks()}
	}
	inParallel(ctx, len(lanes), func(i int) {
		r := &ranges[i]
		own, allowed := span.Shift(-r.lane.offset), r.lane.index.span()
		if own = (model.Span{First: max(own.First, allowed.First), Last: min(own.Last, allowed.Last)}); own != model.AllTime() {
			r.from, r.to = r.lane.indexedRange(own)
		}
	})
	return ranges
}

// neighbour steps from a block over those known to have no rows. Its summary is
// nil if it is not indexed yet, or beyond the lane.
func (t *track) neighbour(block, step int) (int, *summary) {
	for block += step; block >= 0 && block < t.blocks(); block += step {
		if s := t.known(block); s == nil || !s.span.Empty() {
			return block, s
		}
	}
	return block, nil
}

// indexedRange takes a block with rows on each side too.
func (t *track) indexedRange(span model.Span) (from, to int) {
	from = t.blocks()
	for block := t.blocks() - 1; block >= 0; block-- {
		s := t.known(block)
		if s == nil || !s.span.Empty() && s.span.Last >= span.First {
			from = block
		}
		if s == nil || !s.span.Empty() && s.contents.outline.earliest <= span.Last {
			to = max(to, block+1)
		}
	}
	before, _ := t.neighbour(min(from, to), -1)
	after, _ := t.neighbour(max(from, to)-1, 1)
	return max(before, 0), min(after+1, t.blocks())
}
