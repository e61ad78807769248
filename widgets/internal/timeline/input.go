package timeline

import (
	"context"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

const (
	// wheelZoom is the magnification of one notch.
	wheelZoom = 1.4
	// PanStep is the share of the width that a key or a notch moves.
	PanStep = 0.1
)

// fractionAt returns how far across the plot a position lies.
func (t *Widget) fractionAt(at fyne.Position) float64 {
	return (float64(at.X)*t.surface.Painter.Scale() - float64(t.frame.Plot.Min.X)) / float64(t.frame.Plot.Dx())
}

func (t *Widget) pan(fraction float64) {
	t.host.SetViewport(t.host.Viewport().Pan(fraction, t.host.Limits()))
}

// Scrolled zooms at the pointer. Over the lanes' names it scrolls the lanes.
func (t *Widget) Scrolled(event *fyne.ScrollEvent) {
	if t.frame == nil {
		return
	}
	across, along := float64(event.Scrolled.DX)/kit.WheelNotch, float64(event.Scrolled.DY)/kit.WheelNotch
	switch fraction := t.fractionAt(event.Position); {
	case kit.ShiftHeld():
		// The toolkit reports a shifted wheel as sideways.
		t.ScrollBy(-across - along)
	case math.Abs(across) > math.Abs(along):
		t.pan(-across * PanStep)
	case fraction < 0:
		t.ScrollBy(-along)
	default:
		t.host.SetViewport(t.host.Viewport().Zoom(math.Pow(wheelZoom, along), min(fraction, 1), t.host.Limits()))
	}
}

// Tapped selects the lane's event nearest the pointer, or a header's stream.
func (t *Widget) Tapped(event *fyne.PointEvent) {
	if t.frame == nil {
		return
	}
	frame, host, at := t.frame, t.host, t.surface.Pixel(event.Position)
	switch band, found := frame.BandAt(at.Y); {
	case frame.PinAt(at) >= 0:
		host.OpenPin(frame.PinAt(at))
	case at.In(frame.Strip):
		t.centreOnStrip(at.X)
	case !found:
	case band.Lane != nil && band.Lane.Folds() && (at.X < frame.Plot.Min.X || band.Lane.Role == painter.Process):
		host.TapFold(band)
	case band.Lane == nil || at.X < frame.Plot.Min.X:
		host.TapStream(band.Group.Stream, band.Lane == nil && event.Position.X < painter.FoldWidth)
	default:
		t.pick(func(ctx context.Context) func() {
			var near *stream.Row
			if row, found := frame.PickAt(band, at); found {
				near = &row
			}
			span := frame.PickSpan(ctx, band, at)
			return func() { host.Select(near, span) }
		})
	}
}

// pick finds something off the UI thread, and then acts on it there.
func (t *Widget) pick(find func(context.Context) (act func())) {
	t.picking.Start(func(ctx context.Context, show func(func())) {
		act := find(ctx)
		show(func() {
			if t.host != nil {
				act()
			}
		})
	})
}

// TappedSecondary asks the host for a menu of what is under the pointer.
func (t *Widget) TappedSecondary(event *fyne.PointEvent) {
	if t.frame == nil {
		return
	}
	frame, host, at, onCanvas := t.frame, t.host, t.surface.Pixel(event.Position), event.AbsolutePosition
	t.MouseOut()
	t.pick(func(ctx context.Context) func() {
		target := Target{Task: model.NoPID}
		target.Band, _ = frame.BandAt(at.Y)
		if at.X >= frame.Plot.Min.X && at.Y >= frame.Ruler.Min.Y {
			target.Time, target.Pointed = new(frame.Snap(at.X, at.Y)), frame.TimeAt(at.X)
		}
		if target.Time != nil && target.Band.Lane != nil {
			target.Task, target.Span = frame.TaskAt(ctx, target.Band, at.X), frame.PickSpan(ctx, target.Band, at)
			if row, found := frame.Pick(target.Band, at.X); found && row.Time == *target.Time {
				target.Row = &row
			}
		}
		return func() { host.ShowMenu(target, onCanvas) }
	})
}

// MouseIn starts hovering.
func (t *Widget) MouseIn(event *desktop.MouseEvent) { t.MouseMoved(event) }

// MouseMoved says what is under the pointer.
func (t *Widget) MouseMoved(event *desktop.MouseEvent) {
	t.pointer = new(event.Position)
	t.hover()
}

// MouseOut ends hovering.
func (t *Widget) MouseOut() {
	t.pointer = nil
	t.hover()
}

// FocusGained makes the timeline's pane the one that commands act on.
func (t *Widget) FocusGained() {
	if t.host != nil {
		t.host.Activate()
	}
}

// FocusLost completes [fyne.Focusable].
func (t *Widget) FocusLost() {}

// TypedRune passes the key to the host.
func (t *Widget) TypedRune(key rune) {
	if t.host != nil {
		t.host.TypedRune(key)
	}
}

// TypedKey moves about the timeline.
func (t *Widget) TypedKey(event *fyne.KeyEvent) {
	if t.host == nil {
		return
	}
	switch event.Name {
	case fyne.KeyLeft:
		t.pan(-PanStep)
	case fyne.KeyRight:
		t.pan(PanStep)
	case fyne.KeyUp:
		t.ScrollBy(-1)
	case fyne.KeyDown:
		t.ScrollBy(1)
	case fyne.KeyHome:
		t.host.SetViewport(t.host.Limits())
	default:
		t.host.TypedKey(event)
	}
}
