package widgets

import (
	"github.com/tracefin/tracefin/widgets/internal/menu"
)

// Commands returns all that can be done in the viewer, menu by menu.
func (v *Viewer) Commands() []Command {
	l := &menu.Commands{Menu: "View"}
	if v.tab.Workspace.Preview {
		v.navigator.Commands(l)
		return l.All
	}
	l.Menu = "Edit"
	l.Add("Copy the Selected Rows", "Ctrl+C", v.cursor.Copy)
	l.Add("Act on the Selected Event…", ".", v.tab.WithSelection(v.menus.PickRowAction))
	l.Divide()
	v.search.Commands(l)
	l.Divide()
	l.Add("Go to a Row…", "Ctrl+G", v.cursor.AskRow)
	l.Add("Go to a Time…", "G", v.cursor.AskTime)
	l.Add("Go to a Damaged Place…", "", v.damage.Pick)
	l.Divide()
	l.Add("Cancel the Running Job", "Escape", v.cancelJob)
	l.Add("Carry On with a Cancelled Job", "", v.carryOn)

	l.Menu = "View"
	v.navigator.Commands(l)
	l.Divide()
	v.layout.PanelCommands(l, panelKinds)
	l.Divide()
	l.Add("Columns and Times…", "", func() { v.tab.Pick("The list", v.panes.ColumnActions(), "") })
	v.layout.DetailCommands(l)

	l.Menu = "Filter"
	v.filters.Commands(l)

	l.Menu = "Streams"
	v.streams.Commands(l)
	l.Divide()
	v.lanes.Commands(l)

	l.Menu = "Marks"
	v.marks.Commands(l)

	l.Menu = "Analyse"
	v.explainer.Commands(l)
	v.plugins.Commands(l)
	return l.All
}

// cancelJob stops the job that the status bar shows.
func (v *Viewer) cancelJob() {
	if !v.tab.Status.Cancel() && !v.search.Cancel() {
		v.loader.Stop()
	}
}

// carryOn starts again whatever the user has cancelled.
func (v *Viewer) carryOn() {
	v.loader.Start()
	v.analyser.Resume()
}
