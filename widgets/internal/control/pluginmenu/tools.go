package pluginmenu

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/tablespanel"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// toolActions offers the analyses that need no code, of the events like a row.
func (m *Menu) toolActions(row stream.Row) []menu.Action {
	if row.IsLoss() {
		return nil
	}
	e, event := m.w.EntryOf(row.Stream), row.Type.FullName()
	byField := func(kind state.ToolKind) func(string) {
		return func(field string) { m.addTool(e, state.Tool{Kind: kind, Event: event, Field: field}) }
	}
	return []menu.Action{
		{Label: "Plot a field…", Run: func() {
			m.tab.Pick("Plot a field", fieldActions(row.Type, &row, true, byField(state.PlotTool)), "It has no numeric field")
		}},
		{Label: "Count by a field…", Run: func() {
			count := func(field string) { tab.PanelOf[*tablespanel.Panel](m.tab, tablespanel.Name).Count(row.Type, field) }
			m.tab.Pick("Count by a field", slices.Concat(fieldActions(row.Type, &row, false, count), originActions(count, "common_comm")), "")
		}},
		{Label: "Measure to another event…", Run: func() { m.askMeasure(e, row) }},
		{Label: "Make a counter from the text…", Run: func() { m.askPattern(e, row) }},
	}
}

// fieldActions lists a type's fields, each with its value in a row if that is not nil.
func fieldActions(t *model.EventType, row *stream.Row, numeric bool, chosen func(field string)) (actions []menu.Action) {
	for i, field := range t.Decoder.Fields() {
		name := field.Name
		if name == workspace.CPUName {
			name = "fields." + name // As in a filter, the bare name is the recording CPU.
		}
		a := menu.Action{Label: model.Printable(name), Detail: model.Printable(field.Type), Run: func() { chosen(name) }}
		if row != nil {
			value := t.Decoder.Value(row.Payload, i)
			if kind := value.Kind(); numeric && kind != model.KindInt && kind != model.KindUint && kind != model.KindAddress && kind != model.KindFloat {
				continue
			}
			a.Detail = model.Printable(kit.Shorten(value.String(), 40))
		}
		actions = append(actions, a)
	}
	return actions
}

func originActions(chosen func(field string), more ...string) (actions []menu.Action) {
	about := map[string]string{workspace.TaskName: "the running task", workspace.CPUName: "the CPU", "common_comm": "the running task's name"}
	for _, name := range append([]string{workspace.TaskName, workspace.CPUName}, more...) {
		actions = append(actions, menu.Action{Label: name, Detail: about[name], Run: func() { chosen(name) }})
	}
	return actions
}

// askMeasure asks for the start's field, the event that ends it, and that one's field.
func (m *Menu) askMeasure(e *workspace.Entry, row stream.Row) {
	tool := state.Tool{Kind: state.MeasureTool, Event: row.Type.FullName()}
	pickEndField := func(end *model.EventType) {
		finish := func(field string) {
			tool.EndEvent, tool.EndField = end.FullName(), field
			m.addTool(e, tool)
		}
		actions := slices.Concat(fieldActions(end, nil, false, finish), originActions(finish))
		// The same name is the likeliest.
		if i := slices.IndexFunc(actions, func(a menu.Action) bool { return a.Label == tool.Field }); i > 0 {
			actions = slices.Concat(actions[i:i+1], actions[:i], actions[i+1:])
		}
		m.tab.Pick(model.Printable("3 of 3: the field of "+end.Name+" that must equal "+tool.Field), actions, "")
	}
	pickEnd := func(field string) {
		tool.Field = field
		var actions []menu.Action
		for _, count := range m.w.Base().TypeCounts(e.Source) {
			actions = append(actions, menu.Action{Label: model.Printable(count.Type.FullName()), Detail: humanize.Comma(count.Events), Run: func() { pickEndField(count.Type) }})
		}
		m.tab.Pick("2 of 3: the event that ends it", actions, "")
	}
	m.tab.Pick(model.Printable("1 of 3: the field of "+row.Type.Name+" to match by"),
		slices.Concat(fieldActions(row.Type, &row, false, pickEnd), originActions(pickEnd)), "")
}

func (m *Menu) askPattern(e *workspace.Entry, row stream.Row) {
	prompt.Ask(m.tab.Window, prompt.Question{
		Title: "Make a counter from the text", Action: "Make",
		Lines: []prompt.Line{{
			Label: "A regular expression whose group is a number, for texts such as\n" + kit.Shorten(painter.OneLine(row.Text()), 70),
			Hint:  `Such as  depth=(\d+)`,
		}},
		Answer: func(texts []string) error {
			tool := state.Tool{Kind: state.ExtractTool, Event: row.Type.FullName(), Pattern: texts[0]}
			_, err := workspace.ToolPlugin(tool)
			if err == nil {
				m.addTool(e, tool)
			}
			return err
		},
	})
}

// addTool runs a tool, and then shows what it made.
func (m *Menu) addTool(e *workspace.Entry, tool state.Tool) {
	if !slices.Contains(e.Tools, tool) {
		m.tab.Edit(func(*workspace.Workspace) { e.Tools, e.Collapsed = append(slices.Clip(e.Tools), tool), false })
	}
	m.analyser.OnceAnalysed(func() {
		result := e.ResultOf(e.Tool(tool))
		if result == nil {
			return
		}
		if err := result.Err(); err != nil {
			m.tab.Edit(func(*workspace.Workspace) { e.SwitchPlugin(result.Plugin, false) })
			m.tab.Status.Say(fmt.Sprintf("Cannot %s: %v", result.Plugin.Name, err))
			return
		}
		m.reports().ShowTableOf(result)
		// Fuller lanes may have taken all the room that lanes get unasked.
		isMade := func(lane painter.Lane) bool { return slices.Contains(result.Lanes, lane.Made.Lane) }
		inSight := slices.ContainsFunc(m.w.Merged.Groups, func(g painter.Group) bool { return slices.ContainsFunc(g.Lanes, isMade) })
		if !inSight && len(result.Lanes) > 0 {
			m.tab.Edit(func(*workspace.Workspace) { e.ShowPluginLane(result.Lanes[0].Key(), false, true) })
		}
		m.panes.RevealBand(func(band painter.Band) bool { return band.Lane != nil && isMade(*band.Lane) })
	})
}
