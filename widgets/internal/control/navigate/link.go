package navigate

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// slicesLane is the name of the lane of a task's own markers.
const slicesLane = "slices"

// maxVisited is how many task lanes that a table's rows brought up stay. Going
// down a table would otherwise leave one for each row.
const maxVisited = 3

// GoTo marks and frames a place of a stream, and selects its event, as one step of Back.
func (n *Navigator) GoTo(e *workspace.Entry, place plugins.Place) {
	start, end := place.Start.Add(e.Offset), place.End.Add(e.Offset)
	n.panes.Activate(e)
	p := n.panes.Active
	if n.w.Remember(p.Model); n.tab.Dock.Maximised() {
		n.tab.Dock.ToggleMaximised()
	}
	cpuLane, task := state.Lane{Kind: state.CPULane, Number: place.CPU}, workspace.Task{Entry: n.w.TaskHome(e), PID: place.PID}
	if place.PID > model.Idle && !task.Entry.HasLane(task.Lane()) {
		// The user may have removed the lane of an earlier visit.
		n.visited = slices.DeleteFunc(n.visited, func(old visit) bool { return old.Task == task })
		visited := append(slices.Clip(n.visited), visit{task, cpuLane})
		n.revisit(visited[max(len(visited)-maxVisited, 0):])
	}
	view := p.Viewport().Reveal(end, p.Limits())
	if start < end {
		n.w.Linked = model.Span{First: start, Last: end}
		n.marks.SetMarkers(&start, &end)
		view = panes.Framing(n.w.Linked)
	}
	n.w.SetViewport(p.Model, view.Within(p.Limits()), false)
	n.panes.RevealLane(e, cpuLane)
	if n.linked = nil; place.PID > model.Idle {
		n.linked = &task
		n.panes.RevealLane(task.Entry, task.Lane())
	}
	n.cursor.MarkNearest(e, place.CPU, end)
}

// RevealLinked scrolls to the task of the last link once more, after lanes have been drawn
// above it, and as far as there is room to its slices.
func (n *Navigator) RevealLinked() {
	if task := n.linked; task != nil {
		n.linked = nil
		n.panes.RevealBand(func(band painter.Band) bool {
			if band.Lane == nil || !band.Lane.Child || band.Lane.Drawn || band.Group.Stream != task.Entry.Source {
				return false
			}
			pid, ofTask := band.Lane.TaskID()
			return ofTask && pid == task.PID && band.Lane.Made.Name == slicesLane
		})
		n.panes.RevealLane(task.Entry, task.Lane())
	}
}

// revisit replaces the lanes that links have brought up. Each goes under a CPU's, so that the two are seen together.
func (n *Navigator) revisit(visited []visit) {
	if slices.Equal(visited, n.visited) {
		return
	}
	n.tab.Edit(func(*workspace.Workspace) {
		for _, old := range n.visited {
			// A lane that the user has pinned differs from this one, and stays.
			if !slices.Contains(visited, old) && slices.Contains(old.Entry.Lanes, old.Lane()) {
				old.Entry.SetLane(old.Lane(), false)
			}
		}
		for _, next := range visited {
			if !slices.Contains(n.visited, next) && !next.Entry.HasLane(next.Lane()) {
				next.Entry.InsertLane(next.Lane(), next.under)
			}
		}
	})
	n.visited = slices.Clone(visited)
	n.layout.FitDivider()
}
