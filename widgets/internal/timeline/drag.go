package timeline

import (
	"context"
	"image"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

type gesture uint8

const (
	panning gesture = iota
	// steering drags the frame in the overview.
	steering
	measuring
	zooming
	movingA
	movingB
)

// drag is a drag under way. Measuring from where it began keeps the time under
// the pointer in place even where a pixel is less than a nanosecond.
type drag struct {
	gesture
	from, to fyne.Position
	viewport painter.Viewport
	scroll   int
}

// MouseDown decides what a drag from here would do.
func (t *Widget) MouseDown(event *desktop.MouseEvent) {
	if kit.TakeFocus(t); t.frame == nil {
		return
	}
	t.drag = &drag{from: event.Position, to: event.Position, viewport: t.host.Viewport(), scroll: t.frame.Scroll}
	switch at := t.surface.Pixel(event.Position); {
	case at.In(t.frame.Strip):
		t.drag.gesture = steering
	case event.Modifier&fyne.KeyModifierShortcutDefault != 0:
		t.drag.gesture = zooming
	case at.In(t.frame.Ruler):
		t.drag.gesture = t.rulerGesture(at)
	case event.Modifier&fyne.KeyModifierShift != 0:
		t.drag.gesture = measuring
	}
}

// rulerGesture takes hold of the nearer marker, if one is near.
func (t *Widget) rulerGesture(at image.Point) gesture {
	chosen, reach := measuring, int(16*t.surface.Painter.Scale())
	for i, marker := range []*model.Time{t.frame.A, t.frame.B} {
		if marker == nil || !t.frame.Grid.Span().Contains(*marker) {
			continue
		}
		if x := t.frame.X(*marker); max(x-at.X, at.X-x) < reach {
			chosen, reach = movingA+gesture(i), max(x-at.X, at.X-x)
		}
	}
	return chosen
}

// MouseUp completes [desktop.Mouseable].
func (t *Widget) MouseUp(*desktop.MouseEvent) {}

// Dragged carries the gesture on.
func (t *Widget) Dragged(event *fyne.DragEvent) {
	d := t.drag
	if d == nil {
		return
	}
	t.MouseOut()
	d.to = event.Position
	frame, host, at := t.frame, t.host, t.surface.Pixel(d.to)
	switch d.gesture {
	case panning:
		t.scroll = min(max(d.scroll+t.surface.Pixel(d.from).Y-at.Y, 0), frame.MaxScroll())
		host.SetViewport(d.viewport.Pan(t.fractionAt(d.from)-t.fractionAt(d.to), host.Limits()))
	case steering:
		t.centreOnStrip(at.X)
	case measuring, zooming:
		accent := frame.Palette.Accent
		t.band.FillColor, t.band.StrokeColor = color.NRGBA{R: accent.R, G: accent.G, B: accent.B, A: 0x30}, accent
		top := t.surface.Points(frame.Ruler.Min.Y)
		kit.Place(t.band, min(d.from.X, d.to.X), top, max(d.from.X-d.to.X, d.to.X-d.from.X), t.Size().Height-top)
		kit.SetVisible(t.band, true)
	case movingA, movingB:
		t.pick(func(context.Context) func() {
			markers := [...]*model.Time{frame.A, frame.B}
			markers[d.gesture-movingA] = new(frame.Snap(at.X, at.Y))
			return func() { host.SetMarkers(markers[0], markers[1]) }
		})
	}
}

// DragEnd acts on a range that was dragged out.
func (t *Widget) DragEnd() {
	d := t.drag
	if t.drag = nil; d == nil {
		return
	}
	kit.SetVisible(t.band, false)
	frame, host, from, to := t.frame, t.host, t.surface.Pixel(d.from), t.surface.Pixel(d.to)
	switch d.gesture {
	case zooming:
		span := model.Span{First: frame.TimeAt(min(from.X, to.X)), Last: frame.TimeAt(max(from.X, to.X))}
		host.SetViewport(painter.Exactly(span).Zoom(1, 0.5, host.Limits()))
	case measuring:
		t.pick(func(context.Context) func() {
			a, b := frame.Snap(from.X, from.Y), frame.Snap(to.X, from.Y)
			return func() { host.MarkRange(min(a, b), max(a, b)) }
		})
	default:
	}
}

func (t *Widget) centreOnStrip(x int) {
	viewport := t.host.Viewport()
	viewport.Start = t.frame.StripTime(x) - viewport.Length/2
	t.host.SetViewport(viewport.Within(t.host.Limits()))
}
