// Package timeline is the widget that shows the overview, the ruler and the
// lanes. It holds no state of the trace: its [Host] does.
package timeline

import (
	"context"
	"image"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// patience is how long a picture waits for blocks to be decoded. After that a
// coarser one is shown, and the exact one follows.
const patience = 25 * time.Millisecond

// Host tells a timeline what to show, and hears what the user does in it.
type Host interface {
	// Scene leaves the scroll and the palette to the timeline.
	Scene() painter.Scene
	Viewport() painter.Viewport
	// Limits returns the widest viewport.
	Limits() painter.Viewport
	SetViewport(painter.Viewport)

	Activate()
	// Select reports a click on a lane. Either argument may be nil.
	Select(*stream.Row, *painter.Picked)
	// TapFold reports a click that opens or folds what lies under a lane.
	TapFold(painter.Band)
	// TapStream reports a click on a header or a lane's name, and whether it was
	// on the triangle that folds the stream.
	TapStream(s *stream.Stream, fold bool)
	// OpenPin reports a click on one of the scene's pins.
	OpenPin(pin int)
	SetMarkers(a, b *model.Time)
	// MarkRange reports a range dragged out to measure it.
	MarkRange(from, to model.Time)
	ShowMenu(Target, fyne.Position)
	TypedRune(rune)
	TypedKey(*fyne.KeyEvent)
}

// Target is what a context menu was asked for on.
type Target struct {
	// Band has no group over the ruler or empty space.
	Band painter.Band
	// Time is snapped to an event. It is nil left of the plot.
	Time *model.Time
	// Pointed is the time under the pointer.
	Pointed model.Time
	// Row is the event near the pointer, if any, and Task the one whose bar is there.
	Row  *stream.Row
	Task model.PID
	// Span is the one under the pointer, if any.
	Span *painter.Picked
}

// Widget is a timeline.
type Widget struct {
	widget.BaseWidget
	// host is nil once the widget is released.
	host   Host
	scroll int
	drag   *drag
	// pointer is where the mouse hovers, if it does.
	pointer *fyne.Position

	// frame is the picture on the screen, which lags the host a little.
	frame   *painter.Frame
	surface *kit.Surface
	bar     *kit.ScrollBar
	// These follow the pointer, and are objects so that moving them paints nothing.
	pointerLine, band *canvas.Rectangle
	card              *kit.Card

	painting, probing, picking *worker.Worker
}

// New returns a timeline.
func New(host Host, workers *worker.Group) *Widget {
	t := &Widget{
		host: host, card: kit.NewCard(), pointerLine: &canvas.Rectangle{}, band: &canvas.Rectangle{StrokeWidth: 1},
		painting: workers.Worker(), probing: workers.Worker(), picking: workers.Worker(),
	}
	t.band.Hide()
	t.surface = kit.NewSurface(t, t.Repaint)
	t.bar = kit.NewScrollBar(func(first int64) { t.scrollTo(int(first)) })
	t.ExtendBaseWidget(t)
	return t
}

// CreateRenderer makes the timeline a widget.
func (t *Widget) CreateRenderer() fyne.WidgetRenderer {
	return kit.NewRenderer(fyne.NewSize(240, 100), func(size fyne.Size) { t.surface.Place(size, t.bar) }, t.Repaint,
		t.surface.Raster, t.bar, t.pointerLine, t.band, t.card.Content)
}

// Release lets go of the trace. The toolkit keeps old widgets for a minute.
func (t *Widget) Release() {
	t.painting.Cancel()
	t.probing.Cancel()
	t.picking.Cancel()
	t.host, t.frame, t.drag = nil, nil, nil
	t.surface.Release()
}

// Frame returns the geometry of the picture on the screen, or nil.
func (t *Widget) Frame() *painter.Frame { return t.frame }

func (t *Widget) scrollTo(scroll int) {
	if t.frame != nil {
		t.scroll = min(max(scroll, 0), t.frame.MaxScroll())
		t.Repaint()
	}
}

// Scroll returns how far the lanes are scrolled, for [Widget.SetScroll].
func (t *Widget) Scroll() int { return t.scroll }

// SetScroll scrolls back to where the lanes were. It keeps a position that is out of
// reach, as the lanes that were there may be yet to come.
func (t *Widget) SetScroll(scroll int) {
	t.scroll = scroll
	t.Repaint()
}

// ScrollBy moves the lanes by a number of steps.
func (t *Widget) ScrollBy(steps float64) {
	const points = 42
	if t.frame != nil {
		t.scrollTo(t.scroll + int(steps*points*t.surface.Painter.Scale()))
	}
}

// Reveal scrolls to a lane that passes a test, unless one is in sight.
func (t *Widget) Reveal(wanted func(painter.Band) bool) {
	if t.host == nil || !t.surface.Ready() {
		return
	}
	scene := t.host.Scene()
	layout := t.surface.Painter.Layout(&scene, t.surface.Size)
	inSight := func(band painter.Band) bool {
		return wanted(band) && (band.Pinned() || band.Top >= t.scroll && band.Top+band.Height <= t.scroll+layout.ScrollRoom())
	}
	if i := slices.IndexFunc(layout.Bands, wanted); i >= 0 && !slices.ContainsFunc(layout.Bands, inSight) {
		band := layout.Bands[i]
		t.scroll = max(min(t.scroll, band.Top), band.Top+band.Height-layout.ScrollRoom())
	}
}

// RevealAtTop scrolls a lane that passes a test to the top, so that those under it show.
func (t *Widget) RevealAtTop(wanted func(painter.Band) bool) {
	if t.host == nil || !t.surface.Ready() {
		return
	}
	scene := t.host.Scene()
	layout := t.surface.Painter.Layout(&scene, t.surface.Size)
	if i := slices.IndexFunc(layout.Bands, wanted); i >= 0 && !layout.Bands[i].Pinned() {
		t.scroll = min(layout.Bands[i].Top, layout.MaxScroll())
	}
}

// Picture returns a function that paints what is shown now, on any goroutine.
func (t *Widget) Picture() func(context.Context) (*image.RGBA, *painter.Frame) {
	scene, brush, size := t.host.Scene(), t.surface.Painter, t.surface.Size
	scene.Scroll, scene.Palette = t.scroll, kit.Palette()
	return func(ctx context.Context) (*image.RGBA, *painter.Frame) {
		img := t.surface.Blank(size)
		return img, brush.Timeline(ctx, img, scene)
	}
}

// Repaint shows the host's scene as soon as it is painted.
func (t *Widget) Repaint() {
	if t.host == nil || !t.surface.Ready() {
		return
	}
	paint := t.Picture()
	t.painting.Start(func(ctx context.Context, show func(func())) {
		// The first picture is shown even if overtaken, or a drag would show none.
		quickly, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		for i, limit := range []context.Context{quickly, ctx} {
			img, frame := paint(limit)
			if i == 0 || frame.Exact {
				show(func() { t.show(img, frame) })
			}
			if frame.Exact || ctx.Err() != nil {
				return
			}
		}
	})
}

func (t *Widget) show(img *image.RGBA, frame *painter.Frame) {
	if t.host == nil {
		return
	}
	t.frame = frame
	t.surface.Show(img)
	t.bar.Set(int64(frame.Scroll), int64(frame.ScrollRoom()), int64(frame.ScrollHeight))
	t.hover()
}
