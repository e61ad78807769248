// Package tab is what the parts of one viewer share: the workspace with its selection, the
// panels, the status bar, and the ways to ask the user. Each part is a package of control.
//
// All methods belong on the UI thread.
package tab

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/dock"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/status"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Tab is made by the viewer, which sets every field.
type Tab struct {
	Workspace *workspace.Workspace
	Window    fyne.Window
	Workers   *worker.Group
	// Content holds all the tab's widgets.
	Content *fyne.Container
	Status  *status.Line
	Dock    *dock.Dock
	Details *selection.Pane

	// Rebuild follows a change of the streams, lanes, filters or search, and Refresh shows what has been indexed.
	Rebuild, Refresh func()
	// Rearranged is called when the commands may have changed.
	Rearranged func()
	// Listeners are told of each change of the workspace.
	Listeners []func(panel.Change)

	observer panel.Observer
}

// PanelOf returns one of the dock's panels.
func PanelOf[P panel.Panel](t *Tab, name string) P {
	found, _ := t.Dock.Panel(name).(P)
	return found
}

// Edit changes the arrangement and shows the result.
func (t *Tab) Edit(change func(*workspace.Workspace)) {
	change(t.Workspace)
	t.Rebuild()
}

// Change returns an action that changes the arrangement.
func (t *Tab) Change(label string, change func(*workspace.Workspace)) menu.Action {
	return menu.Action{Label: label, Run: func() { t.Edit(change) }}
}

// Notify tells the listeners what has changed in the workspace.
func (t *Tab) Notify() {
	if changes := t.observer.Changes(t.Workspace); changes != 0 {
		for _, listener := range t.Listeners {
			listener(changes)
		}
	}
}

// Release lets go of the trace.
func (t *Tab) Release() {
	t.Dock.Release()
	t.Details.Release()
	t.observer, *t.Workspace = panel.Observer{}, workspace.Workspace{}
}
