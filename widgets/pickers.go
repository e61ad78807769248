package widgets

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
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

// knownTasks returns the named tasks of the shown streams, once for each machine and clock.
func (v *Viewer) knownTasks() (tasks []knownTask) {
	seen := map[*stream.Tasks]bool{}
	for _, entry := range v.workspace.Shown() {
		if seen[entry.Source.Tasks] {
			continue
		}
		seen[entry.Source.Tasks] = true
		home := v.workspace.TaskHome(entry)
		for _, pid := range entry.Source.Tasks.PIDs() {
			if pid != model.Idle {
				tasks = append(tasks, knownTask{home, pid})
			}
		}
	}
	return tasks
}

func (v *Viewer) taskItem(task knownTask) prompt.Item {
	item := prompt.Item{Label: workspace.TaskLabel(task.entry.Source, task.pid)}
	if len(v.workspace.Entries) > 1 {
		item.Detail = task.entry.Label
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

func (v *Viewer) pickGapTask() {
	tasks := v.knownTasks()
	items := make([]prompt.Item, len(tasks))
	for i, task := range tasks {
		items[i] = v.taskItem(task)
	}
	prompt.Pick(v.options.Window, prompt.Picker{Title: "Find a task's longest gap", Items: items, Chosen: func(i int) { v.findLongestGap(tasks[i]) }})
}
