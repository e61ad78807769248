package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

func (v *Viewer) buildStreamsPanel() {
	v.splitBox = widget.NewCheck("Split view", func(bool) { v.toggleSplit() })
	v.linkBox = widget.NewCheck("Linked", func(bool) { v.toggleLink() })
	footer := container.NewVBox(widget.NewSeparator(), container.NewHBox(v.splitBox, v.linkBox), widget.NewButton("Align the starts", v.alignStarts))
	v.streams = bars.NewStreams(func() *workspace.Workspace { return v.workspace }, bars.StreamActions{
		SetShown: func(e *workspace.Entry, shown bool) { v.edit(func(*workspace.Workspace) { e.Hidden = !shown }) },
		Move:     func(e *workspace.Entry, step int) { v.edit(func(w *workspace.Workspace) { w.MoveStream(e, step) }) },
		Describe: v.describeStream,
		Menu:     func(e *workspace.Entry, at fyne.Position) { v.showMenu(v.streamActions(e), at) },
	}, footer)
	v.streams.Content.Hide()
}

func (v *Viewer) toggleStreams() {
	kit.SetVisible(v.streams.Content, !v.streams.Content.Visible())
	v.content.Refresh()
	v.options.Rearranged()
}

func (v *Viewer) toggleSplit() { v.edit(func(w *workspace.Workspace) { w.Split = !w.Split }) }

func (v *Viewer) toggleLink() { v.edit(func(w *workspace.Workspace) { w.SetFree(!w.Free) }) }

func (v *Viewer) alignStarts() { v.edit((*workspace.Workspace).AlignStarts) }

func (v *Viewer) streamActions(e *workspace.Entry) []action {
	either := func(is bool, ifSo, ifNot string) string {
		if is {
			return ifSo
		}
		return ifNot
	}
	shifts := []action{{label: "Shift in time…", run: func() { v.askOffset(e) }}}
	if e.Offset != 0 {
		shifts = append(shifts, v.change("Undo the shift", func(w *workspace.Workspace) { w.SetOffset(e, 0) }))
	}
	return sections([]action{
		{label: "Show its details", run: func() { v.describeStream(e) }},
		{label: "Zoom to it", run: func() { v.active.jumpTo(painter.Fit(v.workspace.Whole(e).Extent())) }},
	}, []action{
		v.change(either(e.Hidden, "Show", "Hide"), func(*workspace.Workspace) { e.Hidden = !e.Hidden }),
		v.change(either(e.Collapsed, "Expand", "Collapse"), func(*workspace.Workspace) { e.Collapsed = !e.Collapsed }),
		v.change("Move up", func(w *workspace.Workspace) { w.MoveStream(e, -1) }),
		v.change("Move down", func(w *workspace.Workspace) { w.MoveStream(e, 1) }),
		v.change("Reset its lanes", func(*workspace.Workspace) { e.Lanes, e.Processes, e.Folds = nil, nil, nil }),
	}, shifts)
}

func (v *Viewer) askOffset(e *workspace.Entry) {
	unit, initial := e.Source.Unit, ""
	if e.Offset != 0 {
		initial = unit.Format(e.Offset)
	}
	prompt.Ask(v.options.Window, prompt.Question{
		Title: "Shift " + e.Label + " in time", Action: "Shift",
		Lines: []prompt.Line{{Label: "Offset to add to its recorded times", Initial: initial, Hint: "Such as 1.5 ms, -200 us, or seconds"}},
		Answer: func(texts []string) error {
			offset, err := workspace.ParseTime(texts[0], unit)
			if err == nil {
				v.edit(func(w *workspace.Workspace) { w.SetOffset(e, offset) })
			}
			return err
		},
	})
}

// shiftActions moves a row's stream so that the row happened at a time marked in another.
func (v *Viewer) shiftActions(row stream.Row) (actions []action) {
	w, entry := v.workspace, v.workspace.EntryOf(row.Stream)
	shiftTo := func(label string, t model.Time) {
		if t != row.Time && len(w.Entries) > 1 {
			actions = append(actions, v.change("This happened at "+label+": shift "+entry.Label,
				func(w *workspace.Workspace) { w.SetOffset(entry, entry.Offset.Add(t.Add(-row.Time))) }))
		}
	}
	if w.Selected != nil && w.Selected.Stream != row.Stream {
		shiftTo("the selected event", w.Selected.Time)
	}
	if w.A != nil {
		shiftTo("marker A", *w.A)
	}
	return actions
}
