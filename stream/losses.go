package stream

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Loss is a time in which some of a lane's events were dropped.
type Loss struct {
	Lane
	// Span runs from the lane's event before, or else the start of the stream, to
	// the loss's own row.
	Span model.Span
}

// Losses returns those of an indexed view, whatever it selects, by their start.
func (v *View) Losses(ctx context.Context) ([]Loss, error) {
	perLane := make([][]Loss, len(v.lanes))
	inParallel(ctx, len(v.lanes), func(i int) { perLane[i] = v.lanes[i].losses(ctx) })
	all := slices.Concat(perLane...)
	slices.SortStableFunc(all, func(a, b Loss) int { return cmp.Compare(a.Span.First, b.Span.First) })
	return all, ctx.Err()
}

func (t placedTrack) losses(ctx context.Context) (found []Loss) {
	s, root := borrowScratch(), t.root()
	defer s.release()
	_, recorded := root.index.tally.read()
	before := recorded.First
	for block := 0; block < root.blocks() && ctx.Err() == nil; block++ {
		known := root.forest.leaf(block)
		if known == nil || known.span.Empty() {
			continue
		}
		if slices.Contains(known.contents.types, LossType) {
			b := root.read(block, s, nil)
			b.raiseKeys(before)
			for row, key := range b.keys {
				if b.types[row] == LossType {
					found = append(found, Loss{t.Lane, model.Span{First: before, Last: key}.Shift(t.offset)})
				}
				before = key
			}
		}
		before = max(before, known.span.Last)
	}
	return found
}
