package lanes

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/sqlpanel"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// PluginActions offers to remove or hide a lane that a plugin or a panel has made.
func (c *Chooser) PluginActions(lane *painter.Lane) []menu.Action {
	if lane.Role != painter.Ordinary {
		return nil
	}
	e, made := c.w.EntryOf(lane.Made.Stream()), lane.Made.Lane
	if lane.Drawn {
		return []menu.Action{c.tab.Change("Remove this lane", func(w *workspace.Workspace) {
			tab.PanelOf[*sqlpanel.Panel](c.tab, sqlpanel.Name).Forget(made.Plugin())
			w.Drawn = slices.DeleteFunc(slices.Clone(w.Drawn), func(d workspace.Drawn) bool { return d.Name == made.Plugin() })
		})}
	}
	for _, tool := range e.Tools {
		if p := e.Tool(tool); p.Name == made.Plugin() {
			return []menu.Action{c.tab.Change("Remove this lane", func(*workspace.Workspace) { e.SwitchPlugin(p, false) })}
		}
	}
	actions := []menu.Action{c.tab.Change("Hide this lane", func(*workspace.Workspace) { e.ShowPluginLane(made.Key(), false, false) })}
	if made.Owner != (plugins.Owner{}) {
		actions = append(actions, c.tab.Change(fmt.Sprintf("Hide every %q lane", model.Printable(made.Name)), func(*workspace.Workspace) {
			e.ShowPluginLane(painter.FamilyKey(made), true, false)
		}))
	}
	return append(actions, menu.Action{Label: "Plugin lanes…", Run: c.PickOfPlugins})
}

// pluginLaneChoice is one lane that can stand alone, or a family of those that have owners.
type pluginLaneChoice struct {
	entry    *workspace.Entry
	key      string
	isFamily bool
}

func (c *Chooser) pluginLaneChoices() (choices []pluginLaneChoice, items []prompt.Item) {
	inSight := map[*engine.Lane]bool{}
	for _, group := range c.w.Merged.Groups {
		for _, lane := range group.Lanes {
			inSight[lane.Made.Lane] = true
		}
	}
	for _, e := range c.w.Shown() {
		listed := map[string]bool{}
		add := func(key string, isFamily bool, label string, ticked bool) {
			choices, items = append(choices, pluginLaneChoice{e, key, isFamily}), append(items, prompt.Item{Label: label, Detail: e.Label, Ticked: ticked})
		}
		for _, r := range e.Working() {
			for _, lane := range r.Lanes {
				if lane.Owner != (plugins.Owner{}) && !listed[lane.Name] {
					family, owner := painter.FamilyKey(lane), "task"
					if _, ofCPU := lane.Owner.CPU(); ofCPU {
						owner = "CPU"
					}
					add(family, true, fmt.Sprintf("%s, for each %s", model.Printable(lane.Name), owner), !slices.Contains(e.HiddenLanes, family))
					listed[lane.Name] = true
				}
				if painter.StandsAlone(lane) || len(e.HiddenLanes) > 0 && slices.Contains(e.HiddenLanes, lane.Key()) {
					add(lane.Key(), false, lane.Title(), inSight[lane])
				}
			}
			clear(listed)
		}
	}
	return choices, items
}

// PickOfPlugins asks which of the plugins' lanes show.
func (c *Chooser) PickOfPlugins() {
	choices, items := c.pluginLaneChoices()
	if len(items) == 0 {
		c.tab.Status.Say("No plugin has made a lane. To plot an event's field, select it and press P")
		return
	}
	prompt.Pick(c.tab.Window, prompt.Picker{Title: "Plugin lanes", Items: items, Actions: []prompt.Action{{Label: "Show these lanes", Run: func(ticked []int) {
		c.tab.Edit(func(*workspace.Workspace) {
			for i, one := range choices {
				if _, shown := slices.BinarySearch(ticked, i); shown != items[i].Ticked {
					one.entry.ShowPluginLane(one.key, one.isFamily, shown)
				}
			}
		})
	}}}})
}
