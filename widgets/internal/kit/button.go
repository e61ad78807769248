package kit

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A hint shows once the pointer has rested for hintDelay. It goes after hintStay,
// since the user may have turned to the keyboard.
const (
	hintDelay = 450 * time.Millisecond
	hintStay  = 5 * time.Second
)

// Button says what it does when the pointer rests on it, in a window whose
// content came from [WithHints].
type Button struct {
	widget.Button
	hint string
	// waiting is set while the pointer is on the button.
	waiting *time.Timer
	shownIn *hintLayer
}

// NewButton returns a flat button. It needs only one of label and icon.
func NewButton(label string, icon fyne.Resource, hint string, tapped func()) *Button {
	b := &Button{hint: hint}
	b.Text, b.Icon, b.Importance, b.OnTapped = Name(label), icon, widget.LowImportance, tapped
	b.ExtendBaseWidget(b)
	return b
}

// Hint returns what the button says of itself.
func (b *Button) Hint() string { return b.hint }

// SetHint changes that.
func (b *Button) SetHint(hint string) { b.hint = hint }

// MouseIn starts the wait for the hint.
func (b *Button) MouseIn(event *desktop.MouseEvent) {
	b.Button.MouseIn(event)
	b.dropHint()
	b.after(hintDelay, func() {
		if layer := hintLayerOf(b); layer != nil && b.Visible() {
			origin := fyne.CurrentApp().Driver().AbsolutePositionForObject(layer)
			layer.card.Show([]string{b.hint}, Below(b).Subtract(origin).AddXY(0, -b.Size().Height/2), layer.Size())
			b.shownIn = layer
			b.after(hintStay, b.dropHint)
		}
	})
}

func (b *Button) after(wait time.Duration, do func()) {
	var timer *time.Timer
	timer = time.AfterFunc(wait, func() {
		fyne.Do(func() {
			if b.waiting == timer {
				do()
			}
		})
	})
	b.waiting = timer
}

// MouseOut takes the hint away.
func (b *Button) MouseOut() {
	b.Button.MouseOut()
	b.dropHint()
}

// Tapped takes the hint away, as the button may be about to go.
func (b *Button) Tapped(event *fyne.PointEvent) {
	b.dropHint()
	b.Button.Tapped(event)
}

func (b *Button) dropHint() {
	if b.waiting == nil {
		return
	}
	b.waiting.Stop()
	if b.shownIn != nil {
		SetVisible(b.shownIn.card.Content, false)
	}
	b.waiting, b.shownIn = nil, nil
}

// hintLayer lies over a window's content, and takes no input.
type hintLayer struct {
	widget.BaseWidget
	card *Card
}

func (l *hintLayer) CreateRenderer() fyne.WidgetRenderer {
	return NewRenderer(fyne.Size{}, func(fyne.Size) {}, func() {}, l.card.Content)
}

// WithHints returns a window's content under a layer for its buttons' hints.
func WithHints(content fyne.CanvasObject) fyne.CanvasObject {
	layer := &hintLayer{card: NewCard()}
	layer.ExtendBaseWidget(layer)
	return container.NewStack(content, layer)
}

func hintLayerOf(object fyne.CanvasObject) *hintLayer {
	c := fyne.CurrentApp().Driver().CanvasForObject(object)
	if c == nil {
		return nil
	}
	stack, _ := c.Content().(*fyne.Container)
	if stack == nil || len(stack.Objects) != 2 {
		return nil
	}
	layer, _ := stack.Objects[1].(*hintLayer)
	return layer
}

// NewMenuButton returns a button that asks for a menu below itself.
func NewMenuButton(hint string, show func(at fyne.Position)) *Button {
	button := NewButton("", theme.MoreVerticalIcon(), hint, nil)
	button.OnTapped = func() { show(Below(button)) }
	return button
}
