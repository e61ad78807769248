package prompt

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Button is the toolkit's button, with a hint that shows when the pointer rests on it.
type Button = kit.Button

// NewButton returns a flat button. It needs only one of label and icon.
func NewButton(label string, icon fyne.Resource, hint string, tapped func()) *Button {
	return kit.NewButton(label, icon, hint, tapped)
}

// WithHints returns what to set as a window's content for its buttons' hints to show.
func WithHints(content fyne.CanvasObject) fyne.CanvasObject { return kit.WithHints(content) }
