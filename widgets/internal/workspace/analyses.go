package workspace

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/tools"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// analyses is what the plugins have made of one stream.
type analyses struct {
	// Tables is nil until some have been filled.
	Tables *tables.Set
	// order holds the processes that have lanes, from the top down.
	order []state.Lane
	tasks []Process
	tools map[state.Tool]*plugins.Plugin
	// Results holds those of the plugins that are on and have run, failed ones too.
	Results engine.Results
	// decorating holds those that change events. generation counts its changes, each
	// of which outdates the filters and searches that saw them.
	decorating engine.Results
	generation int
}

// ToolPlugin makes the plugin that a tool stands for.
func ToolPlugin(tool state.Tool) (*plugins.Plugin, error) {
	switch tool.Kind {
	case state.PlotTool:
		return tools.Plot(tool.Event, tool.Field)
	case state.CountTool:
		return tools.Count(tool.Event, tool.Field)
	case state.MeasureTool:
		return tools.Measure(tool.Event, tool.Field, tool.EndEvent, tool.EndField)
	case state.ExtractTool:
		return tools.Extract(tool.Event, tool.Pattern)
	default:
		return nil, fmt.Errorf("there is no tool %q", tool.Kind)
	}
}

// Tool returns the plugin of one of the stream's tools, the same each time.
func (e *Entry) Tool(tool state.Tool) *plugins.Plugin {
	if e.tools[tool] == nil {
		made, err := ToolPlugin(tool)
		if err != nil {
			made = &plugins.Plugin{Name: string(tool.Kind), Attach: func(plugins.Stream) error { return err }}
		}
		if e.tools == nil {
			e.tools = map[state.Tool]*plugins.Plugin{}
		}
		e.tools[tool] = made
	}
	return e.tools[tool]
}

// IsOn reports whether a plugin is switched on for the stream.
func (e *Entry) IsOn(p *plugins.Plugin) bool { return !slices.Contains(e.PluginsOff, p.Name) }

// SwitchPlugin switches a plugin for the stream, or removes a tool. Switching on
// one that has failed tries it again.
func (e *Entry) SwitchPlugin(p *plugins.Plugin, on bool) {
	if isTool := func(tool state.Tool) bool { return e.Tool(tool) == p }; slices.ContainsFunc(e.Tools, isTool) && !on {
		e.Tools = slices.DeleteFunc(slices.Clone(e.Tools), isTool)
		return
	}
	e.PluginsOff = withMember(e.PluginsOff, p.Name, !on)
	e.Results = slices.DeleteFunc(slices.Clone(e.Results), func(r *engine.Result) bool { return on && r.Plugin == p && r.Err() != nil })
}

// ShowPluginLane shows or hides a plugin's lane, or a family of them, by its key.
func (e *Entry) ShowPluginLane(key string, isFamily, shown bool) {
	e.ShownLanes, e.HiddenLanes = withMember(e.ShownLanes, key, shown && !isFamily), withMember(e.HiddenLanes, key, !shown)
}

// withMember returns a copy of a set, with or without a name.
func withMember(set []string, name string, member bool) []string {
	if set = slices.DeleteFunc(slices.Clone(set), func(other string) bool { return other == name }); member {
		return append(set, name)
	}
	return set
}

// ResultOf returns what a plugin made of the stream, or nil.
func (e *Entry) ResultOf(p *plugins.Plugin) *engine.Result {
	if i := slices.IndexFunc(e.Results, func(r *engine.Result) bool { return r.Plugin == p }); i >= 0 {
		return e.Results[i]
	}
	return nil
}

// Working returns the results of the stream's plugins that have not failed.
func (e *Entry) Working() engine.Results { return e.Results.Working(e.Source) }

// Clock returns how the times of the stream's tables read.
func (e *Entry) Clock() engine.Clock {
	return engine.Clock{Unit: e.Source.Unit, Offset: e.Offset}
}

// PluginsOf returns the plugins that a stream can have, and then its tools.
func (w *Workspace) PluginsOf(e *Entry) []*plugins.Plugin {
	all := slices.Clone(w.Plugins)
	for _, tool := range e.Tools {
		all = append(all, e.Tool(tool))
	}
	return all
}

// JobOf returns the job of running some plugins over a stream.
func (w *Workspace) JobOf(e *Entry, list ...*plugins.Plugin) engine.Job {
	return engine.Job{View: w.base, Stream: e.Source, Plugins: list, Analysis: w.Filler().analysis, OnFault: w.OnFault}
}

// PendingJobs returns the plugins that have yet to run over the shown streams.
func (w *Workspace) PendingJobs() (jobs []engine.Job) {
	for _, e := range w.Shown() {
		waiting := slices.DeleteFunc(w.PluginsOf(e), func(p *plugins.Plugin) bool { return !e.IsOn(p) || e.ResultOf(p) != nil })
		if len(waiting) > 0 {
			jobs = append(jobs, w.JobOf(e, waiting...))
			jobs[len(jobs)-1].Earlier = e.Results
		}
	}
	return jobs
}

// Keep takes the results of some jobs.
func (w *Workspace) Keep(results engine.Results) {
	for _, r := range results {
		e := w.EntryOf(r.Stream)
		e.Results = append(slices.Clip(e.Results), r)
	}
}

// Results returns those of all the streams.
func (w *Workspace) Results() (all engine.Results) {
	for _, e := range w.Entries {
		all = append(all, e.Results...)
	}
	return all
}

// settleResults keeps each stream's results up to the first plugin that has changed, since
// a plugin can read what those before it have made.
func (w *Workspace) settleResults() {
	var decorating engine.Results
	for _, e := range w.Entries {
		on := slices.DeleteFunc(w.PluginsOf(e), func(p *plugins.Plugin) bool { return !e.IsOn(p) })
		kept := 0
		for kept < min(len(on), len(e.Results)) && e.Results[kept].Plugin == on[kept] {
			kept++
		}
		e.Results = slices.Clone(e.Results[:kept])
		if now := slices.DeleteFunc(e.Working(), func(r *engine.Result) bool { return !r.Decorates() }); !slices.Equal(now, e.decorating) {
			e.decorating, e.generation = now, e.generation+1
		}
		decorating = append(decorating, e.decorating...)
	}
	w.Decor = decorating.Decor()
}

// foldFilters returns the conditions that leave the folded events out of a stream's list.
func (e *Entry) foldFilters() (conditions []string) {
	for _, r := range e.Working() {
		for _, t := range r.Folded {
			conditions = append(conditions, EventName+" != "+model.QuoteFilterText(t.FullName()))
		}
	}
	return conditions
}

func (w *Workspace) makerOf(e *Entry) painter.Maker {
	return painter.Maker{Results: e.Working(), Choice: painter.Choice{Shown: e.ShownLanes, Hidden: e.HiddenLanes}, Offset: e.Offset, Events: w.Whole(e)}
}

func (w *Workspace) addPluginLanes(group *painter.Group, e *Entry) {
	own, home := w.makerOf(e), w.TaskHome(e)
	var siblings []painter.Maker
	for _, other := range w.Siblings(e) {
		siblings = append(siblings, w.makerOf(other))
	}
	// Whoever has chosen to see no CPU has chosen the tasks.
	own.Grouped = slices.ContainsFunc(home.LaneList(), func(lane state.Lane) bool { return lane.Kind == state.CPULane })
	group.AddPluginLanes(own, siblings)
	if own.Events.Totals().Switches {
		e.foldCPUs(group)
	}
	if own.Grouped && home == e {
		// A sibling with switches of its own has its own processes.
		makers := []painter.Maker{own}
		for i, other := range w.Siblings(e) {
			if w.TaskHome(other) == e {
				makers = append(makers, siblings[i])
			}
		}
		e.addProcesses(group, makers)
	}
}

// addDrawnLanes pins the panels' lanes above all others. Of each panel's, those that have owners belong to the first.
func (w *Workspace) addDrawnLanes(group *painter.Group, e *Entry) {
	var lanes []painter.Lane
	for _, drawn := range w.Drawn {
		for i, lane := range drawn.Lanes {
			if drawn.Entry == e && lane.Stream() == e.Source {
				lanes = append(lanes, painter.Lane{
					Lane: state.Lane{Kind: painter.PluginLane, Pinned: true}, Label: model.Printable(lane.Name), Drawn: true,
					Made: painter.Made{Lane: lane, Offset: e.Offset, Events: w.Whole(e)}, Child: i > 0 && lane.Owner != plugins.Owner{},
				})
			}
		}
	}
	group.Lanes = append(lanes, group.Lanes...)
}

// Siblings returns the other shown streams of a stream's machine and clock.
func (w *Workspace) Siblings(e *Entry) []*Entry {
	return slices.DeleteFunc(w.Shown(), func(other *Entry) bool { return other == e || other.Source.Tasks != e.Source.Tasks })
}
