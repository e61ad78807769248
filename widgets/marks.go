package widgets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

func (v *Viewer) setMarkers(a, b *model.Time) {
	v.workspace.A, v.workspace.B = a, b
	v.repaintLists()
	v.marksChanged()
}

func (v *Viewer) marksChanged() {
	v.repaintTimelines()
	v.showStatus()
	v.showMarks()
	v.notify()
}

// markNext sets A, then B, and then starts again.
func (v *Viewer) markNext() {
	if t := v.cursorTime(); v.workspace.A != nil && v.workspace.B == nil {
		v.setMarkers(v.workspace.A, &t)
	} else {
		v.setMarkers(&t, nil)
	}
}

func (v *Viewer) showRangeTotals() {
	v.showPage(selection.TotalsPage)
	v.details.Refresh()
}

func (v *Viewer) askBookmark(bookmark state.Bookmark) {
	prompt.Ask(v.options.Window, prompt.Question{
		Title: "Bookmark at " + painter.FormatTime(v.workspace.Unit(), bookmark.Time), Action: "Save",
		Lines: []prompt.Line{
			{Label: "Name", Initial: model.Printable(bookmark.Name)},
			{Label: "Note", Initial: model.Printable(bookmark.Note), Hint: "What happens here, for whoever opens the session"},
		},
		Answer: func(texts []string) error {
			if bookmark.Name, bookmark.Note = strings.TrimSpace(texts[0]), strings.TrimSpace(texts[1]); bookmark.Name == "" {
				return errors.New("give it a name")
			}
			v.workspace.SetBookmark(bookmark)
			v.marksChanged()
			v.showPage(selection.MarksPage)
			return nil
		},
	})
}

// bookmarkAt returns the bookmark at a time, or a new one.
func (v *Viewer) bookmarkAt(t model.Time) state.Bookmark {
	for _, bookmark := range v.workspace.Bookmarks {
		if bookmark.Time == t {
			return bookmark
		}
	}
	return state.Bookmark{Time: t, Name: fmt.Sprintf("Bookmark %d", len(v.workspace.Bookmarks)+1)}
}

// mark is a marker or a bookmark, and what can be done with it.
type mark struct {
	name, note string
	time       model.Time
	actions    []action
}

func (v *Viewer) marks() (marks []mark) {
	w := v.workspace
	if w.A != nil {
		marks = append(marks, mark{name: "A", time: *w.A, actions: []action{{label: "Remove", run: func() { v.setMarkers(nil, v.workspace.B) }}}})
	}
	if w.B != nil {
		marks = append(marks, mark{name: "B", time: *w.B, actions: []action{{label: "Remove", run: func() { v.setMarkers(v.workspace.A, nil) }}}})
	}
	for _, bookmark := range w.Bookmarks {
		marks = append(marks, mark{model.Printable(bookmark.Name), model.Printable(bookmark.Note), bookmark.Time, []action{
			{label: "Edit…", run: func() { v.askBookmark(bookmark) }},
			{label: "Remove", run: func() {
				v.workspace.RemoveBookmark(bookmark.Time)
				v.marksChanged()
			}},
		}})
	}
	return marks
}

func (v *Viewer) showMarks() {
	const most = 200
	var lines []selection.Mark
	marks := v.marks()
	for _, m := range marks[:min(len(marks), most)] {
		lines = append(lines, selection.Mark{
			Title: m.name + "  ·  " + painter.FormatTime(v.workspace.Unit(), m.time), Note: m.note,
			GoTo: func() { v.goToTime(m.time) }, Menu: func(at fyne.Position) { v.showMenu(m.actions, at) },
		})
	}
	v.details.SetMarks(lines)
}

// pickMark asks for a marker or a bookmark.
func (v *Viewer) pickMark(title string, chosen func(mark)) {
	var actions []action
	for _, m := range v.marks() {
		actions = append(actions, action{label: m.name, detail: painter.FormatTime(v.workspace.Unit(), m.time), run: func() { chosen(m) }})
	}
	v.pickAction(title, actions, "There are no markers or bookmarks: select an event, and press 1, 2 or B")
}

// findLongestGap puts the markers on the longest time between two runs of a task.
func (v *Viewer) findLongestGap(task knownTask) {
	whole, name := v.workspace.Whole(task.entry), workspace.TaskLabel(task.entry.Source, task.pid)
	v.startTask(v.tasking, "finding the gap", func(ctx context.Context, progress stream.Progress) func() {
		gap, found, _ := workspace.LongestGap(ctx, whole, task.pid, progress) // It fails only if cancelled.
		return func() {
			if !found {
				v.say(name + " is not seen running twice")
				return
			}
			v.edit(func(*workspace.Workspace) { task.entry.SetLane(task.lane(), true) })
			v.setMarkers(&gap.From.Time, &gap.To.Time)
			v.markRow(gap.To, nil)
			v.frame()
			v.revealLane(streamLane{task.entry, task.lane()})
			notice := fmt.Sprintf("The longest gap of %s is %s", name, task.entry.Source.Unit.FormatDuration(gap.To.Time-gap.From.Time))
			if totals := whole.Totals(); totals.Losses > 0 {
				notice += ", but events were lost"
			} else if !totals.Switches {
				notice += ", between two of its events"
			}
			v.say(notice)
		}
	})
}
