package widgets

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// patience is how long a picture waits for blocks to be decoded. After that a
// coarser one is shown, and the exact one follows.
const patience = 25 * time.Millisecond

// timeline is the ruler and the lanes.
type timeline struct {
	widget.BaseWidget
	view *stream.View
	// onRow and onStream report what the user clicked.
	onRow    func(stream.Row)
	onStream func(*stream.Stream)

	// viewport is what the user has asked for. Until then it is zero, and the
	// timeline shows the whole trace, which grows while it loads.
	viewport painter.Viewport
	scroll   int
	selected *stream.Row
	drag     *dragStart
	// pointer is where the mouse hovers, if it does.
	pointer *fyne.Position

	// frame is the picture on the screen, which lags the state above a little.
	frame   *painter.Frame
	surface *surface
	bar     *scrollBar
	// The selection and the hover are objects of their own, so that moving them
	// paints nothing.
	selectionLine, selectionBox, pointerLine *canvas.Rectangle
	card                                     *hoverCard

	painting, probing, picking *worker.Worker
}

func newTimeline(view *stream.View, workers *worker.Group) *timeline {
	t := &timeline{
		view: view, card: newHoverCard(), painting: workers.Worker(), probing: workers.Worker(), picking: workers.Worker(),
		selectionLine: &canvas.Rectangle{}, selectionBox: &canvas.Rectangle{StrokeWidth: 2, CornerRadius: 2}, pointerLine: &canvas.Rectangle{},
	}
	t.surface = newSurface(t, t.repaint)
	t.bar = newScrollBar(func(first int64) { t.scrollTo(int(first)) })
	t.ExtendBaseWidget(t)
	return t
}

func (t *timeline) CreateRenderer() fyne.WidgetRenderer {
	return &renderer{
		objects: []fyne.CanvasObject{t.surface.raster, t.bar, t.pointerLine, t.selectionLine, t.selectionBox, t.card.content},
		minSize: fyne.NewSize(240, 110),
		layout: func(size fyne.Size) {
			place(t.surface.raster, 0, 0, size.Width-scrollBarWidth, size.Height)
			place(t.bar, size.Width-scrollBarWidth, 0, scrollBarWidth, size.Height)
		},
		refresh: t.repaint,
	}
}

// limits returns the widest viewport.
func (t *timeline) limits() painter.Viewport { return painter.Fit(t.view.Extent()) }

func (t *timeline) shown() painter.Viewport {
	if t.viewport.Length == 0 {
		return t.limits()
	}
	return t.viewport
}

func (t *timeline) setViewport(viewport painter.Viewport) {
	if t.viewport = viewport; viewport == t.limits() {
		t.viewport = painter.Viewport{}
	}
	t.view.Focus(viewport.Span())
	t.repaint()
}

func (t *timeline) scrollTo(scroll int) {
	if t.frame != nil {
		t.scroll = min(max(scroll, 0), t.frame.MaxScroll())
		t.repaint()
	}
}

// mark shows a row as selected, and brings it into sight.
func (t *timeline) mark(row stream.Row) {
	t.selected = &row
	if t.frame != nil {
		band := t.frame.BandOf(row.Lane)
		t.scroll = max(min(t.scroll, band.Top), band.Top+band.Height-t.frame.Plot.Dy())
	}
	t.setViewport(t.shown().Reveal(row.Time, t.limits()))
}

func (t *timeline) repaint() {
	if !t.surface.ready() {
		return
	}
	scene := painter.Scene{View: t.view, Viewport: t.shown(), Scroll: t.scroll, Palette: themePalette()}
	brush, size := t.surface.painter, t.surface.size
	t.painting.Start(func(ctx context.Context, show func(func())) {
		// The first picture is shown even if overtaken, or a drag would show none.
		quickly, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		for i, limit := range []context.Context{quickly, ctx} {
			img := t.surface.blank(size)
			frame := brush.Timeline(limit, img, scene)
			if i == 0 || frame.Exact {
				show(func() {
					t.surface.show(img)
					t.showFrame(frame)
				})
			}
			if frame.Exact || ctx.Err() != nil {
				return
			}
		}
	})
}

func (t *timeline) showFrame(frame *painter.Frame) {
	t.frame = frame
	t.scroll = min(t.scroll, frame.MaxScroll())
	t.bar.set(int64(frame.Scroll), int64(frame.Plot.Dy()), int64(frame.Height()))
	t.placeSelection()
	t.hover()
}

func (t *timeline) placeSelection() {
	f, points := t.frame, t.surface.points
	inSight := t.selected != nil && f.Grid.Span().Contains(t.selected.Time)
	if setVisible(t.selectionLine, inSight); !inSight {
		setVisible(t.selectionBox, false)
		return
	}
	x := points(f.X(t.selected.Time))
	t.selectionLine.FillColor, t.selectionBox.StrokeColor = f.Palette.Accent, f.Palette.Accent
	place(t.selectionLine, x, 0, 1, t.Size().Height)
	lane := f.Bounds(f.BandOf(t.selected.Lane)).Intersect(f.Plot)
	place(t.selectionBox, x-4, points(lane.Min.Y), 9, points(lane.Dy()))
	setVisible(t.selectionBox, !lane.Empty())
	t.selectionLine.Refresh()
	t.selectionBox.Refresh()
}
