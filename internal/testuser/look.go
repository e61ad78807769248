package testuser

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
	"github.com/stretchr/testify/assert"
)

// walk visits the last of a path and all that shows within it.
func walk(path []fyne.CanvasObject, visit func(path []fyne.CanvasObject)) {
	object := path[len(path)-1]
	if object == nil || !object.Visible() {
		return
	}
	visit(path)
	var children []fyne.CanvasObject
	switch object := object.(type) {
	case *widget.Label: // Its parts are its text again, wrapped or cut.
	case *fyne.Container:
		children = object.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(object).Objects()
	}
	for _, child := range children {
		walk(append(path, child), visit)
	}
}

func within[Object any](root fyne.CanvasObject) (found []Object) {
	walk([]fyne.CanvasObject{root}, func(path []fyne.CanvasObject) {
		if object, ok := path[len(path)-1].(Object); ok {
			found = append(found, object)
		}
	})
	return found
}

// All returns the objects of a type that are in front.
func All[Object any](u *User) []Object { return within[Object](u.front()) }

// front returns the dialog or menu on top, or else the window's content.
func (u *User) front() fyne.CanvasObject {
	if u.HasDialog() {
		return u.Window.Canvas().Overlays().Top()
	}
	return u.Window.Content()
}

// HasDialog reports whether a dialog or a menu is open.
func (u *User) HasDialog() bool { return u.Window.Canvas().Overlays().Top() != nil }

func textOf(object fyne.CanvasObject) string {
	switch object := object.(type) {
	case *widget.Label:
		return strings.TrimSpace(object.Text)
	case *canvas.Text:
		return strings.TrimSpace(object.Text)
	default:
		return ""
	}
}

// Text returns the texts that are in front, a line each.
func (u *User) Text() string {
	var lines []string
	for _, object := range All[fyne.CanvasObject](u) {
		lines = append(lines, textOf(object))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// Sees asserts that each text is in front.
func (u *User) Sees(texts ...string) {
	u.t.Helper()
	shown := u.Text()
	for _, text := range texts {
		assert.Contains(u.t, shown, text)
	}
}

// SeesOnlyHintedIcons asserts that no button in front is a bare icon.
func (u *User) SeesOnlyHintedIcons() {
	u.t.Helper()
	for _, button := range All[*widget.Button](u) {
		assert.NotEmpty(u.t, button.Text, "the button with %v has no hint", button.Icon)
	}
}

// SeesNo asserts that a text is not in front.
func (u *User) SeesNo(text string) {
	u.t.Helper()
	assert.NotContains(u.t, u.Text(), text)
}
