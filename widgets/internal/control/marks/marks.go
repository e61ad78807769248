// Package marks is the two markers and the bookmarks.
package marks

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/cursor"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// Marks sets them, and lists them in the details.
type Marks struct {
	tab    *tab.Tab
	w      *workspace.Workspace
	panes  *panes.Set
	cursor *cursor.Cursor
	layout *arrangement.Layout

	finding *worker.Worker
}

// New returns a tab's.
func New(t *tab.Tab, all *panes.Set, c *cursor.Cursor, l *arrangement.Layout) *Marks {
	return &Marks{tab: t, w: t.Workspace, panes: all, cursor: c, layout: l, finding: t.Workers.Worker()}
}

// Commands adds the Marks menu's.
func (k *Marks) Commands(l *menu.Commands) {
	l.Add("Marker A on the Selected Event", "1", func() { k.SetMarkers(new(k.panes.CursorTime()), k.w.B) })
	l.Add("Marker B on the Selected Event", "2", func() { k.SetMarkers(k.w.A, new(k.panes.CursorTime())) })
	l.Add("Marker A, then B", "M", k.markNext)
	l.Add("Remove the Markers", "Shift+M", func() { k.SetMarkers(nil, nil) })
	l.Add("Totals between the Markers", "", k.showRangeTotals)
	l.Add("Find a Task's Longest Gap…", "", func() { k.tab.PickTask("Find a task's longest gap", k.FindLongestGap) })
	l.Divide()
	l.Add("Bookmark the Selected Event…", "B", func() { k.askBookmark(k.bookmarkAt(k.panes.CursorTime())) })
	l.Add("Go to a Mark…", "Shift+B", func() { k.pickMark("Go to a mark", func(m mark) { k.cursor.GoToTime(m.time) }) })
	l.Add("Edit or Remove a Mark…", "", func() { k.pickMark("Change a mark", func(m mark) { k.tab.Pick(m.name, m.actions, "") }) })
}

// TimeActions offers to mark a time.
func (k *Marks) TimeActions(t model.Time) []menu.Action {
	return []menu.Action{
		{Label: "Put marker A here", Run: func() { k.SetMarkers(&t, k.w.B) }},
		{Label: "Put marker B here", Run: func() { k.SetMarkers(k.w.A, &t) }},
		{Label: "Bookmark…", Run: func() { k.askBookmark(k.bookmarkAt(t)) }},
	}
}

// SetMarkers takes nil for one that is not set.
func (k *Marks) SetMarkers(a, b *model.Time) {
	k.w.A, k.w.B = a, b
	k.panes.RepaintLists()
	k.changed()
}

// MarkRange puts the markers on a range, and totals it.
func (k *Marks) MarkRange(from, to model.Time) {
	k.SetMarkers(&from, &to)
	k.layout.ShowPage(selection.TotalsPage)
}

func (k *Marks) changed() {
	k.panes.RepaintTimelines()
	k.tab.Status.Refresh()
	k.List()
	k.tab.Notify()
}

// markNext sets A, then B, and then starts again.
func (k *Marks) markNext() {
	if t := k.panes.CursorTime(); k.w.A != nil && k.w.B == nil {
		k.SetMarkers(k.w.A, &t)
	} else {
		k.SetMarkers(&t, nil)
	}
}

func (k *Marks) showRangeTotals() {
	k.layout.ShowPage(selection.TotalsPage)
	k.tab.Details.Refresh()
}

func (k *Marks) askBookmark(bookmark state.Bookmark) {
	prompt.Ask(k.tab.Window, prompt.Question{
		Title: "Bookmark at " + painter.FormatTime(k.w.Unit(), bookmark.Time), Action: "Save",
		Lines: []prompt.Line{
			{Label: "Name", Initial: model.Printable(bookmark.Name)},
			{Label: "Note", Initial: model.Printable(bookmark.Note), Hint: "What happens here, for whoever opens the session"},
		},
		Answer: func(texts []string) error {
			if bookmark.Name, bookmark.Note = strings.TrimSpace(texts[0]), strings.TrimSpace(texts[1]); bookmark.Name == "" {
				return errors.New("give it a name")
			}
			k.w.SetBookmark(bookmark)
			k.changed()
			k.layout.ShowPage(selection.MarksPage)
			return nil
		},
	})
}

// bookmarkAt returns the bookmark at a time, or a new one.
func (k *Marks) bookmarkAt(t model.Time) state.Bookmark {
	for _, bookmark := range k.w.Bookmarks {
		if bookmark.Time == t {
			return bookmark
		}
	}
	return state.Bookmark{Time: t, Name: fmt.Sprintf("Bookmark %d", len(k.w.Bookmarks)+1)}
}
