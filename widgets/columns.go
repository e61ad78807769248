package widgets

import (
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

func (v *Viewer) columnActions() []action {
	table := v.active.Table()
	var columns []action
	for _, column := range painter.Columns() {
		hidden := table.Setting(column.Name).Hidden
		if column.Name != painter.StreamColumn || len(table.Groups) > 1 {
			columns = append(columns, action{label: "Column " + column.Title, checked: !hidden, run: func() { v.active.showColumn(column.Name, hidden) }})
		}
	}
	return sections(columns, v.timeModeActions(), []action{{label: "Reset the columns", run: func() {
		v.workspace.Columns = nil
		v.repaintLists()
	}}})
}

func (v *Viewer) timeModeActions() []action {
	mode := func(label string, times state.Times) action {
		return action{label: label, checked: v.workspace.Times == times, run: func() {
			if v.workspace.Times = times; v.active.Table().Times != times {
				v.say("Times stay absolute until that marker is set")
			}
			v.repaintLists()
			v.options.Rearranged()
		}}
	}
	return []action{
		mode("Absolute times", state.Absolute), mode("Times from marker A", state.SinceMarkerA),
		mode("Times from marker B", state.SinceMarkerB), mode("Times since the previous row", state.SincePrevious),
	}
}
