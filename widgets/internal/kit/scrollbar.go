package kit

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

const (
	// ScrollBarWidth is in points.
	ScrollBarWidth = 12
	minThumb       = 28
)

// ScrollBar is a vertical scroll bar that counts in int64. The toolkit's counts
// pixels in float32, and cannot reach every row past half a million.
type ScrollBar struct {
	widget.BaseWidget
	// first is the first unit in sight, of which there are visible, out of total.
	first, visible, total int64
	moved                 func(first int64)

	track, thumb *canvas.Rectangle
	// grip is where on the thumb it is being held.
	grip float32
}

// NewScrollBar returns a bar that reports where the user drags it.
func NewScrollBar(moved func(first int64)) *ScrollBar {
	b := &ScrollBar{moved: moved, track: &canvas.Rectangle{}, thumb: &canvas.Rectangle{CornerRadius: 3}}
	b.ExtendBaseWidget(b)
	return b
}

// Set says which units are in sight, out of how many.
func (b *ScrollBar) Set(first, visible, total int64) {
	b.first, b.visible, b.total = first, visible, total
	b.Refresh()
}

// CreateRenderer makes the bar a widget.
func (b *ScrollBar) CreateRenderer() fyne.WidgetRenderer {
	refresh := func() {
		palette := Palette()
		b.track.FillColor, b.thumb.FillColor = palette.Stripe, palette.Muted
		top, length := b.thumbExtent()
		b.track.Resize(b.Size())
		Place(b.thumb, 3, top, ScrollBarWidth-6, length)
		SetVisible(b.thumb, b.total > b.visible)
		b.track.Refresh()
		b.thumb.Refresh()
	}
	return NewRenderer(fyne.Size{}, func(fyne.Size) { refresh() }, refresh, b.track, b.thumb)
}

func (b *ScrollBar) thumbExtent() (top, length float32) {
	height := b.Size().Height
	if b.total <= b.visible {
		return 0, height
	}
	length = min(max(height*float32(float64(b.visible)/float64(b.total)), minThumb), height/2)
	return (height - length) * float32(float64(b.first)/float64(b.total-b.visible)), length
}

// MouseDown takes hold of the thumb, bringing it to the pointer if need be.
func (b *ScrollBar) MouseDown(event *desktop.MouseEvent) {
	top, length := b.thumbExtent()
	if b.grip = event.Position.Y - top; b.grip < 0 || b.grip > length {
		b.grip = length / 2
		b.dragTo(event.Position.Y)
	}
}

// MouseUp completes [desktop.Mouseable].
func (b *ScrollBar) MouseUp(*desktop.MouseEvent) {}

// Dragged moves the thumb.
func (b *ScrollBar) Dragged(event *fyne.DragEvent) { b.dragTo(event.Position.Y) }

// DragEnd completes [fyne.Draggable].
func (b *ScrollBar) DragEnd() {}

func (b *ScrollBar) dragTo(y float32) {
	_, length := b.thumbExtent()
	if travel := b.Size().Height - length; travel > 0 {
		share := min(max(float64((y-b.grip)/travel), 0), 1)
		b.moved(int64(math.Round(share * float64(b.total-b.visible))))
	}
}
