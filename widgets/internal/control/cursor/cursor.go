// Package cursor is the selection that a tab's timelines, lists and panels share: it moves it, and has them follow.
package cursor

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Cursor selects events and spans.
type Cursor struct {
	// Restoring is a saved selection that the index has not reached yet.
	Restoring *state.Event

	tab   *tab.Tab
	w     *workspace.Workspace
	panes *panes.Set

	locating, copying *worker.Worker
}

// New returns a cursor that goes to a saved event, if that is not nil.
func New(t *tab.Tab, all *panes.Set, saved *state.Event) *Cursor {
	return &Cursor{Restoring: saved, tab: t, w: t.Workspace, panes: all, locating: t.Workers.Worker(), copying: t.Workers.Worker()}
}

// Select takes a click on a lane. Either argument may be nil.
func (c *Cursor) Select(row *stream.Row, span *painter.Picked) {
	if span != nil {
		c.selectSpan(span, row)
	} else if row != nil {
		c.SelectRow(*row, nil)
	}
}

// SelectRow selects a row everywhere, and brings it into sight. from is the
// pane whose list has it selected already, or nil.
func (c *Cursor) SelectRow(row stream.Row, from *panes.Pane) {
	c.MarkRow(row, from)
	for _, p := range c.panes.All {
		if c.follows(p, &row) {
			p.Timeline.Reveal(func(band painter.Band) bool { return band.Shows(&row) })
			p.SetViewport(p.Viewport().Reveal(row.Time, p.Limits()))
		}
	}
}

// selectSpan selects a span that was clicked, and the event that goes with it if that is not nil.
func (c *Cursor) selectSpan(span *painter.Picked, row *stream.Row) {
	if row != nil {
		c.MarkRow(*row, nil)
	}
	c.w.Clicked = span
	c.panes.RepaintTimelines()
	c.tab.Notify()
	c.tab.Details.Show(selection.SelectedPage)
}

func (c *Cursor) follows(p *panes.Pane, row *stream.Row) bool {
	return !c.w.IsFree(p.Model) || p.Model.Entry.Source == row.Stream
}

// MarkRow is [Cursor.SelectRow] without moving the timelines.
func (c *Cursor) MarkRow(row stream.Row, from *panes.Pane) {
	c.w.Selected, c.w.Clicked, c.Restoring = &row, nil, nil
	for _, p := range c.panes.All {
		if p != from && c.follows(p, &row) {
			p.List.Follow(row)
		}
	}
	c.panes.RepaintTimelines()
	c.tab.Status.Say("")
	c.tab.Notify()
	c.tab.Details.Show(selection.SelectedPage)
}

// MarkNearest selects a CPU's event that is nearest to one of the times shown.
func (c *Cursor) MarkNearest(e *workspace.Entry, cpu int, t model.Time) {
	whole := c.w.Whole(e)
	if lane := slices.Index(whole.Lanes(), stream.Lane{Stream: e.Source, CPU: cpu}); lane >= 0 {
		c.locating.Start(func(_ context.Context, show func(func())) {
			if row, found := whole.Nearest(lane, t); found {
				show(func() { c.MarkRow(row, nil) })
			}
		})
	}
}

// Restore selects a saved event once the index has reached it.
func (c *Cursor) Restore() {
	saved := c.Restoring
	if saved == nil || c.w.Named(saved.Stream) == nil {
		return
	}
	view := c.w.Whole(c.w.Named(saved.Stream))
	lane := slices.IndexFunc(view.Lanes(), func(lane stream.Lane) bool { return lane.CPU == saved.CPU })
	if lane < 0 {
		return
	}
	c.locating.Start(func(_ context.Context, show func(func())) {
		if row, found := view.Nearest(lane, saved.Time); found && row.Time == saved.Time {
			show(func() {
				if c.Restoring == saved {
					c.MarkRow(row, nil)
				}
			})
		}
	})
}
