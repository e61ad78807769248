package filters

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// ShowChips gives each filter its chip.
func (x *Filters) ShowChips() {
	chips := x.foldChips()
	for i, filter := range x.w.Filters {
		chips = append(chips, bars.Chip{
			Label: x.w.FilterLabel(filter), Remove: func() { x.remove(i) },
			Menu: func(at fyne.Position) { x.tab.ShowMenu(x.filterActions(i), at) },
		})
	}
	resized := x.Chips.Content.Visible() != (len(chips) > 0)
	if x.Chips.Set(chips); resized {
		x.tab.Content.Refresh()
	}
}

func (x *Filters) filterActions(i int) []menu.Action {
	filter := x.w.Filters[i]
	change := func(label string, checked bool, set func(*state.Filter)) menu.Action {
		return menu.Action{Label: label, Checked: checked, Run: func() {
			if x.editing != nil && *x.editing == filter {
				set(x.editing)
			}
			x.tab.Edit(func(w *workspace.Workspace) { set(&w.Filters[i]) })
		}}
	}
	target := func(label string, target state.Target) menu.Action {
		return change(label, filter.Target == target, func(f *state.Filter) { f.Target = target })
	}
	actions := []menu.Action{
		{Label: "Edit", Run: func() {
			x.editing = new(filter)
			x.typeFilter()
			x.Box.Entry.SetTextAt(filter.Expression, len([]rune(filter.Expression)))
		}},
		{Label: "Remove", Run: func() { x.remove(i) }},
		{},
		target("Apply to the graph and the list", state.Both), target("Apply to the graph only", state.Graph), target("Apply to the list only", state.List),
	}
	if len(x.w.Entries) == 1 {
		return actions
	}
	actions = append(actions, menu.Action{}, change("Apply to every stream", filter.Stream == nil, func(f *state.Filter) { f.Stream = nil }))
	for _, entry := range x.w.Shown() {
		id := entry.StreamID
		actions = append(actions, change("Apply to "+entry.Label+" only", filter.Stream != nil && *filter.Stream == id, func(f *state.Filter) { f.Stream = &id }))
	}
	return actions
}

// foldChips tells of the events that plugins leave out of the list.
func (x *Filters) foldChips() (chips []bars.Chip) {
	var folding []*plugins.Plugin
	for _, e := range x.w.Shown() {
		for _, r := range e.Working() {
			if len(r.Folded) > 0 && !slices.Contains(folding, r.Plugin) {
				folding = append(folding, r.Plugin)
			}
		}
	}
	for _, p := range folding {
		unfold := x.tab.Change("Show them as rows", func(w *workspace.Workspace) {
			for _, e := range w.Shown() {
				if r := e.ResultOf(p); r != nil && len(r.Folded) > 0 {
					e.SwitchPlugin(p, false)
				}
			}
		})
		chips = append(chips, bars.Chip{
			Label: fmt.Sprintf("%s folded into their events", model.Printable(p.Name)), Remove: unfold.Run, Standing: true,
			Menu: func(at fyne.Position) { x.tab.ShowMenu([]menu.Action{unfold}, at) },
		})
	}
	return chips
}
