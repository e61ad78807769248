package lanes

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Choice is a choice of lanes by number and name, as on a command line.
type Choice struct {
	CPUs []int
	PIDs []model.PID
	// Tasks holds names, each standing for every task that bears it.
	Tasks []string
}

// Show shows only the chosen CPUs' lanes, if any are chosen. It adds the
// tasks' once the trace has loaded; with no CPUs chosen, they take the place of
// their stream's CPU lanes.
func (c *Chooser) Show(lanes Choice) {
	known := c.w.CPUs()
	if len(lanes.CPUs) > 0 && !slices.ContainsFunc(lanes.CPUs, func(cpu int) bool { return slices.Contains(known, cpu) }) {
		lanes.CPUs = nil
		c.tab.Status.Say("The trace has none of the CPUs asked for")
	}
	for _, entry := range c.w.Entries {
		if len(lanes.CPUs) > 0 {
			entry.Lanes = slices.DeleteFunc(entry.LaneList(), func(lane state.Lane) bool {
				return lane.Kind == state.CPULane && !slices.Contains(lanes.CPUs, lane.Number)
			})
		}
	}
	if len(lanes.PIDs)+len(lanes.Tasks) > 0 {
		c.wanted = &lanes
	}
	c.tab.Rebuild()
}

// AddWanted gives the tasks of [Chooser.Show] their lanes, once the whole index has their names.
func (c *Chooser) AddWanted() {
	wanted := c.wanted
	if wanted == nil || !c.w.Loaded {
		return
	}
	c.wanted = nil
	tasks := slices.DeleteFunc(c.w.Tasks(), func(task workspace.Task) bool {
		return !slices.Contains(wanted.PIDs, task.PID) && !slices.Contains(wanted.Tasks, task.Entry.Source.Tasks.Name(task.PID, model.MaxTime))
	})
	if len(tasks) == 0 {
		c.tab.Status.Say("The trace has none of the tasks asked for")
	} else if len(tasks) > maxNewLanes {
		c.tab.Status.Say(fmt.Sprintf("Only the first %d of the %d tasks asked for have lanes", maxNewLanes, len(tasks)))
	}
	emptied := map[*workspace.Entry]bool{}
	for _, task := range tasks[:min(len(tasks), maxNewLanes)] {
		if len(wanted.CPUs) == 0 && !emptied[task.Entry] {
			task.Entry.Lanes, emptied[task.Entry] = []state.Lane{}, true
		}
		task.Entry.SetLane(task.Lane(), true)
	}
}
