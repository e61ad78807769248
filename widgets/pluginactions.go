package widgets

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

func (v *Viewer) analyseCommands(l *commandList) {
	l.add("Why?", "Y", func() { v.askWhy(v.selectedSubject()) })
	l.add("Go to the Waker", "J", func() { v.goToWaker(v.selectedSubject()) })
	l.add("Explain a Task between the Markers…", "", v.pickTaskToExplain)
	l.add("Explain the Slowest Slice of…", "Shift+L", func() { v.onceAnalysed(v.pickSlowest) })
	l.add("Why Was the Worst Wake-up Late?", "Shift+Y", v.analyses().ExplainWorst)
	l.add("Show a Table…", "", func() { v.onceAnalysed(v.analyses().Pick) })
	l.divided = true
	var names []string
	for _, r := range v.workspace.Results() {
		for _, command := range r.Commands {
			if name := model.Printable(command.Name); r.Err() == nil && !slices.Contains(names, name) && !isReplaced(r, command) {
				names = append(names, name)
				l.add(name, "", v.withSelection(func(row stream.Row) { v.runOnRow(name, row) }))
			}
		}
	}
	l.add("Plot, Count or Measure the Selected Event…", "P", v.withSelection(func(row stream.Row) { v.pickAction(model.Printable(row.Type.Name), v.toolActions(row), "") }))
	l.divided = true
	l.add("Plugins…", "", v.pickPlugins)
	l.add("Plugin Lanes…", "", v.pickPluginLanes)
}

// isReplaced picks the commands of the plugin sched that the window has in a more exact form.
func isReplaced(r *engine.Result, command engine.Command) bool {
	return r.Plugin.Name == "sched" && (command.Name == sched.WhyLateCommand || command.Name == sched.WakerCommand)
}

func (v *Viewer) runOnRow(name string, row stream.Row) {
	actions := v.commandActions(v.workspace.EntryOf(row.Stream), plugins.Point{Time: row.Time, CPU: row.CPU, PID: row.PID}, &row)
	if i := slices.IndexFunc(actions, func(a action) bool { return a.label == name }); i >= 0 {
		actions[i].run()
	} else {
		v.say("The selected event's stream does not have that command")
	}
}

// commandActions offers the plugins' commands at a point, in the times shown, of a
// stream: its own, and then those that only its siblings have. row may be nil.
func (v *Viewer) commandActions(at *workspace.Entry, point plugins.Point, row *stream.Row) (actions []action) {
	for _, e := range slices.Concat([]*workspace.Entry{at}, v.workspace.Siblings(at)) {
		target := plugins.Target{Point: point}
		if target.Time = point.Time.Add(-e.Offset); row != nil {
			target.Event = new(row.Recorded())
		}
		for _, r := range e.Working() {
			for _, command := range r.Commands {
				label := model.Printable(command.Name)
				if !isReplaced(r, command) && !slices.ContainsFunc(actions, func(a action) bool { return a.label == label }) {
					actions = append(actions, action{label: label, run: func() {
						v.analyses().Ask(e, func(ctx context.Context) (plugins.Answer, error) { return command.Run(ctx, target) })
					}})
				}
			}
		}
	}
	return actions
}

func (v *Viewer) pluginLaneActions(lane *painter.Lane) []action {
	if lane.Role != painter.Ordinary {
		return nil
	}
	e, made := v.workspace.EntryOf(lane.Made.Stream()), lane.Made.Lane
	if lane.Drawn {
		return []action{v.change("Remove this lane", func(w *workspace.Workspace) {
			v.forgetQuery(made.Plugin())
			w.Drawn = slices.DeleteFunc(slices.Clone(w.Drawn), func(d workspace.Drawn) bool { return d.Name == made.Plugin() })
		})}
	}
	for _, tool := range e.Tools {
		if p := e.Tool(tool); p.Name == made.Plugin() {
			return []action{v.change("Remove this lane", func(*workspace.Workspace) { e.SwitchPlugin(p, false) })}
		}
	}
	actions := []action{v.change("Hide this lane", func(*workspace.Workspace) { e.ShowPluginLane(made.Key(), false, false) })}
	if made.Owner != (plugins.Owner{}) {
		actions = append(actions, v.change(fmt.Sprintf("Hide every %q lane", model.Printable(made.Name)), func(*workspace.Workspace) {
			e.ShowPluginLane(painter.FamilyKey(made), true, false)
		}))
	}
	return append(actions, action{label: "Plugin lanes…", run: v.pickPluginLanes})
}

// pluginLaneChoice is one lane that can stand alone, or a family of those that have owners.
type pluginLaneChoice struct {
	entry    *workspace.Entry
	key      string
	isFamily bool
}

func (v *Viewer) pluginLaneChoices() (choices []pluginLaneChoice, items []prompt.Item) {
	inSight := map[*engine.Lane]bool{}
	for _, group := range v.workspace.Merged.Groups {
		for _, lane := range group.Lanes {
			inSight[lane.Made.Lane] = true
		}
	}
	for _, e := range v.workspace.Shown() {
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

func (v *Viewer) pickPluginLanes() {
	choices, items := v.pluginLaneChoices()
	if len(items) == 0 {
		v.say("No plugin has made a lane. To plot an event's field, select it and press P")
		return
	}
	prompt.Pick(v.options.Window, prompt.Picker{Title: "Plugin lanes", Items: items, Actions: []prompt.Action{{Label: "Show these lanes", Run: func(ticked []int) {
		v.edit(func(*workspace.Workspace) {
			for i, one := range choices {
				if _, shown := slices.BinarySearch(ticked, i); shown != items[i].Ticked {
					one.entry.ShowPluginLane(one.key, one.isFamily, shown)
				}
			}
		})
	}}}})
}

// cpuOf returns the CPU that a lane is about, or -1.
func cpuOf(lane *painter.Lane) int {
	if cpu, ofCPU := lane.CPU(); ofCPU {
		return cpu
	}
	return -1
}
