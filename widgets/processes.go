package widgets

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

func (v *Viewer) arrangeActions(e *workspace.Entry, lane *painter.Lane) []action {
	pid, pin := model.PID(lane.Number), "Pin this lane to the top"
	if lane.Pinned {
		pin = "Unpin this lane"
	}
	return []action{
		v.change(pin, func(*workspace.Workspace) { e.PinProcess(pid, !lane.Pinned) }),
		v.change("Move this lane up", func(*workspace.Workspace) { e.MoveProcess(pid, -1) }),
		v.change("Move this lane down", func(*workspace.Workspace) { e.MoveProcess(pid, 1) }),
		v.change("Move this lane above the other processes", func(*workspace.Workspace) { e.PinProcess(pid, lane.Pinned) }),
	}
}

func (v *Viewer) processActions(e *workspace.Entry, lane *painter.Lane) []action {
	var threads []model.PID
	for _, made := range lane.Threads {
		pid, _ := made.Owner.Task()
		threads = append(threads, pid)
	}
	slowest := action{label: "Explain the slowest slice of " + lane.Label, run: func() { v.explainSlowest(e, lane.Label, threads) }}
	return sections([]action{slowest}, v.arrangeActions(e, lane))
}

// threadActions arranges a thread that is a process of its own, and pins any other.
func (v *Viewer) threadActions(e *workspace.Entry, lane *painter.Lane) []action {
	pid, _ := lane.TaskID()
	switch task := (knownTask{e, pid}); {
	case lane.Role != painter.Thread:
		return nil
	case lane.Indent == 0:
		return v.arrangeActions(e, lane)
	default:
		return []action{v.change("Pin this thread to the top", func(*workspace.Workspace) {
			e.SetLane(task.lane(), true)
			e.PinLane(task.lane(), true)
		})}
	}
}

// findLane lists every process, thread and other lane, and scrolls to the one chosen.
func (v *Viewer) findLane() {
	var actions []action
	several := len(v.workspace.Shown()) > 1
	add := func(e *workspace.Entry, label, detail string, run func()) {
		if several {
			detail = strings.TrimPrefix(detail+"  ·  "+e.Label, "  ·  ")
		}
		actions = append(actions, action{label: label, detail: detail, run: run})
	}
	for _, e := range v.workspace.Shown() {
		for _, process := range e.Busiest() {
			if len(process.Threads) > 1 {
				add(e, workspace.TaskLabel(e.Source, process.PID), "process of "+describe.Count(int64(len(process.Threads)), "thread"), func() {
					v.revealThread(e, process.PID, model.NoPID)
				})
			}
		}
	}
	for _, task := range v.knownTasks() {
		add(task.entry, workspace.TaskLabel(task.entry.Source, task.pid), task.detail(), func() {
			if !v.revealThread(task.entry, task.entry.ProcessOf(task.pid), task.pid) {
				v.addTaskLane(task)
			}
		})
	}
	for _, group := range v.workspace.Merged.Groups {
		e := v.workspace.EntryOf(group.Stream)
		for _, lane := range group.Lanes {
			if _, ofTask := lane.TaskID(); !ofTask && !lane.Child && lane.Role == painter.Ordinary {
				add(e, lane.Label, "", func() {
					v.edit(func(*workspace.Workspace) { e.Collapsed = false })
					v.revealAtTop(e, func(other *painter.Lane) bool { return other.Label == lane.Label })
				})
			}
		}
	}
	v.pickAction("Find a lane", actions, "There are no lanes")
}

// revealThread opens a process and scrolls to one of its threads, or for [model.NoPID] to itself.
// It reports whether that has a lane.
func (v *Viewer) revealThread(e *workspace.Entry, process, thread model.PID) bool {
	v.edit(func(*workspace.Workspace) {
		e.SetOpen(workspace.ProcessLane(process), true)
		e.Collapsed = false
	})
	return v.revealAtTop(e, func(lane *painter.Lane) bool {
		pid, ofTask := lane.TaskID()
		return lane.Kind == painter.PluginLane && !lane.Drawn && (thread == model.NoPID && lane.Number == int(process) || ofTask && pid == thread)
	})
}

func (v *Viewer) revealAtTop(e *workspace.Entry, wanted func(*painter.Lane) bool) (found bool) {
	for _, p := range v.panes {
		p.timeline.RevealAtTop(func(band painter.Band) bool {
			is := band.Lane != nil && band.Group.Stream == e.Source && wanted(band.Lane)
			found = found || is
			return is
		})
	}
	v.repaintTimelines()
	return found
}
