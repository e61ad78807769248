package widgets

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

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
			v.dock.Show(events.Name)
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

// zoom keeps the selected event in place if it is in sight, or else the middle.
func (v *Viewer) zoom(factor float64) {
	p, row := v.active, v.workspace.Selected
	shown := p.Viewport()
	if row == nil || !shown.Span().Contains(row.Time) {
		p.SetViewport(shown.Zoom(factor, 0.5, p.Limits()))
		return
	}
	fraction := (float64(row.Time-shown.Start) + 0.5) / float64(shown.Length)
	p.SetViewport(shown.Zoom(factor, fraction, p.Limits()).Reveal(row.Time, p.Limits()))
}

func framing(span model.Span) painter.Viewport {
	margin := (span.Last - span.First) / 10
	return painter.Fit(model.Span{First: span.First.Add(-margin), Last: span.Last.Add(margin)})
}

// frame zooms to the range between the markers, or else centres the selected event.
func (v *Viewer) frame() {
	p := v.active
	if span, marked := v.workspace.Marked(); marked {
		p.jumpTo(framing(span))
		return
	}
	viewport := p.Viewport()
	viewport.Start = v.cursorTime().Add(-viewport.Length / 2)
	p.jumpTo(viewport)
}

// travel takes a step of Back or Forward.
func (v *Viewer) travel(step func(*workspace.Workspace, *workspace.Pane)) {
	step(v.workspace, v.active.model)
	v.active.jumpTo(v.active.Viewport())
	v.setMarkers(v.workspace.A, v.workspace.B)
}
