package widgets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/internal/describe"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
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

func (v *Viewer) follows(p *pane, row *stream.Row) bool {
	return !v.workspace.IsFree(p.model) || p.model.Entry.Source == row.Stream
}

// markRow is selectRow without moving the timelines.
func (v *Viewer) markRow(row stream.Row, from *pane) {
	entry := v.workspace.EntryOf(row.Stream)
	v.workspace.Selected, v.described, v.restoring, v.notice = &row, entry, nil, ""
	for _, p := range v.panes {
		if p != from && v.follows(p, &row) {
			p.list.Follow(row)
		}
	}
	v.repaintTimelines()
	v.showStatus()
	v.searchBar.SetCount(v.hitCount(v.workspace.Hits))
	v.describeEvent()
	v.details.Show(panels.EventTab)
}

func (v *Viewer) describeEvent() {
	row := *v.workspace.Selected
	name, decor := v.workspace.EntryOf(row.Stream).Label, v.workspace.Decor
	v.describing.Start(func(_ context.Context, show func(func())) {
		sections := panels.EventSections(row, name, decor)
		show(func() { v.details.Sheets[panels.EventTab].Set(sections) })
	})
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

func (v *Viewer) describeStream(e *workspace.Entry) {
	v.described = e
	v.showPage(panels.StreamTab)
	v.showDetails()
}

// showDetails fills the page of the details that is in front.
func (v *Viewer) showDetails() {
	switch v.details.Showing() {
	case panels.StreamTab:
		if v.described != nil {
			v.details.Sheets[panels.StreamTab].Set(panels.StreamSections(v.workspace.Whole(v.described), v.described.Label))
		}
	case panels.TotalsTab:
		v.showTotals()
	case panels.EventTab:
		if v.workspace.Selected != nil {
			v.describeEvent()
		}
	case panels.MarksTab:
	}
}

func (v *Viewer) showTotals() {
	sheet, merged := v.details.Sheets[panels.TotalsTab], v.workspace.Merged
	span, marked := v.workspace.Marked()
	v.totaling.Cancel()
	switch {
	case !marked:
		sheet.Set([]kit.Section{{Text: "Drag along the ruler, or with Shift across the lanes, to total a range by task, CPU and event."}})
	case merged.Whole.Progress() < 1:
		sheet.Set([]kit.Section{{Text: "The totals follow once the trace has loaded."}})
	default:
		v.startTask(v.totaling, "totalling", func(ctx context.Context, progress stream.Progress) func() {
			all, _ := merged.Graph.Breakdown(ctx, span, progress) // It fails only if cancelled.
			sections := panels.TotalsSections(merged.Whole, span, all, merged.Groups)
			return func() { sheet.Set(sections) }
		})
	}
}

// maxCopied bounds what goes to the clipboard. `tracefin report` has no limit.
const maxCopied = 100_000

func (v *Viewer) copyRows() {
	if v.copyReport() {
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

func (v *Viewer) askRow() {
	prompt.Ask(v.options.Window, prompt.Question{
		Title: "Go to a row", Action: "Go", Lines: []prompt.Line{{Label: "Row", Hint: "The number in the list's first column"}},
		Answer: func(texts []string) error {
			row, err := strconv.ParseInt(strings.NewReplacer(",", "", " ", "").Replace(texts[0]), 10, 64)
			switch count := v.active.model.List.RowCount(); {
			case count == 0:
				return errors.New("the list has no rows")
			case err != nil || row < 0 || row >= count:
				return fmt.Errorf("rows run from 0 to %s", humanize.Comma(count-1))
			}
			v.active.list.Choose(row, false)
			return nil
		},
	})
}

func (v *Viewer) askTime() {
	extent, unit := v.active.model.Whole.Extent(), v.workspace.Unit()
	hint := ""
	if !extent.Empty() {
		hint = fmt.Sprintf("From %s to %s, or +1.5 ms from the selected event", unit.Format(extent.First), unit.Format(extent.Last))
	}
	prompt.Ask(v.options.Window, prompt.Question{
		Title: "Go to a time", Action: "Go", Lines: []prompt.Line{{Label: "Time", Hint: hint}},
		Answer: func(texts []string) error {
			t, err := workspace.ParseTime(texts[0], unit)
			if err != nil {
				return err
			}
			if strings.HasPrefix(strings.TrimSpace(texts[0]), "+") {
				t = v.cursorTime().Add(t)
			}
			if !v.active.Limits().Span().Contains(t) {
				return errors.New("the trace does not reach that time")
			}
			v.goToTime(t)
			return nil
		},
	})
}

// goToTime brings a time into sight, and selects the first row from it on.
func (v *Viewer) goToTime(t model.Time) {
	p, list := v.active, v.active.model.List
	p.jumpTo(p.Viewport().Reveal(t, p.Limits()))
	v.locating.Start(func(_ context.Context, show func(func())) {
		if number, known := list.RowAt(t); known {
			for _, row := range list.Rows(min(number, list.RowCount()-1), 1) {
				show(func() { v.markRow(row, nil) })
			}
		}
	})
}

// cursorTime returns the selected event's time, or else the middle of the view.
func (v *Viewer) cursorTime() model.Time {
	if row := v.workspace.Selected; row != nil {
		return row.Time
	}
	return v.active.Viewport().At(0.5)
}
