package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// wheelNotch is the distance that the toolkit reports for one click of a wheel.
const wheelNotch = 25

// shiftHeld asks the driver, since a scroll event carries no modifiers.
func shiftHeld() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// focusableObject is a widget that takes keys.
type focusableObject interface {
	fyne.CanvasObject
	fyne.Focusable
}

func takeFocus(object focusableObject) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(object); c != nil {
		c.Focus(object)
	}
}
