package widgets

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// Lanes is a choice of lanes by number and name, as on a command line.
type Lanes struct {
	CPUs []int
	PIDs []model.PID
	// Tasks holds names, each standing for every task that bears it.
	Tasks []string
}

// ShowLanes shows only the chosen CPUs' lanes, if any are chosen. It adds the
// tasks' once the trace has loaded; with no CPUs chosen, they take the place of
// their stream's CPU lanes.
func (v *Viewer) ShowLanes(lanes Lanes) {
	known := v.knownCPUs()
	if len(lanes.CPUs) > 0 && !slices.ContainsFunc(lanes.CPUs, func(cpu int) bool { return slices.Contains(known, cpu) }) {
		lanes.CPUs, v.notice = nil, "The trace has none of the CPUs asked for"
	}
	for _, entry := range v.workspace.Entries {
		if len(lanes.CPUs) > 0 {
			entry.Lanes = slices.DeleteFunc(entry.LaneList(), func(lane state.Lane) bool {
				return lane.Kind == state.CPULane && !slices.Contains(lanes.CPUs, lane.Number)
			})
		}
	}
	if len(lanes.PIDs)+len(lanes.Tasks) > 0 {
		v.wantedLanes = &lanes
	}
	v.rebuild()
}

// addWantedLanes needs the whole index, which has the tasks' names.
func (v *Viewer) addWantedLanes() {
	wanted := v.wantedLanes
	if wanted == nil || !v.named {
		return
	}
	v.wantedLanes = nil
	tasks := slices.DeleteFunc(v.knownTasks(), func(task knownTask) bool {
		return !slices.Contains(wanted.PIDs, task.pid) && !slices.Contains(wanted.Tasks, task.entry.Source.Tasks.Name(task.pid, model.MaxTime))
	})
	if len(tasks) == 0 {
		v.notice = "The trace has none of the tasks asked for"
	} else if len(tasks) > maxNewLanes {
		v.notice = fmt.Sprintf("Only the first %d of the %d tasks asked for have lanes", maxNewLanes, len(tasks))
	}
	emptied := map[*workspace.Entry]bool{}
	for _, task := range tasks[:min(len(tasks), maxNewLanes)] {
		if len(wanted.CPUs) == 0 && !emptied[task.entry] {
			task.entry.Lanes, emptied[task.entry] = []state.Lane{}, true
		}
		task.entry.SetLane(task.lane(), true)
	}
}

// streamLane is a lane that a stream may show.
type streamLane struct {
	entry *workspace.Entry
	lane  state.Lane
}

// maxNewLanes bounds the task lanes added at once, as each costs a pass over the trace.
const maxNewLanes = 64

// pickLanes shows the ticked lanes and removes the others.
func (v *Viewer) pickLanes(title string, lanes []streamLane) {
	shown := map[streamLane]bool{}
	for _, entry := range v.workspace.Entries {
		for _, lane := range entry.LaneList() {
			lane.Pinned = false
			shown[streamLane{entry, lane}] = true
		}
	}
	items := make([]prompt.Item, len(lanes))
	for i, one := range lanes {
		items[i] = prompt.Item{Label: one.entry.LaneLabel(one.lane), Detail: one.entry.Label, Ticked: shown[one]}
		if task := (knownTask{one.entry, model.PID(one.lane.Number)}); one.lane.Kind == state.TaskLane && task.isAbsent() {
			items[i].Detail, items[i].Unlikely = task.detail(), true
		}
	}
	prompt.Pick(v.options.Window, prompt.Picker{Title: title, Items: items, Actions: []prompt.Action{{Label: "Show these lanes", Run: func(ticked []int) {
		var added []streamLane
		for i, one := range lanes {
			_, wanted := slices.BinarySearch(ticked, i)
			switch {
			case wanted == shown[one]:
			case wanted && one.lane.Kind == state.TaskLane && len(added) == maxNewLanes:
				v.notice = "Task lanes are added " + humanize.Comma(maxNewLanes) + " at a time"
			default:
				if one.entry.SetLane(one.lane, wanted); wanted {
					added = append(added, one)
				}
			}
		}
		if v.rebuild(); len(added) > 0 {
			v.revealLane(added[0])
		}
	}}}})
}

func (v *Viewer) revealLane(wanted streamLane) {
	v.revealBand(func(band painter.Band) bool {
		return band.Lane != nil && band.Group.Stream == wanted.entry.Source && band.Lane.Kind == wanted.lane.Kind && band.Lane.Number == wanted.lane.Number
	})
}

func (v *Viewer) revealBand(wanted func(painter.Band) bool) {
	for _, p := range v.panes {
		p.timeline.Reveal(wanted)
	}
	v.repaintTimelines()
}

func (v *Viewer) pickTaskLanes() {
	var lanes []streamLane
	for _, task := range v.knownTasks() {
		lanes = append(lanes, streamLane{task.entry, task.lane()})
	}
	v.pickLanes("Task lanes", lanes)
}

func (v *Viewer) pickCPULanes() {
	var lanes []streamLane
	for _, entry := range v.workspace.Shown() {
		for _, cpu := range entry.Source.CPUs {
			lanes = append(lanes, streamLane{entry, state.Lane{Kind: state.CPULane, Number: cpu.Number}})
		}
	}
	v.pickLanes("CPU lanes", lanes)
}

func (v *Viewer) addTaskLane(task knownTask) {
	v.edit(func(*workspace.Workspace) { task.entry.SetLane(task.lane(), true) })
	v.revealLane(streamLane{task.entry, task.lane()})
}

func (v *Viewer) laneActions(e *workspace.Entry, lane state.Lane) []action {
	pin := "Pin this lane to the top"
	if lane.Pinned {
		pin = "Unpin this lane"
	}
	return []action{
		v.change(pin, func(*workspace.Workspace) { e.PinLane(lane, !lane.Pinned) }),
		v.change("Move this lane up", func(*workspace.Workspace) { e.MoveLane(lane, -1) }),
		v.change("Move this lane down", func(*workspace.Workspace) { e.MoveLane(lane, 1) }),
		v.change("Remove this lane", func(*workspace.Workspace) { e.SetLane(lane, false) }),
	}
}
