// Package streams shows, hides, reorders and shifts a tab's streams.
package streams

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Panel is the list of streams at the left, and what can be done to one from anywhere.
type Panel struct {
	Rows *bars.Streams

	tab    *tab.Tab
	w      *workspace.Workspace
	panes  *panes.Set
	layout *arrangement.Layout
	// splitBox and linkBox are the switches of the split view.
	splitBox, linkBox *widget.Check
}

// NewPanel returns one that is hidden.
func NewPanel(t *tab.Tab, all *panes.Set, l *arrangement.Layout) *Panel {
	p := &Panel{tab: t, w: t.Workspace, panes: all, layout: l}
	p.splitBox = widget.NewCheck("Split view", func(bool) { p.toggleSplit() })
	p.linkBox = widget.NewCheck("Linked", func(bool) { p.toggleLink() })
	footer := container.NewVBox(widget.NewSeparator(), container.NewHBox(p.splitBox, p.linkBox), widget.NewButton("Align the starts", p.alignStarts))
	p.Rows = bars.NewStreams(func() *workspace.Workspace { return p.w }, bars.StreamActions{
		SetShown: func(e *workspace.Entry, shown bool) { p.tab.Edit(func(*workspace.Workspace) { e.Hidden = !shown }) },
		Move:     func(e *workspace.Entry, step int) { p.tab.Edit(func(w *workspace.Workspace) { w.MoveStream(e, step) }) },
		Describe: p.layout.DescribeStream,
		Menu:     func(e *workspace.Entry, at fyne.Position) { p.tab.ShowMenu(p.StreamActions(e), at) },
	}, footer)
	p.Rows.Content.Hide()
	return p
}

// ShowSwitches follows a change of the split view.
func (p *Panel) ShowSwitches() {
	p.splitBox.Checked, p.linkBox.Checked, p.linkBox.Hidden = p.w.Split, !p.w.Free, !p.w.Split
	if p.Rows.Content.Visible() {
		p.Rows.Content.Refresh()
	}
}

// Commands adds those about streams.
func (p *Panel) Commands(l *menu.Commands) {
	l.Add("Streams Panel", "Ctrl+B", p.Toggle).Checked = p.Rows.Content.Visible()
	l.Add("Split View", "Ctrl+D", p.toggleSplit).Checked = p.w.Split
	l.Add("Link the Split View's Zoom and Cursor", "", p.toggleLink).Checked = !p.w.Free
	l.Divide()
	l.Add("Arrange or Shift a Stream…", "", func() {
		var actions []menu.Action
		for _, entry := range p.w.Entries {
			actions = append(actions, menu.Action{Label: entry.Label, Run: func() { p.tab.Pick(entry.Label, p.StreamActions(entry), "") }})
		}
		p.tab.Pick("Arrange a stream", actions, "")
	})
	l.Add("Align the Starts", "", p.alignStarts)
}

// Toggle shows or hides the panel.
func (p *Panel) Toggle() {
	kit.SetVisible(p.Rows.Content, !p.Rows.Content.Visible())
	p.tab.Content.Refresh()
	p.tab.Rearranged()
}

func (p *Panel) toggleSplit() { p.tab.Edit(func(w *workspace.Workspace) { w.Split = !w.Split }) }

func (p *Panel) toggleLink() { p.tab.Edit(func(w *workspace.Workspace) { w.SetFree(!w.Free) }) }

func (p *Panel) alignStarts() { p.tab.Edit((*workspace.Workspace).AlignStarts) }

// TapStream takes a click on a stream's header, which folds it or describes it.
func (p *Panel) TapStream(s *stream.Stream, fold bool) {
	if entry := p.w.EntryOf(s); fold {
		p.tab.Edit(func(*workspace.Workspace) { entry.Collapsed = !entry.Collapsed })
	} else {
		p.layout.DescribeStream(entry)
	}
}

// StreamActions offers all that can be done to a stream.
func (p *Panel) StreamActions(e *workspace.Entry) []menu.Action {
	either := func(is bool, ifSo, ifNot string) string {
		if is {
			return ifSo
		}
		return ifNot
	}
	shifts := []menu.Action{{Label: "Shift in time…", Run: func() { p.askOffset(e) }}}
	if e.Offset != 0 {
		shifts = append(shifts, p.tab.Change("Undo the shift", func(w *workspace.Workspace) { w.SetOffset(e, 0) }))
	}
	return menu.Sections([]menu.Action{
		{Label: "Show its details", Run: func() { p.layout.DescribeStream(e) }},
		{Label: "Zoom to it", Run: func() { p.panes.Active.JumpTo(painter.Fit(p.w.Whole(e).Extent())) }},
	}, []menu.Action{
		p.tab.Change(either(e.Hidden, "Show", "Hide"), func(*workspace.Workspace) { e.Hidden = !e.Hidden }),
		p.tab.Change(either(e.Collapsed, "Expand", "Collapse"), func(*workspace.Workspace) { e.Collapsed = !e.Collapsed }),
		p.tab.Change("Move up", func(w *workspace.Workspace) { w.MoveStream(e, -1) }),
		p.tab.Change("Move down", func(w *workspace.Workspace) { w.MoveStream(e, 1) }),
		p.tab.Change("Reset its lanes", func(*workspace.Workspace) { e.Lanes, e.Processes, e.Folds = nil, nil, nil }),
	}, shifts)
}
