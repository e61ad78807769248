package widgets

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// toolActions offers the analyses that need no code, of the events like a row.
func (v *Viewer) toolActions(row stream.Row) []action {
	if row.IsLoss() {
		return nil
	}
	e, event := v.workspace.EntryOf(row.Stream), row.Type.FullName()
	byField := func(kind state.ToolKind) func(string) {
		return func(field string) { v.addTool(e, state.Tool{Kind: kind, Event: event, Field: field}) }
	}
	return []action{
		{label: "Plot a field…", run: func() {
			v.pickAction("Plot a field", fieldActions(row.Type, &row, true, byField(state.PlotTool)), "It has no numeric field")
		}},
		{label: "Count by a field…", run: func() {
			count := func(field string) { v.count(row.Type, field) }
			v.pickAction("Count by a field", slices.Concat(fieldActions(row.Type, &row, false, count), originActions(count, "common_comm")), "")
		}},
		{label: "Measure to another event…", run: func() { v.askMeasure(e, row) }},
		{label: "Make a counter from the text…", run: func() { v.askPattern(e, row) }},
	}
}

// fieldActions lists a type's fields, each with its value in a row if that is not nil.
func fieldActions(t *model.EventType, row *stream.Row, numeric bool, chosen func(field string)) (actions []action) {
	for i, field := range t.Decoder.Fields() {
		name := field.Name
		if name == workspace.CPUName {
			name = "fields." + name // As in a filter, the bare name is the recording CPU.
		}
		a := action{label: model.Printable(name), detail: model.Printable(field.Type), run: func() { chosen(name) }}
		if row != nil {
			value := t.Decoder.Value(row.Payload, i)
			if kind := value.Kind(); numeric && kind != model.KindInt && kind != model.KindUint && kind != model.KindAddress && kind != model.KindFloat {
				continue
			}
			a.detail = model.Printable(kit.Shorten(value.String(), 40))
		}
		actions = append(actions, a)
	}
	return actions
}

func originActions(chosen func(field string), more ...string) (actions []action) {
	about := map[string]string{workspace.TaskName: "the running task", workspace.CPUName: "the CPU", "common_comm": "the running task's name"}
	for _, name := range append([]string{workspace.TaskName, workspace.CPUName}, more...) {
		actions = append(actions, action{label: name, detail: about[name], run: func() { chosen(name) }})
	}
	return actions
}

// askMeasure asks for the start's field, the event that ends it, and that one's field.
func (v *Viewer) askMeasure(e *workspace.Entry, row stream.Row) {
	tool := state.Tool{Kind: state.MeasureTool, Event: row.Type.FullName()}
	pickEndField := func(end *model.EventType) {
		finish := func(field string) {
			tool.EndEvent, tool.EndField = end.FullName(), field
			v.addTool(e, tool)
		}
		actions := slices.Concat(fieldActions(end, nil, false, finish), originActions(finish))
		// The same name is the likeliest.
		if i := slices.IndexFunc(actions, func(a action) bool { return a.label == tool.Field }); i > 0 {
			actions = slices.Concat(actions[i:i+1], actions[:i], actions[i+1:])
		}
		v.pickAction(model.Printable("3 of 3: the field of "+end.Name+" that must equal "+tool.Field), actions, "")
	}
	pickEnd := func(field string) {
		tool.Field = field
		var actions []action
		for _, count := range v.workspace.Base().TypeCounts(e.Source) {
			actions = append(actions, action{label: model.Printable(count.Type.FullName()), detail: humanize.Comma(count.Events), run: func() { pickEndField(count.Type) }})
		}
		v.pickAction("2 of 3: the event that ends it", actions, "")
	}
	v.pickAction(model.Printable("1 of 3: the field of "+row.Type.Name+" to match by"),
		slices.Concat(fieldActions(row.Type, &row, false, pickEnd), originActions(pickEnd)), "")
}

func (v *Viewer) askPattern(e *workspace.Entry, row stream.Row) {
	prompt.Ask(v.options.Window, prompt.Question{
		Title: "Make a counter from the text", Action: "Make",
		Lines: []prompt.Line{{
			Label: "A regular expression whose group is a number, for texts such as\n" + kit.Shorten(painter.OneLine(row.Text()), 70),
			Hint:  `Such as  depth=(\d+)`,
		}},
		Answer: func(texts []string) error {
			tool := state.Tool{Kind: state.ExtractTool, Event: row.Type.FullName(), Pattern: texts[0]}
			_, err := workspace.ToolPlugin(tool)
			if err == nil {
				v.addTool(e, tool)
			}
			return err
		},
	})
}

// addTool runs a tool, and then shows what it made.
func (v *Viewer) addTool(e *workspace.Entry, tool state.Tool) {
	if !slices.Contains(e.Tools, tool) {
		v.edit(func(*workspace.Workspace) { e.Tools, e.Collapsed = append(slices.Clip(e.Tools), tool), false })
	}
	v.onceAnalysed(func() {
		result := e.ResultOf(e.Tool(tool))
		if result == nil {
			return
		}
		if err := result.Err(); err != nil {
			v.edit(func(*workspace.Workspace) { e.SwitchPlugin(result.Plugin, false) })
			v.say(model.Printable(fmt.Sprintf("Cannot %s: %v", result.Plugin.Name, err)))
			return
		}
		v.analyses().ShowTableOf(result)
		// Fuller lanes may have taken all the room that lanes get unasked.
		isMade := func(lane painter.Lane) bool { return slices.Contains(result.Lanes, lane.Made.Lane) }
		inSight := slices.ContainsFunc(v.workspace.Merged.Groups, func(g painter.Group) bool { return slices.ContainsFunc(g.Lanes, isMade) })
		if !inSight && len(result.Lanes) > 0 {
			v.edit(func(*workspace.Workspace) { e.ShowPluginLane(result.Lanes[0].Key(), false, true) })
		}
		v.revealBand(func(band painter.Band) bool { return band.Lane != nil && isMade(*band.Lane) })
	})
}

// withDerived returns a type with some more fields' names, for completion.
func withDerived(t *model.EventType, derived []stream.Derived) *model.EventType {
	if len(derived) == 0 {
		return t
	}
	fields := slices.Clone(t.Decoder.Fields())
	for _, field := range derived {
		fields = append(fields, model.Field{Name: field.Name, Type: "derived"})
	}
	return &model.EventType{System: t.System, Name: t.Name, Decoder: namedFields{t.Decoder, fields}}
}

type namedFields struct {
	model.Decoder
	fields []model.Field
}

func (n namedFields) Fields() []model.Field { return n.fields }
