package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// WheelNotch is the distance that the toolkit reports for one click of a wheel.
const WheelNotch = 25

// ShiftHeld asks the driver, since a scroll event carries no modifiers.
func ShiftHeld() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// ShowMenu pops up a context menu at a position on the owner's canvas.
func ShowMenu(owner fyne.CanvasObject, at fyne.Position, items []*fyne.MenuItem) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(owner); c != nil && len(items) > 0 {
		widget.ShowPopUpMenuAtPosition(fyne.NewMenu("", items...), c, at)
	}
}

// Below returns the position on the canvas of an object's lower left corner.
func Below(object fyne.CanvasObject) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(object).AddXY(0, object.Size().Height)
}

// FocusableObject is a widget that takes keys.
type FocusableObject interface {
	fyne.CanvasObject
	fyne.Focusable
}

// TakeFocus gives a widget the keyboard.
func TakeFocus(object FocusableObject) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(object); c != nil {
		c.Focus(object)
	}
}
