package window

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/widgets"
)

func menuPosition(title string) int {
	return slices.Index([]string{fileMenu, "Edit", viewMenu, "Filter", "Streams", "Marks", "Analyse", captureMenu, helpMenu}, title)
}

func (w *Window) commandsByMenu() []widgets.Command {
	commands := w.commands()
	slices.SortStableFunc(commands, func(a, b widgets.Command) int { return menuPosition(a.Menu) - menuPosition(b.Menu) })
	return commands
}

// updateMenus makes the menus anew if the commands have changed.
func (w *Window) updateMenus() {
	commands := w.commandsByMenu()
	var summary strings.Builder
	for _, c := range commands {
		fmt.Fprintln(&summary, c.Name, c.Checked)
	}
	if summary.String() == w.menuState {
		return
	}
	w.menuState = summary.String()
	var menus []*fyne.Menu
	for _, c := range commands {
		if len(menus) == 0 || menus[len(menus)-1].Label != c.Menu {
			menus = append(menus, fyne.NewMenu(c.Menu))
		}
		menu := menus[len(menus)-1]
		if c.Divided && len(menu.Items) > 0 {
			menu.Items = append(menu.Items, fyne.NewMenuItemSeparator())
		}
		menu.Items = append(menu.Items, w.menuItem(c))
	}
	w.window.SetMainMenu(fyne.NewMainMenu(menus...))
}

func (w *Window) menuItem(c widgets.Command) *fyne.MenuItem {
	item := &fyne.MenuItem{Label: c.Name, Checked: c.Checked, IsQuit: c.Name == quitName}
	if len(c.Keys) > 0 {
		item.Shortcut = w.shortcut(c.Keys[0])
	}
	shown := w.current
	// The toolkit offers a shortcut to the menus first, even under a dialog or in an entry.
	item.Action = func() {
		_, custom := item.Shortcut.(*desktop.CustomShortcut)
		if text, typing := w.window.Canvas().Focused().(fyne.Shortcutable); typing && item.Shortcut != nil && !custom && w.controlHeld() {
			text.TypedShortcut(item.Shortcut)
		} else if !w.hasDialog() && w.current == shown || item.IsQuit {
			c.Run()
		}
	}
	return item
}

// controlHeld tells an item's key from a click on it.
func (w *Window) controlHeld() bool {
	driver, ok := w.app.Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShortcutDefault != 0
}

// shortcut turns a key's name into the toolkit's. One without Ctrl or Alt is
// only shown in the menu: the viewer takes it as it is typed.
func (w *Window) shortcut(key string) fyne.Shortcut {
	switch key {
	case "Ctrl+C":
		return &fyne.ShortcutCopy{Clipboard: w.app.Clipboard()}
	case "Ctrl+A":
		return &fyne.ShortcutSelectAll{}
	}
	shortcut := &desktop.CustomShortcut{}
	for _, held := range []struct {
		prefix   string
		modifier fyne.KeyModifier
	}{{"Ctrl+", fyne.KeyModifierShortcutDefault}, {"Alt+", fyne.KeyModifierAlt}, {"Shift+", fyne.KeyModifierShift}} {
		if rest, found := strings.CutPrefix(key, held.prefix); found {
			key, shortcut.Modifier = rest, shortcut.Modifier|held.modifier
		}
	}
	shortcut.KeyName = fyne.KeyName(key)
	return shortcut
}
