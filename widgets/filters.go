package widgets

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/complete"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// addFilters adds filters that the viewer made, which therefore parse.
func (v *Viewer) addFilters(filters ...state.Filter) {
	v.showFiltered()
	v.edit(func(w *workspace.Workspace) {
		for _, filter := range filters {
			if err := w.AddFilter(filter); err != nil {
				v.notice = model.Printable(err.Error())
			}
		}
	})
}

// showFiltered brings up the events in place of the findings, on which a filter has no effect.
func (v *Viewer) showFiltered() {
	if v.dock.InSight(findingspanel.Name) {
		v.dock.Show(events.Name)
	}
}

// applyTyped adds a filter from the filter box.
func (v *Viewer) applyTyped(expression string) error {
	parsed, err := model.ParseFilter(expression)
	if err != nil || expression == "" {
		return err
	}
	filter := state.Filter{Expression: expression}
	if editing := v.editing; editing != nil {
		filter.Target, filter.Stream = editing.Target, editing.Stream
	}
	if err := v.workspace.AddFilter(filter); err != nil {
		return err
	}
	if editing := v.editing; editing != nil && editing.Expression != expression {
		v.workspace.Filters = slices.DeleteFunc(slices.Clone(v.workspace.Filters), func(f state.Filter) bool { return f == *editing })
	}
	v.editing, v.notice = nil, ""
	v.options.Remember(expression)
	v.showFiltered()
	v.rebuild()
	streams, derived, awaited := v.workspace.Base().Streams(), v.workspace.Decor.Fields(), len(v.workspace.PendingJobs()) > 0
	v.tasking.Start(func(_ context.Context, show func(func())) {
		for _, s := range streams {
			if sentence := parsed.Unanswered(s.Types); sentence != "" {
				show(func() { v.say(model.Printable(sentence)) })
				return
			}
		}
		if name := describe.UnknownField(parsed, streams, derived...); name != "" && !awaited {
			show(func() { v.say(fmt.Sprintf("No event has a field %q", name)) })
		}
	})
	return nil
}

func (v *Viewer) typeFilter() { v.options.Window.Canvas().Focus(v.filterBox.Entry) }

// leaveFilterBox abandons the change of a filter, if one was under way.
func (v *Viewer) leaveFilterBox() {
	if v.editing != nil {
		v.editing = nil
		v.filterBox.Entry.SetText("")
	}
	v.Focus()
}

func (v *Viewer) clearFilters() { v.edit(func(w *workspace.Workspace) { w.Filters = nil }) }

func (v *Viewer) removeFilter(i int) {
	v.edit(func(w *workspace.Workspace) { w.Filters = slices.Delete(slices.Clone(w.Filters), i, i+1) })
}

func (v *Viewer) showFilters() {
	chips := v.foldChips()
	for i, filter := range v.workspace.Filters {
		chips = append(chips, bars.Chip{
			Label: v.workspace.FilterLabel(filter), Remove: func() { v.removeFilter(i) },
			Menu: func(at fyne.Position) { v.showMenu(v.filterActions(i), at) },
		})
	}
	resized := v.chips.Content.Visible() != (len(chips) > 0)
	if v.chips.Set(chips); resized {
		v.content.Refresh()
	}
}

func (v *Viewer) filterActions(i int) []action {
	filter := v.workspace.Filters[i]
	change := func(label string, checked bool, set func(*state.Filter)) action {
		return action{label: label, checked: checked, run: func() {
			if v.editing != nil && *v.editing == filter {
				set(v.editing)
			}
			v.edit(func(w *workspace.Workspace) { set(&w.Filters[i]) })
		}}
	}
	target := func(label string, target state.Target) action {
		return change(label, filter.Target == target, func(f *state.Filter) { f.Target = target })
	}
	actions := []action{
		{label: "Edit", run: func() {
			v.editing = new(filter)
			v.typeFilter()
			v.filterBox.Entry.SetTextAt(filter.Expression, len([]rune(filter.Expression)))
		}},
		{label: "Remove", run: func() { v.removeFilter(i) }},
		{},
		target("Apply to the graph and the list", state.Both), target("Apply to the graph only", state.Graph), target("Apply to the list only", state.List),
	}
	if len(v.workspace.Entries) == 1 {
		return actions
	}
	actions = append(actions, action{}, change("Apply to every stream", filter.Stream == nil, func(f *state.Filter) { f.Stream = nil }))
	for _, entry := range v.workspace.Shown() {
		id := entry.StreamID
		actions = append(actions, change("Apply to "+entry.Label+" only", filter.Stream != nil && *filter.Stream == id, func(f *state.Filter) { f.Stream = &id }))
	}
	return actions
}

func (v *Viewer) vocabulary() complete.Vocabulary {
	const mostTasks = 5000
	var words complete.Vocabulary
	for _, count := range v.typeCounts() {
		var derived []stream.Derived
		for _, entry := range v.workspace.Shown() {
			if derived == nil {
				derived = v.workspace.Decor.Derive(entry.Source, count.Type)
			}
		}
		words.Types = append(words.Types, withDerived(count.Type, derived))
	}
	for _, entry := range v.workspace.Shown() {
		words.Streams = append(words.Streams, entry.Name)
	}
	tasks := v.knownTasks()
	for _, task := range tasks[:min(len(tasks), mostTasks)] {
		words.Tasks = append(words.Tasks, task.entry.Source.Tasks.Name(task.pid, model.MaxTime))
	}
	words.CPUs = v.knownCPUs()
	return words
}

// typeCounts returns the event types of the shown streams, the most frequent first.
func (v *Viewer) typeCounts() (counts []stream.TypeCount) {
	positions := map[string]int{}
	for _, entry := range v.workspace.Shown() {
		for _, count := range v.workspace.Base().TypeCounts(entry.Source) {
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
