package widgets

import (
	"slices"
	"unicode"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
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
func (v *Viewer) TypedKey(event *fyne.KeyEvent) {
	if v.dock.InSight(events.Name) {
		v.active.list.TypedKey(event)
	} else {
		v.runKey(string(event.Name))
	}
}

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

// stops returns the widgets in sight that take the keyboard.
func (v *Viewer) stops() (stops []fyne.Focusable) {
	for _, p := range v.panes {
		if !v.maximised {
			stops = append(stops, p.timeline)
		}
	}
	return append(stops, v.dock.Stops()...)
}

func (v *Viewer) cycleFocus() {
	stops := v.stops()
	if len(stops) == 0 {
		return
	}
	canvas := v.options.Window.Canvas()
	canvas.Focus(stops[(slices.Index(stops, canvas.Focused())+1)%len(stops)])
}
