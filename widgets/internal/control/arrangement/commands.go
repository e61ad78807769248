package arrangement

import (
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
)

// PanelCommands adds those that bring up some kinds of panel.
func (l *Layout) PanelCommands(list *menu.Commands, kinds []panel.Kind) {
	for _, kind := range kinds {
		list.Add(kind.Title+" Panel", kind.Key, func() {
			// The key of a panel that is up goes back to the events.
			if l.tab.Dock.InSight(kind.Name) {
				l.tab.Dock.Show(events.Name)
			} else {
				l.tab.Dock.Show(kind.Name)
			}
			l.Focus()
		}).Checked = l.tab.Dock.InSight(kind.Name)
	}
	list.Add("Put a Panel Beside…", "", func() {
		actions := []menu.Action{{Label: "None", Run: func() { l.tab.Dock.ShowBeside("") }}}
		for _, kind := range kinds {
			actions = append(actions, menu.Action{Label: kind.Title, Run: func() { l.tab.Dock.ShowBeside(kind.Name) }})
		}
		l.tab.Pick("Put a panel beside this one", actions, "")
	})
	list.Add("Maximise the Panel", "Ctrl+M", l.tab.Dock.ToggleMaximised).Checked = l.tab.Dock.Maximised()
}

// DetailCommands adds those of the details, and the one that moves the keyboard.
func (l *Layout) DetailCommands(list *menu.Commands) {
	list.Add("Details Panel", "Shift+I", func() { l.setDetailsOpen(!l.detailsOpen()) }).Checked = l.detailsOpen()
	list.Add("Next Page of the Details", "I", l.nextPage)
	list.Add("Switch between Timeline and Panels", "F6", l.cycleFocus)
}
