package widgets

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/internal/state"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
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
