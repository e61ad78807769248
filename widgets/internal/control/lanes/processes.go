package lanes

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// ProcessActions offers to arrange a process's lane.
func (c *Chooser) ProcessActions(e *workspace.Entry, lane *painter.Lane) []menu.Action {
	pid, pin := model.PID(lane.Number), "Pin this lane to the top"
	if lane.Pinned {
		pin = "Unpin this lane"
	}
	return []menu.Action{
		c.tab.Change(pin, func(*workspace.Workspace) { e.PinProcess(pid, !lane.Pinned) }),
		c.tab.Change("Move this lane up", func(*workspace.Workspace) { e.MoveProcess(pid, -1) }),
		c.tab.Change("Move this lane down", func(*workspace.Workspace) { e.MoveProcess(pid, 1) }),
		c.tab.Change("Move this lane above the other processes", func(*workspace.Workspace) { e.PinProcess(pid, lane.Pinned) }),
	}
}

// ThreadActions arranges a thread that is a process of its own, and pins any other.
func (c *Chooser) ThreadActions(e *workspace.Entry, lane *painter.Lane) []menu.Action {
	pid, _ := lane.TaskID()
	switch task := (workspace.Task{Entry: e, PID: pid}); {
	case lane.Role != painter.Thread:
		return nil
	case lane.Indent == 0:
		return c.ProcessActions(e, lane)
	default:
		return []menu.Action{c.tab.Change("Pin this thread to the top", func(*workspace.Workspace) {
			e.SetLane(task.Lane(), true)
			e.PinLane(task.Lane(), true)
		})}
	}
}

// Find lists every process, thread and other lane, and scrolls to the one chosen.
func (c *Chooser) Find() {
	var actions []menu.Action
	several := len(c.w.Shown()) > 1
	add := func(e *workspace.Entry, label, detail string, run func()) {
		if several {
			detail = strings.TrimPrefix(detail+"  ·  "+e.Label, "  ·  ")
		}
		actions = append(actions, menu.Action{Label: label, Detail: detail, Run: run})
	}
	for _, e := range c.w.Shown() {
		for _, process := range e.Busiest() {
			if len(process.Threads) > 1 {
				add(e, workspace.TaskLabel(e.Source, process.PID), "process of "+describe.Count(int64(len(process.Threads)), "thread"), func() {
					c.revealThread(e, process.PID, model.NoPID)
				})
			}
		}
	}
	for _, task := range c.w.Tasks() {
		add(task.Entry, workspace.TaskLabel(task.Entry.Source, task.PID), task.Detail(), func() {
			if !c.revealThread(task.Entry, task.Entry.ProcessOf(task.PID), task.PID) {
				c.AddTask(task)
			}
		})
	}
	for _, group := range c.w.Merged.Groups {
		e := c.w.EntryOf(group.Stream)
		for _, lane := range group.Lanes {
			if _, ofTask := lane.TaskID(); !ofTask && !lane.Child && lane.Role == painter.Ordinary {
				add(e, lane.Label, "", func() {
					c.tab.Edit(func(*workspace.Workspace) { e.Collapsed = false })
					c.panes.RevealAtTop(e, func(other *painter.Lane) bool { return other.Label == lane.Label })
				})
			}
		}
	}
	c.tab.Pick("Find a lane", actions, "There are no lanes")
}

// revealThread opens a process and scrolls to one of its threads, or for [model.NoPID] to itself.
// It reports whether that has a lane.
func (c *Chooser) revealThread(e *workspace.Entry, process, thread model.PID) bool {
	c.tab.Edit(func(*workspace.Workspace) {
		e.SetOpen(workspace.ProcessLane(process), true)
		e.Collapsed = false
	})
	return c.panes.RevealAtTop(e, func(lane *painter.Lane) bool {
		pid, ofTask := lane.TaskID()
		return lane.Kind == painter.PluginLane && !lane.Drawn && (thread == model.NoPID && lane.Number == int(process) || ofTask && pid == thread)
	})
}
