package workspace

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// Task is a task, and the stream that best tells when it ran.
type Task struct {
	Entry *Entry
	PID   model.PID
}

// Lane returns the task's own.
func (t Task) Lane() state.Lane { return state.Lane{Kind: state.TaskLane, Number: int(t.PID)} }

// isSeen reports whether a stream's tables have anything of a task.
func isSeen(e *Entry, pid model.PID) bool {
	return e.Tables != nil && slices.ContainsFunc([]tables.ID{tables.States, tables.Slices, tables.Samples}, func(in tables.ID) bool {
		return len(e.Tables.Tables[in].Of(int64(pid))) > 0
	})
}

// IsAbsent reports whether a task's lane would be blank, as far as is known.
func (t Task) IsAbsent() bool {
	return len(t.Entry.Busiest()) > 0 && !t.Entry.Tables.Filling && !isSeen(t.Entry, t.PID)
}

// Detail returns what a list of tasks says beside its name, or "".
func (t Task) Detail() string {
	if t.IsAbsent() {
		return "not seen to run"
	}
	return ""
}

// Tasks returns the named tasks of the shown streams, once for each machine and clock.
// The busiest come first, and last those that the trace only names.
func (w *Workspace) Tasks() (tasks []Task) {
	var absent []Task
	seen := map[*stream.Tasks]bool{}
	for _, entry := range w.Shown() {
		if seen[entry.Source.Tasks] {
			continue
		}
		seen[entry.Source.Tasks] = true
		home, running, first := w.TaskHome(entry), map[model.PID]model.Time{}, len(tasks)
		for _, process := range home.Busiest() {
			for _, thread := range process.Threads {
				running[thread.PID] = thread.Running + 1
			}
		}
		for _, pid := range entry.Source.Tasks.PIDs() {
			task := Task{Entry: home, PID: pid}
			if running[pid] == 0 && task.IsAbsent() {
				siblings := w.Siblings(home)
				if i := slices.IndexFunc(siblings, func(e *Entry) bool { return isSeen(e, pid) }); i >= 0 {
					task.Entry = siblings[i]
				} else if pid != model.Idle {
					absent = append(absent, task)
					continue
				}
			}
			if pid != model.Idle {
				tasks = append(tasks, task)
			}
		}
		slices.SortStableFunc(tasks[first:], func(a, b Task) int { return cmp.Compare(running[b.PID], running[a.PID]) })
	}
	return append(tasks, absent...)
}

// CPUs returns the numbers of the shown streams' CPUs, in order.
func (w *Workspace) CPUs() (cpus []int) {
	for _, lane := range w.Merged.Whole.Lanes() {
		cpus = append(cpus, lane.CPU)
	}
	slices.Sort(cpus)
	return slices.Compact(cpus)
}

// TypeCounts returns the event types of the shown streams, the most frequent first.
func (w *Workspace) TypeCounts() (counts []stream.TypeCount) {
	positions := map[string]int{}
	for _, entry := range w.Shown() {
		for _, count := range w.Base().TypeCounts(entry.Source) {
			if at, known := positions[count.Type.FullName()]; known {
				counts[at].Events += count.Events
			} else {
				positions[count.Type.FullName()], counts = len(counts), append(counts, count)
			}
		}
	}
	slices.SortStableFunc(counts, func(a, b stream.TypeCount) int { return cmp.Compare(b.Events, a.Events) })
	return counts
}
