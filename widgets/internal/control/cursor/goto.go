package cursor

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// AskRow asks which row of the active list to select.
func (c *Cursor) AskRow() {
	prompt.Ask(c.tab.Window, prompt.Question{
		Title: "Go to a row", Action: "Go", Lines: []prompt.Line{{Label: "Row", Hint: "The number in the list's first column"}},
		Answer: func(texts []string) error {
			row, err := strconv.ParseInt(strings.NewReplacer(",", "", " ", "").Replace(texts[0]), 10, 64)
			switch count := c.panes.Active.Model.List.RowCount(); {
			case count == 0:
				return errors.New("the list has no rows")
			case err != nil || row < 0 || row >= count:
				return fmt.Errorf("rows run from 0 to %s", humanize.Comma(count-1))
			}
			c.tab.Dock.Show(events.Name)
			c.panes.Active.List.Choose(row, false)
			return nil
		},
	})
}

// AskTime asks which time to go to.
func (c *Cursor) AskTime() {
	extent, unit := c.panes.Active.Model.Whole.Extent(), c.w.Unit()
	hint := ""
	if !extent.Empty() {
		hint = fmt.Sprintf("From %s to %s, or +1.5 ms from the selected event", unit.Format(extent.First), unit.Format(extent.Last))
	}
	prompt.Ask(c.tab.Window, prompt.Question{
		Title: "Go to a time", Action: "Go", Lines: []prompt.Line{{Label: "Time", Hint: hint}},
		Answer: func(texts []string) error {
			t, err := workspace.ParseTime(texts[0], unit)
			if err != nil {
				return err
			}
			if strings.HasPrefix(strings.TrimSpace(texts[0]), "+") {
				t = c.panes.CursorTime().Add(t)
			}
			if !c.panes.Active.Limits().Span().Contains(t) {
				return errors.New("the trace does not reach that time")
			}
			c.GoToTime(t)
			return nil
		},
	})
}

// GoToTime brings a time into sight, and selects the first row from it on.
func (c *Cursor) GoToTime(t model.Time) {
	p, list := c.panes.Active, c.panes.Active.Model.List
	p.JumpTo(p.Viewport().Reveal(t, p.Limits()))
	c.locating.Start(func(_ context.Context, show func(func())) {
		if number, known := list.RowAt(t); known {
			for _, row := range list.Rows(min(number, list.RowCount()-1), 1) {
				show(func() { c.MarkRow(row, nil) })
			}
		}
	})
}
