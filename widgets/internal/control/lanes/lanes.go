// Package lanes chooses and arranges a timeline's lanes, and adds those that panels draw.
package lanes

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// Chooser changes which lanes the streams have.
type Chooser struct {
	tab   *tab.Tab
	w     *workspace.Workspace
	panes *panes.Set
	// wanted holds the tasks to give lanes once the trace has loaded.
	wanted *Choice
}

// New returns a tab's.
func New(t *tab.Tab, all *panes.Set) *Chooser { return &Chooser{tab: t, w: t.Workspace, panes: all} }

// Commands adds those about lanes.
func (c *Chooser) Commands(l *menu.Commands) {
	l.Add("Find a Lane…", "L", c.Find)
	l.Add("Task Lanes…", "Ctrl+T", c.PickTasks)
	l.Add("CPU Lanes…", "", c.PickCPUs)
	l.Add("Add a Lane for the Selected Event's Task", "T", c.tab.WithSelection(func(row stream.Row) {
		if row.PID <= model.Idle {
			c.tab.Status.Say("The selected event belongs to no task")
			return
		}
		c.AddTask(workspace.Task{Entry: c.w.TaskHome(c.w.EntryOf(row.Stream)), PID: row.PID})
	}))
	l.Add("Pin, Move or Remove a Lane…", "", func() {
		var actions []menu.Action
		for _, entry := range c.w.Shown() {
			for _, lane := range entry.LaneList() {
				label := fmt.Sprintf("%s of %s", entry.LaneLabel(lane), entry.Label)
				actions = append(actions, menu.Action{Label: label, Run: func() { c.tab.Pick(label, c.LaneActions(entry, lane), "") }})
			}
		}
		c.tab.Pick("Arrange a lane", actions, "There are no lanes: add some with Streams > CPU Lanes")
	})
}

// streamLane is a lane that a stream may show.
type streamLane struct {
	entry *workspace.Entry
	lane  state.Lane
}

// maxNewLanes bounds the task lanes added at once, as each costs a pass over the trace.
const maxNewLanes = 64

// pickLanes shows the ticked lanes and removes the others.
func (c *Chooser) pickLanes(title string, lanes []streamLane) {
	shown := map[streamLane]bool{}
	for _, entry := range c.w.Entries {
		for _, lane := range entry.LaneList() {
			lane.Pinned = false
			shown[streamLane{entry, lane}] = true
		}
	}
	items := make([]prompt.Item, len(lanes))
	for i, one := range lanes {
		items[i] = prompt.Item{Label: one.entry.LaneLabel(one.lane), Detail: one.entry.Label, Ticked: shown[one]}
		if task := (workspace.Task{Entry: one.entry, PID: model.PID(one.lane.Number)}); one.lane.Kind == state.TaskLane && task.IsAbsent() {
			items[i].Detail, items[i].Unlikely = task.Detail(), true
		}
	}
	prompt.Pick(c.tab.Window, prompt.Picker{Title: title, Items: items, Actions: []prompt.Action{{Label: "Show these lanes", Run: func(ticked []int) {
		var added []streamLane
		for i, one := range lanes {
			_, wanted := slices.BinarySearch(ticked, i)
			switch {
			case wanted == shown[one]:
			case wanted && one.lane.Kind == state.TaskLane && len(added) == maxNewLanes:
				c.tab.Status.Say("Task lanes are added " + humanize.Comma(maxNewLanes) + " at a time")
			default:
				if one.entry.SetLane(one.lane, wanted); wanted {
					added = append(added, one)
				}
			}
		}
		if c.tab.Rebuild(); len(added) > 0 {
			c.panes.RevealLane(added[0].entry, added[0].lane)
		}
	}}}})
}

// PickTasks asks which tasks have lanes of their own.
func (c *Chooser) PickTasks() {
	var lanes []streamLane
	for _, task := range c.w.Tasks() {
		lanes = append(lanes, streamLane{task.Entry, task.Lane()})
	}
	c.pickLanes("Task lanes", lanes)
}

// PickCPUs asks which CPUs have lanes.
func (c *Chooser) PickCPUs() {
	var lanes []streamLane
	for _, entry := range c.w.Shown() {
		for _, cpu := range entry.Source.CPUs {
			lanes = append(lanes, streamLane{entry, state.Lane{Kind: state.CPULane, Number: cpu.Number}})
		}
	}
	c.pickLanes("CPU lanes", lanes)
}

// AddTask gives a task a lane, and scrolls to it.
func (c *Chooser) AddTask(task workspace.Task) {
	c.tab.Edit(func(*workspace.Workspace) { task.Entry.SetLane(task.Lane(), true) })
	c.panes.RevealLane(task.Entry, task.Lane())
}

// LaneActions offers to arrange a CPU's or a task's lane.
func (c *Chooser) LaneActions(e *workspace.Entry, lane state.Lane) []menu.Action {
	pin := "Pin this lane to the top"
	if lane.Pinned {
		pin = "Unpin this lane"
	}
	return []menu.Action{
		c.tab.Change(pin, func(*workspace.Workspace) { e.PinLane(lane, !lane.Pinned) }),
		c.tab.Change("Move this lane up", func(*workspace.Workspace) { e.MoveLane(lane, -1) }),
		c.tab.Change("Move this lane down", func(*workspace.Workspace) { e.MoveLane(lane, 1) }),
		c.tab.Change("Remove this lane", func(*workspace.Workspace) { e.SetLane(lane, false) }),
	}
}
