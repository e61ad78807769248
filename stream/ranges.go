package stream

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Only decoding a block tells its times, and a clock can step back anywhere. So a
// view that is not indexed is read whole, up to maxReadWhole blocks. Of a larger
// one, every probeStride'th block is decoded, and a lane is read whole if those
// are out of order. Otherwise rows are missed only where the clock both leaves the
// probed times and returns to them between two probes, far from the span.
const (
	maxReadWhole = 2048
	probeStride  = 64
)

// blockRange is the blocks of a lane from one up to another.
type blockRange struct {
	lane     placedTrack
	from, to int
}

// rangesIn returns each lane's blocks that may hold rows within a span, or the
// rows next to it.
func rangesIn(ctx context.Context, lanes []placedTrack, span model.Span) []blockRange {
	ranges, blocks := make([]blockRange, len(lanes)), 0
	for i, lane := range lanes {
		ranges[i], blocks = blockRange{lane, 0, lane.blocks()}, blocks+lane.blocks()
	}
	inParallel(ctx, len(lanes), func(i int) {
		r := &ranges[i]
		own, allowed := span.Shift(-r.lane.offset), r.lane.index.span()
		own = model.Span{First: max(own.First, allowed.First), Last: min(own.Last, allowed.Last)}
		switch {
		case own == model.AllTime():
		case r.lane.isKnown():
			r.from, r.to = r.lane.indexedRange(own)
		case blocks > maxReadWhole:
			r.from, r.to = r.lane.probedRange(ctx, own)
		}
	})
	return ranges
}

// isKnown reports whether every block has a summary, here or in an index that this narrows.
func (t *track) isKnown() bool {
	for at := t; at != nil; at = at.parent {
		if int(at.published.Load()) == at.blocks() {
			return true
		}
	}
	return false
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

// indexedRange is exact. It takes a block with rows on each side too.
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

// probe is a block, and the times from its earliest row to its latest.
type probe struct {
	block int
	times model.Span
	steps bool
}

func (t *track) probedRange(ctx context.Context, span model.Span) (from, to int) {
	blocks := t.blocks()
	probes := make([]probe, (blocks+probeStride-2)/probeStride+1)
	inParallel(ctx, len(probes), func(i int) {
		s := borrowScratch()
		defer s.release()
		block := min(i*probeStride, blocks-1)
		o := t.read(block, s, nil).outline
		probes[i] = probe{block, model.Span{First: o.earliest, Last: o.keys.Last}, o.earliest < o.keys.First}
	})
	probes = slices.DeleteFunc(probes, func(p probe) bool { return p.times.Empty() })
	before, within := 0, 0
	for i, p := range probes {
		if p.steps || i > 0 && p.times.First < probes[i-1].times.Last {
			return 0, blocks
		}
		if p.times.Last < span.First {
			before++
		}
		if p.times.First <= span.Last {
			within++
		}
	}
	// One more probe on each side allows for a step that is too short to show.
	if before >= 2 {
		from = probes[before-2].block
	}
	if within+1 < len(probes) {
		return from, max(probes[within+1].block+1, from)
	}
	return from, blocks
}
