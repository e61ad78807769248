package widgets

import (
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
)

// selectRow selects a row everywhere, and brings it into sight. from is the
// pane whose list has it selected already, or nil.
func (v *Viewer) selectRow(row stream.Row, from *pane) {
	v.markRow(row, from)
	for _, p := range v.panes {
		if v.follows(p, &row) {
			p.timeline.Reveal(func(band painter.Band) bool { return band.Shows(&row) })
			p.SetViewport(p.Viewport().Reveal(row.Time, p.Limits()))
		}
	}
}

// selectSpan selects a span that was clicked, and the event that goes with it if that is not nil.
func (v *Viewer) selectSpan(span *painter.Picked, row *stream.Row) {
	if row != nil {
		v.markRow(*row, nil)
	}
	v.workspace.Clicked = span
	v.repaintTimelines()
	v.notify()
	v.details.Show(selection.SelectedPage)
}

func (v *Viewer) follows(p *pane, row *stream.Row) bool {
	return !v.workspace.IsFree(p.model) || p.model.Entry.Source == row.Stream
}

// markRow is selectRow without moving the timelines.
func (v *Viewer) markRow(row stream.Row, from *pane) {
	v.workspace.Selected, v.workspace.Clicked, v.restoring, v.notice = &row, nil, nil, ""
	for _, p := range v.panes {
		if p != from && v.follows(p, &row) {
			p.list.Follow(row)
		}
	}
	v.repaintTimelines()
	v.showStatus()
	v.searchBar.SetCount(v.hitCount(v.workspace.Hits))
	v.notify()
	v.details.Show(selection.SelectedPage)
}

// restoreSelection selects a saved event once the index has reached it.
func (v *Viewer) restoreSelection() {
	saved := v.restoring
	if saved == nil || v.workspace.Named(saved.Stream) == nil {
		return
	}
	view := v.workspace.Whole(v.workspace.Named(saved.Stream))
	lane := slices.IndexFunc(view.Lanes(), func(lane stream.Lane) bool { return lane.CPU == saved.CPU })
	if lane < 0 {
		return
	}
	v.locating.Start(func(_ context.Context, show func(func())) {
		if row, found := view.Nearest(lane, saved.Time); found && row.Time == saved.Time {
			show(func() {
				if v.restoring == saved {
					v.markRow(row, nil)
				}
			})
		}
	})
}

// maxCopied bounds what goes to the clipboard. `tracefin report` has no limit.
const maxCopied = 100_000

func (v *Viewer) copyRows() {
	if report, focused := v.options.Window.Canvas().Focused().(panel.Copier); focused {
		fyne.CurrentApp().Clipboard().SetContent(report.Text())
		return
	}
	// A search or a session can select a row in a pane that is not the active one.
	panes := slices.Concat([]*pane{v.active}, v.panes)
	i := slices.IndexFunc(panes, func(p *pane) bool {
		_, count := p.list.Selection()
		return count > 0
	})
	if i < 0 {
		v.say("Select some rows to copy")
		return
	}
	first, count := panes[i].list.Selection()
	table := panes[i].Table()
	v.startTask(v.tasking, "copying", func(context.Context, stream.Progress) func() {
		page := table.Page(first, int(min(count, maxCopied)))
		text := page.Text()
		return func() {
			fyne.CurrentApp().Clipboard().SetContent(text)
			if count > maxCopied {
				v.say(fmt.Sprintf("Copied the first %s; tracefin report prints any number", describe.Count(maxCopied, "row")))
			}
		}
	})
}
