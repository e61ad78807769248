package widgets

import (
	"slices"
	"unicode"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// TypedRune takes a character that was typed while no widget had the keyboard.
func (v *Viewer) TypedRune(key rune) {
	name := string(unicode.ToUpper(key))
	// With Caps Lock a capital is no sign of Shift, so ask.
	if unicode.IsLetter(key) && kit.ShiftHeld() {
		name = "Shift+" + name
	}
	v.run(name)
}

// TypedKey takes a key that was pressed while no widget had the keyboard.
func (v *Viewer) TypedKey(event *fyne.KeyEvent) { v.active.list.TypedKey(event) }

// runKey takes the keys that type no character.
func (v *Viewer) runKey(name string) {
	if len(name) > 1 && kit.ShiftHeld() {
		v.run("Shift+" + name)
	} else if len(name) > 1 {
		v.run(name)
	}
}

func (v *Viewer) run(key string) {
	for _, command := range v.Commands() {
		if slices.Contains(command.Keys, key) {
			command.Run()
			return
		}
	}
}

func (v *Viewer) cycleFocus() {
	var stops []fyne.Focusable
	for _, p := range v.panes {
		if stops = append(stops, p.timeline); !v.analyses.open {
			stops = append(stops, p.list)
		}
	}
	if v.analyses.open {
		stops = append(stops, v.analyses.table, v.analyses.answer)
	}
	canvas := v.options.Window.Canvas()
	canvas.Focus(stops[(slices.Index(stops, canvas.Focused())+1)%len(stops)])
}
