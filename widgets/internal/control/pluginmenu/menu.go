// Package pluginmenu offers the plugins' commands, their switches, and the tools that need no code.
package pluginmenu

import (
	"context"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/analysing"
	"github.com/tracefin/tracefin/widgets/internal/control/lanes"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// Menu makes those offers.
type Menu struct {
	tab      *tab.Tab
	w        *workspace.Workspace
	panes    *panes.Set
	lanes    *lanes.Chooser
	analyser *analysing.Analyser
}

// New returns a tab's.
func New(t *tab.Tab, all *panes.Set, chooser *lanes.Chooser, a *analysing.Analyser) *Menu {
	return &Menu{tab: t, w: t.Workspace, panes: all, lanes: chooser, analyser: a}
}

func (m *Menu) reports() *analyses.Panel { return tab.PanelOf[*analyses.Panel](m.tab, analyses.Name) }

// Commands adds those of the Analyse menu that are about plugins.
func (m *Menu) Commands(l *menu.Commands) {
	l.Add("Why Was the Worst Wake-up Late?", "Shift+Y", m.reports().ExplainWorst)
	l.Add("Show a Table…", "", func() { m.analyser.OnceAnalysed(m.reports().Pick) })
	l.Divide()
	var names []string
	for _, r := range m.w.Results() {
		for _, command := range r.Commands {
			if name := model.Printable(command.Name); r.Err() == nil && !slices.Contains(names, name) && !isReplaced(r, command) {
				names = append(names, name)
				l.Add(name, "", m.tab.WithSelection(func(row stream.Row) { m.runOnRow(name, row) }))
			}
		}
	}
	l.Add("Plot, Count or Measure the Selected Event…", "P", m.tab.WithSelection(func(row stream.Row) { m.tab.Pick(model.Printable(row.Type.Name), m.toolActions(row), "") }))
	l.Divide()
	l.Add("Plugins…", "", m.pickPlugins)
	l.Add("Plugin Lanes…", "", m.lanes.PickOfPlugins)
}

// PointActions offers what plugins and tools can do at a point. row is nil between events.
func (m *Menu) PointActions(e *workspace.Entry, at plugins.Point, row *stream.Row) []menu.Action {
	actions := m.commandActions(e, at, row)
	if row != nil && !row.IsLoss() {
		actions = append(actions, menu.Action{Label: "Plot, count or measure", More: m.toolActions(*row)})
	}
	return actions
}

// isReplaced picks the commands of the plugin sched that the window has in a more exact form.
func isReplaced(r *engine.Result, command engine.Command) bool {
	return r.Plugin.Name == "sched" && (command.Name == sched.WhyLateCommand || command.Name == sched.WakerCommand)
}

func (m *Menu) runOnRow(name string, row stream.Row) {
	actions := m.commandActions(m.w.EntryOf(row.Stream), plugins.Point{Time: row.Time, CPU: row.CPU, PID: row.PID}, &row)
	if i := slices.IndexFunc(actions, func(a menu.Action) bool { return a.Label == name }); i >= 0 {
		actions[i].Run()
	} else {
		m.tab.Status.Say("The selected event's stream does not have that command")
	}
}

// commandActions offers the plugins' commands at a point, in the times shown, of a
// stream: its own, and then those that only its siblings have. row may be nil.
func (m *Menu) commandActions(at *workspace.Entry, point plugins.Point, row *stream.Row) (actions []menu.Action) {
	for _, e := range slices.Concat([]*workspace.Entry{at}, m.w.Siblings(at)) {
		target := plugins.Target{Point: point}
		if target.Time = point.Time.Add(-e.Offset); row != nil {
			target.Event = new(row.Recorded())
		}
		for _, r := range e.Working() {
			for _, command := range r.Commands {
				label := model.Printable(command.Name)
				if !isReplaced(r, command) && !slices.ContainsFunc(actions, func(a menu.Action) bool { return a.Label == label }) {
					actions = append(actions, menu.Action{Label: label, Run: func() {
						m.reports().Ask(e, func(ctx context.Context) (plugins.Answer, error) { return command.Run(ctx, target) })
					}})
				}
			}
		}
	}
	return actions
}

// pickPlugins is the manager: it switches each plugin for each stream.
func (m *Menu) pickPlugins() {
	type setting struct {
		entry  *workspace.Entry
		plugin *plugins.Plugin
	}
	var (
		settings []setting
		items    []prompt.Item
	)
	shown := m.w.Shown()
	for _, e := range shown {
		for _, p := range m.w.PluginsOf(e) {
			item := prompt.Item{Label: model.Printable(strings.TrimSuffix(p.Name+"  ·  "+p.About, "  ·  ")), Ticked: e.IsOn(p)}
			if len(shown) > 1 {
				item.Label = e.Label + ":  " + item.Label
			}
			if r := e.ResultOf(p); r != nil && r.Err() != nil {
				item.Detail, item.Ticked = "failed", false
			} else if r != nil && r.Idle() {
				item.Detail = "no such events"
			}
			settings, items = append(settings, setting{e, p}), append(items, item)
		}
	}
	prompt.Pick(m.tab.Window, prompt.Picker{Title: "Plugins", Items: items, Actions: []prompt.Action{{Label: "Use these", Run: func(ticked []int) {
		m.tab.Edit(func(*workspace.Workspace) {
			for i, one := range settings {
				if _, on := slices.BinarySearch(ticked, i); on != items[i].Ticked {
					one.entry.SwitchPlugin(one.plugin, on)
				}
			}
		})
	}}}})
}
