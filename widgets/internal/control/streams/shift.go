package streams

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

func (p *Panel) askOffset(e *workspace.Entry) {
	unit, initial := e.Source.Unit, ""
	if e.Offset != 0 {
		initial = unit.Format(e.Offset)
	}
	prompt.Ask(p.tab.Window, prompt.Question{
		Title: "Shift " + e.Label + " in time", Action: "Shift",
		Lines: []prompt.Line{{Label: "Offset to add to its recorded times", Initial: initial, Hint: "Such as 1.5 ms, -200 us, or seconds"}},
		Answer: func(texts []string) error {
			offset, err := workspace.ParseTime(texts[0], unit)
			if err == nil {
				p.tab.Edit(func(w *workspace.Workspace) { w.SetOffset(e, offset) })
			}
			return err
		},
	})
}

// ShiftActions moves a row's stream so that the row happened at a time marked in another.
func (p *Panel) ShiftActions(row stream.Row) (actions []menu.Action) {
	w, entry := p.w, p.w.EntryOf(row.Stream)
	shiftTo := func(label string, t model.Time) {
		if t != row.Time && len(w.Entries) > 1 {
			actions = append(actions, p.tab.Change("This happened at "+label+": shift "+entry.Label,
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

// ShiftFile moves a stream in time, and the others of its file with it.
func (p *Panel) ShiftFile(of *workspace.Entry, by model.Time) {
	p.tab.Edit(func(w *workspace.Workspace) {
		for _, e := range w.Entries {
			if e.File == of.File {
				w.SetOffset(e, e.Offset.Add(by))
			}
		}
	})
}
