package cursor

import (
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/panel"
)

// maxCopied bounds what goes to the clipboard. `tracefin report` has no limit.
const maxCopied = 100_000

// Copy copies the panel that has the keyboard, or else the selected rows.
func (c *Cursor) Copy() {
	if report, focused := c.tab.Window.Canvas().Focused().(panel.Copier); focused {
		fyne.CurrentApp().Clipboard().SetContent(report.Text())
		return
	}
	// A search or a session can select a row in a pane that is not the active one.
	all := slices.Concat([]*panes.Pane{c.panes.Active}, c.panes.All)
	i := slices.IndexFunc(all, func(p *panes.Pane) bool {
		_, count := p.List.Selection()
		return count > 0
	})
	if i < 0 {
		c.tab.Status.Say("Select some rows to copy")
		return
	}
	first, count := all[i].List.Selection()
	table := all[i].Table()
	c.tab.Status.Start(c.copying, "copying", func(context.Context, stream.Progress) func() {
		page := table.Page(first, int(min(count, maxCopied)))
		text := page.Text()
		return func() {
			fyne.CurrentApp().Clipboard().SetContent(text)
			if count > maxCopied {
				c.tab.Status.Say(fmt.Sprintf("Copied the first %s; tracefin report prints any number", describe.Count(maxCopied, "row")))
			}
		}
	})
}
