package widgets

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// maxVisited is how many task lanes that a table's rows brought up stay. Going
// down a table would otherwise leave one for each row.
const maxVisited = 3

// goToPlace marks and frames a place of a stream, and selects its event, as one step of Back.
func (v *Viewer) goToPlace(e *workspace.Entry, place plugins.Place) {
	start, end := place.Start.Add(e.Offset), place.End.Add(e.Offset)
	v.activate(e)
	v.workspace.Remember(v.active.model)
	if v.dock.Maximised() {
		v.dock.ToggleMaximised()
	}
	cpuLane := streamLane{e, state.Lane{Kind: state.CPULane, Number: place.CPU}}
	task := knownTask{v.workspace.TaskHome(e), place.PID}
	if place.PID > model.Idle && !task.entry.HasLane(task.lane()) {
		v.visit(task, cpuLane.lane)
	}
	view := v.active.Viewport().Reveal(end, v.active.Limits())
	if start < end {
		v.workspace.Linked = model.Span{First: start, Last: end}
		v.setMarkers(&start, &end)
		view = framing(model.Span{First: start, Last: end})
	}
	v.workspace.SetViewport(v.active.model, view.Within(v.active.Limits()), false)
	if v.revealLane(cpuLane); place.PID > model.Idle {
		v.revealLane(streamLane{task.entry, task.lane()})
	}
	whole := v.workspace.Whole(e)
	if lane := slices.Index(whole.Lanes(), stream.Lane{Stream: e.Source, CPU: place.CPU}); lane >= 0 {
		v.locating.Start(func(_ context.Context, show func(func())) {
			if row, found := whole.Nearest(lane, end); found {
				show(func() { v.markRow(row, nil) })
			}
		})
	}
}

// revealVisited scrolls to the lane that a link brought up last.
func (v *Viewer) revealVisited() {
	if last := len(v.visited) - 1; last >= 0 {
		v.revealLane(streamLane{v.visited[last].entry, v.visited[last].lane()})
	}
}

// activate makes a stream's pane the active one, if it has its own.
func (v *Viewer) activate(e *workspace.Entry) {
	if i := slices.IndexFunc(v.panes, func(p *pane) bool { return p.model.Entry == e }); i >= 0 {
		v.active = v.panes[i]
	}
}

// visit adds a task's lane under a CPU's, so that the two are seen together.
func (v *Viewer) visit(task knownTask, under state.Lane) {
	v.edit(func(*workspace.Workspace) {
		if v.visited = append(v.visited, task); len(v.visited) > maxVisited {
			// A lane that the user has pinned differs from this one, and stays.
			if oldest := v.visited[0]; slices.Contains(oldest.entry.Lanes, oldest.lane()) && oldest != task {
				oldest.entry.SetLane(oldest.lane(), false)
			}
			v.visited = v.visited[1:]
		}
		task.entry.InsertLane(task.lane(), under)
	})
	v.fitDivider()
}
