package menu

import (
	"slices"
	"unicode"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Keys runs the commands whose keys have no Ctrl or Alt. It is a function that lists all commands.
type Keys func() []Command

// TypedRune takes a character that no widget had a use for.
func (k Keys) TypedRune(key rune) {
	name := string(unicode.ToUpper(key))
	// With Caps Lock a capital is no sign of Shift, so ask.
	if unicode.IsLetter(key) && kit.ShiftHeld() {
		name = "Shift+" + name
	}
	k.press(name)
}

// TypedKey takes the keys that type no character.
func (k Keys) TypedKey(event *fyne.KeyEvent) {
	if name := string(event.Name); len(name) > 1 && kit.ShiftHeld() {
		k.press("Shift+" + name)
	} else if len(name) > 1 {
		k.press(name)
	}
}

func (k Keys) press(key string) {
	for _, command := range k() {
		if slices.Contains(command.Keys, key) {
			command.Run()
			return
		}
	}
}
