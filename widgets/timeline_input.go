package widgets

import (
	"context"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/widgets/internal/painter"
)

const (
	// wheelZoom and keyZoom are the magnifications of one notch and one key.
	wheelZoom = 1.4
	keyZoom   = 2
	// panStep is the share of the width that a key or a notch moves.
	panStep = 0.1
	// scrollStep is the points of lanes that a key or a notch moves.
	scrollStep = 44
)

// dragStart is where a drag began. Measuring from there keeps the time under
// the pointer in place even where a pixel is less than a nanosecond.
type dragStart struct {
	pointer  fyne.Position
	viewport painter.Viewport
	scroll   int
}

// fractionAt returns how far across the plot a position lies.
func (t *timeline) fractionAt(at fyne.Position) float64 {
	return (float64(at.X)*t.surface.painter.Scale() - float64(t.frame.Plot.Min.X)) / float64(t.frame.Plot.Dx())
}

func (t *timeline) zoom(factor, fraction float64) {
	t.setViewport(t.shown().Zoom(factor, fraction, t.limits()))
}

// zoomByKey keeps the selected event in place, or else the middle.
func (t *timeline) zoomByKey(factor float64) {
	shown, fraction := t.shown(), 0.5
	if t.selected != nil && shown.Span().Contains(t.selected.Time) {
		fraction = (float64(t.selected.Time-shown.Start) + 0.5) / float64(shown.Length)
		t.setViewport(shown.Zoom(factor, fraction, t.limits()).Reveal(t.selected.Time, t.limits()))
		return
	}
	t.zoom(factor, fraction)
}

func (t *timeline) pan(fraction float64) { t.setViewport(t.shown().Pan(fraction, t.limits())) }

func (t *timeline) scrollBy(steps float64) {
	if t.frame != nil {
		t.scrollTo(t.scroll + int(steps*scrollStep*t.surface.painter.Scale()))
	}
}

// Scrolled zooms at the pointer. Over the lanes' names it scrolls the lanes.
func (t *timeline) Scrolled(event *fyne.ScrollEvent) {
	if t.frame == nil {
		return
	}
	across, along := float64(event.Scrolled.DX)/wheelNotch, float64(event.Scrolled.DY)/wheelNotch
	switch fraction := t.fractionAt(event.Position); {
	case shiftHeld():
		// The toolkit reports a shifted wheel as sideways.
		t.scrollBy(-across - along)
	case math.Abs(across) > math.Abs(along):
		t.pan(-across * panStep)
	case fraction < 0:
		t.scrollBy(-along)
	default:
		t.zoom(math.Pow(wheelZoom, along), min(fraction, 1))
	}
}

func (t *timeline) MouseDown(event *desktop.MouseEvent) {
	takeFocus(t)
	t.drag = &dragStart{event.Position, t.shown(), t.scroll}
}

func (t *timeline) MouseUp(*desktop.MouseEvent) {}

func (t *timeline) Dragged(event *fyne.DragEvent) {
	if t.frame == nil || t.drag == nil {
		return
	}
	t.MouseOut()
	rise := t.surface.pixel(t.drag.pointer).Y - t.surface.pixel(event.Position).Y
	t.scroll = min(max(t.drag.scroll+rise, 0), t.frame.MaxScroll())
	t.setViewport(t.drag.viewport.Pan(t.fractionAt(t.drag.pointer)-t.fractionAt(event.Position), t.limits()))
}

func (t *timeline) DragEnd() { t.drag = nil }

// Tapped selects the lane's event nearest the pointer, or a header's stream.
func (t *timeline) Tapped(event *fyne.PointEvent) {
	if t.frame == nil {
		return
	}
	frame, at := t.frame, t.surface.pixel(event.Position)
	band, found := frame.BandAt(at.Y)
	if !found {
		return
	}
	if band.Lane < 0 || at.X < frame.Plot.Min.X {
		t.onStream(band.Stream)
		return
	}
	t.picking.Start(func(ctx context.Context, show func(func())) {
		if row, found := frame.Pick(band.Lane, at.X); found && ctx.Err() == nil {
			show(func() { t.onRow(row) })
		}
	})
}

func (t *timeline) MouseIn(event *desktop.MouseEvent) { t.MouseMoved(event) }

func (t *timeline) MouseMoved(event *desktop.MouseEvent) {
	at := event.Position
	t.pointer = &at
	t.hover()
}

func (t *timeline) MouseOut() {
	t.pointer = nil
	t.hover()
}

func (t *timeline) FocusGained() {}
func (t *timeline) FocusLost()   {}

func (t *timeline) TypedRune(key rune) {
	switch key {
	case '+', '=', 'w', 'W':
		t.zoomByKey(keyZoom)
	case '-', 's', 'S':
		t.zoomByKey(1.0 / keyZoom)
	case 'a', 'A':
		t.pan(-panStep)
	case 'd', 'D':
		t.pan(panStep)
	}
}

func (t *timeline) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyLeft:
		t.pan(-panStep)
	case fyne.KeyRight:
		t.pan(panStep)
	case fyne.KeyUp:
		t.scrollBy(-1)
	case fyne.KeyDown:
		t.scrollBy(1)
	case fyne.KeyHome:
		t.setViewport(t.limits())
	}
}
