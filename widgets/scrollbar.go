package widgets

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

const (
	scrollBarWidth = 12
	minThumb       = 28
)

// scrollBar is a vertical scroll bar that counts in int64. The toolkit's counts
// pixels in float32, and cannot reach every row past half a million.
type scrollBar struct {
	widget.BaseWidget
	// first is the first unit in sight, of which there are visible, out of total.
	first, visible, total int64
	moved                 func(first int64)

	track, thumb *canvas.Rectangle
	// grip is where on the thumb it is being held.
	grip float32
}

func newScrollBar(moved func(first int64)) *scrollBar {
	b := &scrollBar{moved: moved, track: &canvas.Rectangle{}, thumb: &canvas.Rectangle{CornerRadius: 3}}
	b.ExtendBaseWidget(b)
	return b
}

func (b *scrollBar) set(first, visible, total int64) {
	b.first, b.visible, b.total = first, visible, total
	b.Refresh()
}

func (b *scrollBar) CreateRenderer() fyne.WidgetRenderer {
	refresh := func() {
		palette := themePalette()
		b.track.FillColor, b.thumb.FillColor = palette.Stripe, palette.Muted
		top, length := b.thumbExtent()
		b.track.Resize(b.Size())
		place(b.thumb, 3, top, scrollBarWidth-6, length)
		setVisible(b.thumb, b.total > b.visible)
		b.track.Refresh()
		b.thumb.Refresh()
	}
	return &renderer{objects: []fyne.CanvasObject{b.track, b.thumb}, layout: func(fyne.Size) { refresh() }, refresh: refresh}
}

func (b *scrollBar) thumbExtent() (top, length float32) {
	height := b.Size().Height
	if b.total <= b.visible {
		return 0, height
	}
	length = min(max(height*float32(float64(b.visible)/float64(b.total)), minThumb), height/2)
	return (height - length) * float32(float64(b.first)/float64(b.total-b.visible)), length
}

// MouseDown takes hold of the thumb, bringing it to the pointer if need be.
func (b *scrollBar) MouseDown(event *desktop.MouseEvent) {
	top, length := b.thumbExtent()
	if b.grip = event.Position.Y - top; b.grip < 0 || b.grip > length {
		b.grip = length / 2
		b.dragTo(event.Position.Y)
	}
}

func (b *scrollBar) MouseUp(*desktop.MouseEvent)   {}
func (b *scrollBar) Dragged(event *fyne.DragEvent) { b.dragTo(event.Position.Y) }
func (b *scrollBar) DragEnd()                      {}

func (b *scrollBar) dragTo(y float32) {
	_, length := b.thumbExtent()
	if travel := b.Size().Height - length; travel > 0 {
		share := min(max(float64((y-b.grip)/travel), 0), 1)
		b.moved(int64(math.Round(share * float64(b.total-b.visible))))
	}
}
