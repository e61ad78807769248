package stream

import (
	"context"

	"github.com/tracefin/tracefin/model"
)

// Loss is a time in which some of a lane's events were dropped.
type Loss struct {
	Lane
	// Span runs from the lane's event before, or else the start of the stream, to
	// the loss's own row.
	Span model.Span
}

// Losses returns the listed ones of [View.Gaps], which has all the other kinds too.
func (v *View) Losses(ctx context.Context) (losses []Loss, err error) {
	for _, g := range v.Gaps() {
		if g.Listed {
			g.Span.First = max(g.Span.First, v.Only(g.Stream).unfiltered().Extent().First)
			losses = append(losses, Loss{Lane{g.Stream, g.CPU}, g.Span})
		}
	}
	return losses, ctx.Err()
}

// Hole is a gap that is damage.
type Hole = Gap

// Holes returns the damage among [View.Gaps], cut to the times that were recorded.
func (v *View) Holes() (holes []Hole) {
	for _, g := range v.UnlistedGaps() {
		if !g.IsDamage() {
			continue
		}
		if extent := v.Only(g.Stream).Extent(); !extent.Empty() {
			g.Span = model.Span{First: max(g.Span.First, extent.First), Last: min(g.Span.Last, extent.Last)}
			holes = append(holes, g)
		}
	}
	return holes
}
