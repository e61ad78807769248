package testuser

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// Press presses keys such as "W", "End" or "Ctrl+Shift+S", and routes each as
// the desktop driver does.
func (u *User) Press(keys ...string) {
	for _, key := range keys {
		var held fyne.KeyModifier
		for i, prefix := range []string{"Ctrl+", "Alt+", "Shift+"} {
			if rest, found := strings.CutPrefix(key, prefix); found {
				key, held = rest, held|[...]fyne.KeyModifier{fyne.KeyModifierShortcutDefault, fyne.KeyModifierAlt, fyne.KeyModifierShift}[i]
			}
		}
		u.Holding(held, func() {
			if held&^fyne.KeyModifierShift != 0 {
				u.shortcut(fyne.KeyName(key))
			} else {
				u.key(key)
			}
		})
		u.Settle()
	}
}

func (u *User) key(key string) {
	screen, event := u.Window.Canvas(), &fyne.KeyEvent{Name: fyne.KeyName(key)}
	if focused := screen.Focused(); focused != nil {
		focused.TypedKey(event)
	} else if typed := screen.OnTypedKey(); typed != nil {
		typed(event)
	}
	if len(key) == 1 {
		u.typeRunes(strings.ToLower(key))
	}
}

func (u *User) typeRunes(text string) {
	for _, character := range text {
		if focused := u.Window.Canvas().Focused(); focused != nil {
			focused.TypedRune(character)
		} else if typed := u.Window.Canvas().OnTypedRune(); typed != nil {
			typed(character)
		}
	}
}

func (u *User) shortcut(key fyne.KeyName) {
	var shortcut fyne.Shortcut = &desktop.CustomShortcut{KeyName: key, Modifier: u.held}
	if u.held == fyne.KeyModifierShortcutDefault && key == fyne.KeyC {
		shortcut = &fyne.ShortcutCopy{Clipboard: u.App.Clipboard()}
	} else if u.held == fyne.KeyModifierShortcutDefault && key == fyne.KeyA {
		shortcut = &fyne.ShortcutSelectAll{}
	}
	for _, item := range u.MenuItems() {
		if item.Shortcut != nil && item.Shortcut.ShortcutName() == shortcut.ShortcutName() {
			item.Action()
			return
		}
	}
	if focused, ok := u.Window.Canvas().Focused().(fyne.Shortcutable); ok {
		focused.TypedShortcut(shortcut)
	}
}

// MenuItems returns the items of all the window's menus, by their labels.
func (u *User) MenuItems() map[string]*fyne.MenuItem {
	items := map[string]*fyne.MenuItem{}
	if bar := u.Window.MainMenu(); bar != nil {
		for _, menu := range bar.Items {
			for _, item := range menu.Items {
				if !item.IsSeparator {
					items[item.Label] = item
				}
			}
		}
	}
	return items
}

// Type types a text.
func (u *User) Type(text string) {
	u.typeRunes(text)
	u.Settle()
}

// Enter pastes a text, which is quicker than typing it, and presses Enter.
func (u *User) Enter(text string) {
	u.App.Clipboard().SetContent(text)
	if focused, ok := u.Window.Canvas().Focused().(fyne.Shortcutable); ok {
		focused.TypedShortcut(&fyne.ShortcutPaste{Clipboard: u.App.Clipboard()})
	}
	u.Press("Return")
}
