package testuser

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/widget"
	"github.com/stretchr/testify/require"
)

// Tap taps, one after another, the first thing in front that bears each text.
func (u *User) Tap(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		var target fyne.Tappable
		walk([]fyne.CanvasObject{u.front()}, func(path []fyne.CanvasObject) {
			for i := len(path) - 1; i >= 0 && target == nil && textOf(path[len(path)-1]) == text; i-- {
				if _, isGround := path[i].(*widget.PopUp); !isGround {
					target, _ = path[i].(fyne.Tappable)
				}
			}
		})
		if target == nil {
			require.Failf(u.t, "nothing to tap", "%q is not among:\n%s", text, u.Text())
		}
		u.TapOn(target)
	}
}

// TapOn taps a widget.
func (u *User) TapOn(target fyne.Tappable) {
	var at fyne.Position
	if object, ok := target.(fyne.CanvasObject); ok {
		at = fyne.NewPos(8, object.Size().Height/2)
	}
	target.Tapped(&fyne.PointEvent{Position: at})
	u.Settle()
}

// Hinted is a button with a hint.
type Hinted interface {
	fyne.Tappable
	desktop.Hoverable
	Hint() string
}

// Buttons returns those in front whose hint starts with a text.
func (u *User) Buttons(hint string) []Hinted {
	return slices.DeleteFunc(All[Hinted](u), func(b Hinted) bool { return !strings.HasPrefix(b.Hint(), hint) })
}

// Holding does something with modifier keys held down.
func (u *User) Holding(modifiers fyne.KeyModifier, do func()) {
	u.held = modifiers
	do()
	u.held = 0
}

func (u *User) mouseDown(object fyne.CanvasObject, at fyne.Position, button desktop.MouseButton) {
	if target, ok := object.(desktop.Mouseable); ok {
		target.MouseDown(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: at}, Button: button, Modifier: u.held})
	}
	u.Settle()
}

// Click clicks at a position within a widget.
func (u *User) Click(object fyne.CanvasObject, at fyne.Position) {
	u.mouseDown(object, at, desktop.MouseButtonPrimary)
	if target, ok := object.(fyne.Tappable); ok {
		target.Tapped(&fyne.PointEvent{Position: at})
	}
	u.Settle()
}

// RightClick is Click with the other button.
func (u *User) RightClick(object fyne.CanvasObject, at fyne.Position) {
	u.mouseDown(object, at, desktop.MouseButtonSecondary)
	if target, ok := object.(fyne.SecondaryTappable); ok {
		target.TappedSecondary(&fyne.PointEvent{Position: at, AbsolutePosition: at})
	}
	u.Settle()
}

// Drag drags between two positions within a widget.
func (u *User) Drag(object fyne.CanvasObject, from, to fyne.Position) {
	u.t.Helper()
	target, ok := object.(fyne.Draggable)
	require.True(u.t, ok, "%T takes no drags", object)
	u.mouseDown(object, from, desktop.MouseButtonPrimary)
	target.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: to}, Dragged: fyne.NewDelta(to.X-from.X, to.Y-from.Y)})
	u.Settle()
	target.DragEnd()
	u.Settle()
}

// Scroll turns the wheel away from the user by a distance.
func (u *User) Scroll(target fyne.Scrollable, at fyne.Position, distance float32) {
	target.Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: at}, Scrolled: fyne.NewDelta(0, distance)})
	u.Settle()
}

// Hover moves the pointer to a position within a widget.
func (u *User) Hover(target desktop.Hoverable, at fyne.Position) {
	target.MouseMoved(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: at}})
	u.Settle()
}

// Drop drops files on the window.
func (u *User) Drop(paths ...string) {
	var items []fyne.URI
	for _, path := range paths {
		items = append(items, storage.NewFileURI(path))
	}
	u.dropped(fyne.Position{}, items)
	u.Settle()
}
