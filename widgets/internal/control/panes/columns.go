package panes

import (
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// ColumnActions offers the active list's columns, and the ways to show its times.
func (s *Set) ColumnActions() []menu.Action {
	table := s.Active.Table()
	var columns []menu.Action
	for _, column := range painter.Columns() {
		hidden := table.Setting(column.Name).Hidden
		if column.Name != painter.StreamColumn || len(table.Groups) > 1 {
			columns = append(columns, menu.Action{Label: "Column " + column.Title, Checked: !hidden, Run: func() { s.Active.showColumn(column.Name, hidden) }})
		}
	}
	return menu.Sections(columns, s.timeModeActions(), []menu.Action{{Label: "Reset the columns", Run: func() {
		s.w.Columns = nil
		s.RepaintLists()
	}}})
}

func (s *Set) timeModeActions() []menu.Action {
	mode := func(label string, times state.Times) menu.Action {
		return menu.Action{Label: label, Checked: s.w.Times == times, Run: func() {
			if s.w.Times = times; s.Active.Table().Times != times {
				s.tab.Status.Say("Times stay absolute until that marker is set")
			}
			s.RepaintLists()
			s.tab.Rearranged()
		}}
	}
	return []menu.Action{
		mode("Absolute times", state.Absolute), mode("Times from marker A", state.SinceMarkerA),
		mode("Times from marker B", state.SinceMarkerB), mode("Times since the previous row", state.SincePrevious),
	}
}
