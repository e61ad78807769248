package painter

import (
	"context"
	"image"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Scene is what a timeline shows.
type Scene struct {
	View     *stream.View
	Viewport Viewport
	// Scroll is the number of pixels of bands hidden above the plot.
	Scroll  int
	Palette Palette
}

// Frame is a painted timeline's geometry, for finding what is where in it.
type Frame struct {
	Scene
	Layout
	// Grid has a column for each pixel of the plot or, zoomed in further, for
	// each nanosecond.
	Grid *stream.Grid
	// Exact is false if the time ran out and some parts were drawn coarsely.
	Exact bool

	// lines holds the x of the ruler's labelled marks.
	lines []int
}

// Timeline paints a scene over the whole image. Only the lanes in sight cost
// anything. Once ctx is done it no longer waits for blocks to be decoded.
func (p *Painter) Timeline(ctx context.Context, img *image.RGBA, scene Scene) *Frame {
	f := &Frame{Scene: scene, Layout: p.Layout(scene.View, img.Rect.Size())}
	f.Scroll = min(max(f.Scroll, 0), f.MaxScroll())
	f.Grid = stream.NewGrid(scene.Viewport.Start, scene.Viewport.Length, f.Plot.Dx())
	p.ruler(img, f)

	below := clip(img, image.Rect(0, f.Plot.Min.Y, f.Plot.Max.X, f.Plot.Max.Y))
	bands := f.Bands[f.bandFrom(f.Scroll):min(f.bandFrom(f.Scroll+f.Plot.Dy()-1)+1, len(f.Bands))]
	var (
		next    atomic.Int32
		coarse  atomic.Bool
		helpers sync.WaitGroup
	)
	work := func() {
		b, _ := p.brushes.Get().(*brush)
		defer p.brushes.Put(b)
		for i := int(next.Add(1)) - 1; i < len(bands); i = int(next.Add(1)) - 1 {
			if target := clip(below, f.Bounds(bands[i])); bands[i].Lane < 0 {
				p.header(target, f, bands[i])
			} else if !p.lane(ctx, target, f, bands[i], b) {
				coarse.Store(true)
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(bands)) - 1 {
		helpers.Go(work)
	}
	rest := image.Rect(0, f.Plot.Min.Y+f.Height()-f.Scroll, f.Plot.Max.X, max(f.Plot.Max.Y, f.Plot.Min.Y+f.Height()-f.Scroll))
	fill(below, rest, f.Palette.Background)
	if len(f.Bands) == len(scene.View.Streams()) || scene.View.Progress() == 1 && scene.View.Extent().Empty() {
		const message = "This trace holds no events."
		rest.Min.X = (rest.Dx() - p.regular.width(message)) / 2
		p.regular.draw(below, rest, message, f.Palette.Muted)
	}
	work()
	helpers.Wait()
	f.Exact = !coarse.Load()
	return f
}

// Bounds returns where a band lies in the image, across its whole width.
func (f *Frame) Bounds(band Band) image.Rectangle {
	top := f.Plot.Min.Y + band.Top - f.Scroll
	return image.Rect(0, top, f.Plot.Max.X, top+band.Height)
}

// BandAt returns the band at a height in the image.
func (f *Frame) BandAt(y int) (Band, bool) {
	if i := f.bandFrom(y - f.Plot.Min.Y + f.Scroll); y >= f.Plot.Min.Y && i < len(f.Bands) {
		return f.Bands[i], true
	}
	return Band{}, false
}

// X returns where in the image an event at time t has its tick.
func (f *Frame) X(t model.Time) int { return f.Plot.Min.X + f.columnStart(f.Grid.ColumnAt(t)) }

// ColumnAt returns the grid's column at x in the image, or the nearest one.
func (f *Frame) ColumnAt(x int) int {
	return min(max(x-f.Plot.Min.X, 0), f.Plot.Dx()-1) * f.Grid.Columns() / f.Plot.Dx()
}

// columnStart returns the first pixel of the plot that shows a column.
func (f *Frame) columnStart(column int) int {
	columns := f.Grid.Columns()
	return (column*f.Plot.Dx() + columns - 1) / columns
}
