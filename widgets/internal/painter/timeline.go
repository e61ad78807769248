package painter

import (
	"context"
	"image"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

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
	// gaps holds each stream's, and minHole the width of the narrowest damage.
	gaps    map[*stream.Stream][]stream.Gap
	minHole int
}

// Timeline paints a scene over the whole image. Only the lanes in sight cost
// anything. Once ctx is done it no longer waits for blocks to be decoded.
func (p *Painter) Timeline(ctx context.Context, img *image.RGBA, scene Scene) *Frame {
	f := &Frame{Scene: scene, gaps: map[*stream.Stream][]stream.Gap{}, minHole: p.px(holeWidth)}
	for _, group := range scene.Groups {
		f.gaps[group.Stream] = gapsOf(group.View)
	}
	f.Layout = p.Layout(&f.Scene, img.Rect.Size())
	f.Scroll = min(max(f.Scroll, 0), f.MaxScroll())
	f.Grid = stream.NewGrid(scene.Viewport.Start, scene.Viewport.Length, f.Plot.Dx())
	p.overview(img, f)
	p.ruler(img, f)
	f.Exact = p.bands(ctx, img, f)

	rest := image.Rectangle{Min: image.Pt(0, f.Plot.Min.Y+f.PinnedHeight+f.ScrollHeight-f.Scroll), Max: f.Plot.Max}
	fill(img, rest, f.Palette.Background)
	if scene.Empty != "" {
		rest.Min.X = max((rest.Dx()-p.regular.width(scene.Empty))/2, 0)
		p.regular.draw(img, rest, scene.Empty, f.Palette.Muted)
	} else {
		p.arrows(img, f)
		p.marks(img, f)
	}
	return f
}

// bands paints those in sight on all cores, and reports whether all are exact.
func (p *Painter) bands(ctx context.Context, img *image.RGBA, f *Frame) bool {
	bands := f.BandsInSight()
	var (
		next    atomic.Int32
		coarse  atomic.Bool
		helpers sync.WaitGroup
	)
	work := func() {
		b, _ := p.brushes.Get().(*brush)
		defer p.brushes.Put(b)
		for i := int(next.Add(1)) - 1; i < len(bands); i = int(next.Add(1)) - 1 {
			if target := clip(img, f.Visible(bands[i])); bands[i].Lane == nil {
				p.header(target, f, bands[i])
			} else if !p.lane(ctx, target, f, bands[i], b) {
				coarse.Store(true)
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(bands)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	if edge := f.Plot.Min.Y + f.PinnedHeight; f.PinnedHeight > 0 {
		fill(img, image.Rect(0, edge-p.px(1), f.Plot.Max.X, edge+p.px(1)), f.Palette.Muted)
	}
	return !coarse.Load()
}

// BandsInSight returns the bands of which some part shows.
func (f *Frame) BandsInSight() []Band {
	return slices.DeleteFunc(slices.Clone(f.Bands), func(band Band) bool { return f.Visible(band).Empty() })
}

// bounds returns where a band lies in the image, across its whole width.
func (f *Frame) bounds(band Band) image.Rectangle {
	top := f.Plot.Min.Y + band.Top
	if !band.Pinned() {
		top += f.PinnedHeight - f.Scroll
	}
	return image.Rect(0, top, f.Plot.Max.X, top+band.Height)
}

// Visible returns the part of a band that shows.
func (f *Frame) Visible(band Band) image.Rectangle {
	window := image.Rectangle{Min: image.Pt(0, f.Plot.Min.Y), Max: f.Plot.Max}
	if !band.Pinned() {
		window.Min.Y += f.PinnedHeight
	}
	return f.bounds(band).Intersect(window)
}

// BandAt returns the band at a height in the image.
func (f *Frame) BandAt(y int) (Band, bool) {
	if i := slices.IndexFunc(f.Bands, func(band Band) bool { return image.Pt(0, y).In(f.Visible(band)) }); i >= 0 {
		return f.Bands[i], true
	}
	return Band{}, false
}

// X returns where in the image an event at time t has its tick.
func (f *Frame) X(t model.Time) int { return f.Plot.Min.X + f.columnStart(f.Grid.ColumnAt(t)) }

// TimeAt returns the time in the middle of the pixel at x, or the nearest one.
func (f *Frame) TimeAt(x int) model.Time { return middle(f.Grid.Column(f.columnAt(x))) }

func middle(span model.Span) model.Time { return span.First + (span.Last-span.First)/2 }

func (f *Frame) columnAt(x int) int {
	return min(max(x-f.Plot.Min.X, 0), f.Plot.Dx()-1) * f.Grid.Columns() / f.Plot.Dx()
}

// columnStart returns the first pixel of the plot that shows a column.
func (f *Frame) columnStart(column int) int {
	columns := f.Grid.Columns()
	return (column*f.Plot.Dx() + columns - 1) / columns
}
