package marks

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
)

// mark is a marker or a bookmark, and what can be done with it.
type mark struct {
	name, note string
	time       model.Time
	actions    []menu.Action
}

func (k *Marks) all() (marks []mark) {
	w := k.w
	if w.A != nil {
		marks = append(marks, mark{name: "A", time: *w.A, actions: []menu.Action{{Label: "Remove", Run: func() { k.SetMarkers(nil, k.w.B) }}}})
	}
	if w.B != nil {
		marks = append(marks, mark{name: "B", time: *w.B, actions: []menu.Action{{Label: "Remove", Run: func() { k.SetMarkers(k.w.A, nil) }}}})
	}
	for _, bookmark := range w.Bookmarks {
		marks = append(marks, mark{model.Printable(bookmark.Name), model.Printable(bookmark.Note), bookmark.Time, []menu.Action{
			{Label: "Edit…", Run: func() { k.askBookmark(bookmark) }},
			{Label: "Remove", Run: func() {
				k.w.RemoveBookmark(bookmark.Time)
				k.changed()
			}},
		}})
	}
	return marks
}

// List fills the marks' page of the details.
func (k *Marks) List() {
	const most = 200
	var lines []selection.Mark
	marks := k.all()
	for _, m := range marks[:min(len(marks), most)] {
		lines = append(lines, selection.Mark{
			Title: m.name + "  ·  " + painter.FormatTime(k.w.Unit(), m.time), Note: m.note,
			GoTo: func() { k.cursor.GoToTime(m.time) }, Menu: func(at fyne.Position) { k.tab.ShowMenu(m.actions, at) },
		})
	}
	k.tab.Details.SetMarks(lines)
}

// pickMark asks for a marker or a bookmark.
func (k *Marks) pickMark(title string, chosen func(mark)) {
	var actions []menu.Action
	for _, m := range k.all() {
		actions = append(actions, menu.Action{Label: m.name, Detail: painter.FormatTime(k.w.Unit(), m.time), Run: func() { chosen(m) }})
	}
	k.tab.Pick(title, actions, "There are no markers or bookmarks: select an event, and press 1, 2 or B")
}
