package filters

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// ChoiceActions offers to show only, or to hide, one value of a name. Tasks and
// CPUs belong to one machine, so with several files the filter keeps to its stream.
func (x *Filters) ChoiceActions(name string, term workspace.Term, e *workspace.Entry) []menu.Action {
	choose := func(only bool) func() {
		return func() {
			filter := workspace.Choice(name, []workspace.Term{term}, only)
			otherFile := func(other *workspace.Entry) bool { return other.File != e.File }
			if name != workspace.EventName && slices.ContainsFunc(x.w.Shown(), otherFile) {
				filter.Stream = new(e.StreamID)
			}
			x.add(filter)
		}
	}
	return []menu.Action{{Label: "Show only " + term.Label, Run: choose(true)}, {Label: "Hide " + term.Label, Run: choose(false)}}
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
func (x *Filters) taskFilters(tasks []workspace.Task) filterMaker {
	unscoped := everywhere(workspace.TaskName, func(i int) workspace.Term { return workspace.TaskTerm(tasks[i].Entry, tasks[i].PID) })
	return func(chosen []int, only bool) (filters []state.Filter) {
		shown := x.w.Shown()
		if !slices.ContainsFunc(shown, func(e *workspace.Entry) bool { return e.File != shown[0].File }) {
			return unscoped(chosen, only)
		}
		for _, entry := range shown {
			own := slices.DeleteFunc(slices.Clone(chosen), func(i int) bool { return tasks[i].PID != model.Idle && tasks[i].Entry.File != entry.File })
			filter := unscoped(own, only)[0]
			filter.Stream = new(entry.StreamID)
			filters = append(filters, filter)
		}
		return filters
	}
}

func (x *Filters) pickFilter(title string, items []prompt.Item, filters filterMaker) {
	choose := func(only bool) func([]int) {
		return func(chosen []int) { x.add(filters(chosen, only)...) }
	}
	prompt.Pick(x.tab.Window, prompt.Picker{
		Title: title, Items: items, Actions: []prompt.Action{{Label: "Show only these", Run: choose(true)}, {Label: "Hide these", Run: choose(false)}},
	})
}

// PickEvents asks which types of event to show or hide.
func (x *Filters) PickEvents() {
	counts := x.w.TypeCounts()
	items := make([]prompt.Item, len(counts))
	for i, count := range counts {
		items[i] = prompt.Item{Label: model.Printable(count.Type.FullName()), Detail: humanize.Comma(count.Events)}
	}
	x.pickFilter("Filter by event", items, everywhere(workspace.EventName, func(i int) workspace.Term { return workspace.EventTerm(counts[i].Type) }))
}

// PickTasks asks whose events to show or hide.
func (x *Filters) PickTasks() {
	tasks := x.w.Tasks()
	if shown := x.w.Shown(); len(shown) > 0 {
		tasks = slices.Insert(tasks, 0, workspace.Task{Entry: shown[0], PID: model.Idle})
	}
	items := make([]prompt.Item, len(tasks))
	for i, task := range tasks {
		items[i] = x.tab.TaskItem(task)
	}
	x.pickFilter("Filter by task", items, x.taskFilters(tasks))
}

// PickCPUs asks which CPUs' events to show or hide.
func (x *Filters) PickCPUs() {
	cpus := x.w.CPUs()
	items := make([]prompt.Item, len(cpus))
	for i, cpu := range cpus {
		items[i].Label = workspace.CPUTerm(cpu).Label
	}
	x.pickFilter("Filter by CPU", items, everywhere(workspace.CPUName, func(i int) workspace.Term { return workspace.CPUTerm(cpus[i]) }))
}
