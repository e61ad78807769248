package widgets

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// knownTask is a task, and the stream that best tells when it ran.
type knownTask struct {
	entry *workspace.Entry
	pid   model.PID
}

func (t knownTask) lane() state.Lane { return state.Lane{Kind: state.TaskLane, Number: int(t.pid)} }

// isSeen reports whether a stream's tables have anything of a task.
func isSeen(e *workspace.Entry, pid model.PID) bool {
	return e.Tables != nil && slices.ContainsFunc([]tables.ID{tables.States, tables.Slices, tables.Samples}, func(in tables.ID) bool {
		return len(e.Tables.Tables[in].Of(int64(pid))) > 0
	})
}

// isAbsent reports whether a task's lane would be blank, as far as is known.
func (t knownTask) isAbsent() bool {
	return len(t.entry.Busiest()) > 0 && !t.entry.Tables.Filling && !isSeen(t.entry, t.pid)
}

func (t knownTask) detail() string {
	if t.isAbsent() {
		return "not seen to run"
	}
	return ""
}

// knownTasks returns the named tasks of the shown streams, once for each machine and clock.
// The busiest come first, and last those that the trace only names.
func (v *Viewer) knownTasks() (tasks []knownTask) {
	var absent []knownTask
	seen := map[*stream.Tasks]bool{}
	for _, entry := range v.workspace.Shown() {
		if seen[entry.Source.Tasks] {
			continue
		}
		seen[entry.Source.Tasks] = true
		home, running, first := v.workspace.TaskHome(entry), map[model.PID]model.Time{}, len(tasks)
		for _, process := range home.Busiest() {
			for _, thread := range process.Threads {
				running[thread.PID] = thread.Running + 1
			}
		}
		for _, pid := range entry.Source.Tasks.PIDs() {
			task := knownTask{home, pid}
			if running[pid] == 0 && task.isAbsent() {
				siblings := v.workspace.Siblings(home)
				if i := slices.IndexFunc(siblings, func(e *workspace.Entry) bool { return isSeen(e, pid) }); i >= 0 {
					task.entry = siblings[i]
				} else if pid != model.Idle {
					absent = append(absent, task)
					continue
				}
			}
			if pid != model.Idle {
				tasks = append(tasks, task)
			}
		}
		slices.SortStableFunc(tasks[first:], func(a, b knownTask) int { return cmp.Compare(running[b.pid], running[a.pid]) })
	}
	return append(tasks, absent...)
}

func (v *Viewer) taskItem(task knownTask) prompt.Item {
	item := prompt.Item{Label: workspace.TaskLabel(task.entry.Source, task.pid)}
	if len(v.workspace.Entries) > 1 {
		item.Detail = task.entry.Label
	}
	if task.pid != model.Idle {
		item.Detail = cmp.Or(task.detail(), item.Detail)
	}
	return item
}

func (v *Viewer) knownCPUs() (cpus []int) {
	for _, lane := range v.workspace.Merged.Whole.Lanes() {
		cpus = append(cpus, lane.CPU)
	}
	slices.Sort(cpus)
	return slices.Compact(cpus)
}

// filterMaker returns the filters that show only, or hide, some of a picker's items.
type filterMaker func(chosen []int, only bool) []state.Filter

// everywhere makes one filter of some values of a name, for all streams.
func everywhere(name string, term func(item int) workspace.Term) filterMaker {
	return func(chosen []int, only bool) []state.Filter {
		terms := make([]workspace.Term, len(chosen))
		for i, item := range chosen {
			terms[i] = term(item)
		}
		return []state.Filter{workspace.Choice(name, terms, only)}
	}
}

// taskFilters keeps to each task's own file if several are shown: on another
// machine its pid is someone else's.
func (v *Viewer) taskFilters(tasks []knownTask) filterMaker {
	unscoped := everywhere(workspace.TaskName, func(i int) workspace.Term { return workspace.TaskTerm(tasks[i].entry, tasks[i].pid) })
	return func(chosen []int, only bool) (filters []state.Filter) {
		shown := v.workspace.Shown()
		if !slices.ContainsFunc(shown, func(e *workspace.Entry) bool { return e.File != shown[0].File }) {
			return unscoped(chosen, only)
		}
		for _, entry := range shown {
			own := slices.DeleteFunc(slices.Clone(chosen), func(i int) bool { return tasks[i].pid != model.Idle && tasks[i].entry.File != entry.File })
			filter := unscoped(own, only)[0]
			filter.Stream = new(entry.StreamID)
			filters = append(filters, filter)
		}
		return filters
	}
}

func (v *Viewer) pickFilter(title string, items []prompt.Item, filters filterMaker) {
	choose := func(only bool) func([]int) {
		return func(chosen []int) { v.addFilters(filters(chosen, only)...) }
	}
	prompt.Pick(v.options.Window, prompt.Picker{
		Title: title, Items: items, Actions: []prompt.Action{{Label: "Show only these", Run: choose(true)}, {Label: "Hide these", Run: choose(false)}},
	})
}

func (v *Viewer) pickEvents() {
	counts := v.typeCounts()
	items := make([]prompt.Item, len(counts))
	for i, count := range counts {
		items[i] = prompt.Item{Label: model.Printable(count.Type.FullName()), Detail: humanize.Comma(count.Events)}
	}
	v.pickFilter("Filter by event", items, everywhere(workspace.EventName, func(i int) workspace.Term { return workspace.EventTerm(counts[i].Type) }))
}

func (v *Viewer) pickTasks() {
	tasks := v.knownTasks()
	if shown := v.workspace.Shown(); len(shown) > 0 {
		tasks = slices.Insert(tasks, 0, knownTask{shown[0], model.Idle})
	}
	items := make([]prompt.Item, len(tasks))
	for i, task := range tasks {
		items[i] = v.taskItem(task)
	}
	v.pickFilter("Filter by task", items, v.taskFilters(tasks))
}

func (v *Viewer) pickCPUs() {
	cpus := v.knownCPUs()
	items := make([]prompt.Item, len(cpus))
	for i, cpu := range cpus {
		items[i].Label = workspace.CPUTerm(cpu).Label
	}
	v.pickFilter("Filter by CPU", items, everywhere(workspace.CPUName, func(i int) workspace.Term { return workspace.CPUTerm(cpus[i]) }))
}

func (v *Viewer) pickGapTask() { v.pickTask("Find a task's longest gap", v.findLongestGap) }

func (v *Viewer) pickTask(title string, chosen func(knownTask)) {
	tasks := v.knownTasks()
	items := make([]prompt.Item, len(tasks))
	for i, task := range tasks {
		items[i] = v.taskItem(task)
	}
	prompt.Pick(v.options.Window, prompt.Picker{Title: title, Items: items, Chosen: func(i int) { chosen(tasks[i]) }})
}
