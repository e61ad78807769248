// Package filters is the filter box, the filters' chips, and the other ways to make a filter.
package filters

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Filters edits those of a workspace.
type Filters struct {
	Box   *bars.FilterBox
	Chips *bars.Chips

	tab     *tab.Tab
	w       *workspace.Workspace
	actions Actions
	// editing is the filter that the box will replace, if any.
	editing  *state.Filter
	checking *worker.Worker
}

// Actions is what the box asks of its owner.
type Actions struct {
	// History returns the filters typed before, the latest first, and Remember adds one.
	History  func() []string
	Remember func(filter string)
	// Leave gives the keyboard back.
	Leave func()
}

// New returns a tab's.
func New(t *tab.Tab, actions Actions) *Filters {
	x := &Filters{tab: t, w: t.Workspace, actions: actions, checking: t.Workers.Worker()}
	x.Box = bars.NewFilterBox(bars.FilterActions{Vocabulary: x.vocabulary, History: actions.History, Apply: x.applyTyped, Leave: x.leaveBox})
	x.Chips = bars.NewChips(x.clear)
	return x
}

// Commands adds the Filter menu's.
func (x *Filters) Commands(l *menu.Commands) {
	l.Add("Type a Filter", "Ctrl+L /", x.typeFilter)
	l.Add("By Event…", "Ctrl+E", x.PickEvents)
	l.Add("By Task…", "Ctrl+K", x.PickTasks)
	l.Add("By CPU…", "Ctrl+U", x.PickCPUs)
	l.Divide()
	for i, verb := range []string{"Show Only", "Hide"} {
		keys := [...]string{"O", "H"}[i]
		l.Add(verb+" the Selected Event's Type", keys, x.tab.WithSelection(func(row stream.Row) {
			x.ChoiceActions(workspace.EventName, workspace.EventTerm(row.Type), x.w.EntryOf(row.Stream))[i].Run()
		}))
		l.Add(verb+" the Selected Event's Task", "Shift+"+keys, x.tab.WithSelection(func(row stream.Row) {
			entry := x.w.EntryOf(row.Stream)
			x.ChoiceActions(workspace.TaskName, workspace.TaskTerm(entry, row.PID), entry)[i].Run()
		}))
	}
	l.Divide()
	l.Add("Change a Filter…", "", func() {
		var actions []menu.Action
		for i, filter := range x.w.Filters {
			label := x.w.FilterLabel(filter)
			actions = append(actions, menu.Action{Label: label, Run: func() { x.tab.Pick(label, x.filterActions(i), "") }})
		}
		x.tab.Pick("Change a filter", actions, "There are no filters: type one after Ctrl+L")
	})
	l.Add("Remove the Last Filter", "BackSpace", func() {
		if count := len(x.w.Filters); count > 0 {
			x.remove(count - 1)
		}
	})
	l.Add("Clear All Filters", "Shift+BackSpace", x.clear)
}

// add adds filters that the viewer made, which therefore parse.
func (x *Filters) add(filters ...state.Filter) {
	x.showFiltered()
	x.tab.Edit(func(w *workspace.Workspace) {
		for _, filter := range filters {
			if err := w.AddFilter(filter); err != nil {
				x.tab.Status.Say(err.Error())
			}
		}
	})
}

// showFiltered brings up the events in place of the findings, on which a filter has no effect.
func (x *Filters) showFiltered() {
	if x.tab.Dock.InSight(findingspanel.Name) {
		x.tab.Dock.Show(events.Name)
	}
}

// applyTyped adds a filter from the filter box.
func (x *Filters) applyTyped(expression string) error {
	parsed, err := model.ParseFilter(expression)
	if err != nil || expression == "" {
		return err
	}
	filter := state.Filter{Expression: expression}
	if editing := x.editing; editing != nil {
		filter.Target, filter.Stream = editing.Target, editing.Stream
	}
	if err := x.w.AddFilter(filter); err != nil {
		return err
	}
	if editing := x.editing; editing != nil && editing.Expression != expression {
		x.w.Filters = slices.DeleteFunc(slices.Clone(x.w.Filters), func(f state.Filter) bool { return f == *editing })
	}
	x.editing = nil
	x.tab.Status.Say("")
	x.actions.Remember(expression)
	x.showFiltered()
	x.tab.Rebuild()
	streams, derived, awaited := x.w.Base().Streams(), x.w.Decor.Fields(), len(x.w.PendingJobs()) > 0
	x.checking.Start(func(_ context.Context, show func(func())) {
		for _, s := range streams {
			if sentence := parsed.Unanswered(s.Types); sentence != "" {
				show(func() { x.tab.Status.Say(sentence) })
				return
			}
		}
		if name := describe.UnknownField(parsed, streams, derived...); name != "" && !awaited {
			show(func() { x.tab.Status.Say(fmt.Sprintf("No event has a field %q", name)) })
		}
	})
	return nil
}

func (x *Filters) typeFilter() { x.tab.Window.Canvas().Focus(x.Box.Entry) }

// leaveBox abandons the change of a filter, if one was under way.
func (x *Filters) leaveBox() {
	if x.editing != nil {
		x.editing = nil
		x.Box.Entry.SetText("")
	}
	x.actions.Leave()
}

func (x *Filters) clear() { x.tab.Edit(func(w *workspace.Workspace) { w.Filters = nil }) }

func (x *Filters) remove(i int) {
	x.tab.Edit(func(w *workspace.Workspace) { w.Filters = slices.Delete(slices.Clone(w.Filters), i, i+1) })
}
