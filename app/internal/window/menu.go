package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/widgets"
)

// command returns a menu item, with Ctrl and a key as its shortcut if one is given.
func command(label string, key fyne.KeyName, action func()) *fyne.MenuItem {
	item := fyne.NewMenuItem(label, action)
	if key != "" {
		item.Shortcut = &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	}
	return item
}

// viewerCommand is a command that needs an open trace.
func (w *Window) viewerCommand(label string, key fyne.KeyName, action func(*widgets.Viewer)) *fyne.MenuItem {
	// The toolkit runs the shortcut of a disabled item too.
	item := command(label, key, func() {
		if w.document != nil {
			action(w.document.viewer)
		}
	})
	item.Disabled = w.document == nil
	return item
}

func (w *Window) mainMenu() *fyne.MainMenu {
	quit := command("Quit", fyne.KeyQ, w.window.Close)
	quit.IsQuit = true
	copyRow := w.viewerCommand("Copy the Selected Event", "", w.copySelection)
	copyRow.Shortcut = &fyne.ShortcutCopy{}
	return fyne.NewMainMenu(
		fyne.NewMenu("File",
			command("Open…", fyne.KeyO, w.chooseFile),
			w.recentMenu(),
			command("Open the Sample", "", w.openSample),
			fyne.NewMenuItemSeparator(),
			w.viewerCommand("Close the Trace", fyne.KeyW, func(*widgets.Viewer) { w.show(nil) }),
			fyne.NewMenuItemSeparator(),
			quit),
		fyne.NewMenu("Edit", copyRow, fyne.NewMenuItemSeparator(), command("Memory Budget…", "", w.askMemory)),
		fyne.NewMenu("View",
			w.viewerCommand("Zoom In", fyne.KeyEqual, (*widgets.Viewer).ZoomIn),
			w.viewerCommand("Zoom Out", fyne.KeyMinus, (*widgets.Viewer).ZoomOut),
			w.viewerCommand("Show the Whole Trace", fyne.Key0, (*widgets.Viewer).ZoomToFit),
			w.viewerCommand("Go to Row…", fyne.KeyG, w.askRow),
			fyne.NewMenuItemSeparator(),
			w.themeItem("The Desktop's Colours", settings.System),
			w.themeItem("Light", settings.Light),
			w.themeItem("Dark", settings.Dark)),
		fyne.NewMenu("Help", command("Mouse and Keys", "", w.showHelp)),
	)
}

func (w *Window) recentMenu() *fyne.MenuItem {
	item := &fyne.MenuItem{Label: "Open Recent", Disabled: len(w.settings.Recent) == 0}
	if !item.Disabled {
		item.ChildMenu = fyne.NewMenu("")
	}
	for _, path := range w.settings.Recent {
		item.ChildMenu.Items = append(item.ChildMenu.Items, command(recentLabel(path), "", func() { w.Open(path) }))
	}
	return item
}

func (w *Window) themeItem(label string, choice settings.Theme) *fyne.MenuItem {
	item := command(label, "", func() {
		w.changeSettings(func(s *settings.Settings) { s.Theme = choice })
		w.app.Settings().SetTheme(newTheme(choice))
	})
	item.Checked = w.settings.Theme == choice
	return item
}

// copySelection leaves the shortcut to a text that has the focus, since the
// toolkit offers it to the menus first.
func (w *Window) copySelection(viewer *widgets.Viewer) {
	if text, ok := w.window.Canvas().Focused().(fyne.Shortcutable); ok {
		text.TypedShortcut(&fyne.ShortcutCopy{Clipboard: w.app.Clipboard()})
	} else if row := viewer.SelectionText(); row != "" {
		w.app.Clipboard().SetContent(row)
	}
}
