// Package picture draws a view's timeline into an image, as the window does,
// with no display.
package picture

import (
	"context"
	"image"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// Options says what to draw.
type Options struct {
	// Span is the times to show. If nil, all that the view has indexed is shown.
	Span *model.Span
	Dark bool
}

// Result tells how a drawing went.
type Result struct {
	// Exact is false if the context ended and parts were drawn coarsely.
	Exact bool
	// Height is what the image needs for every lane to show.
	Height int
}

// Painter draws timelines. It caches glyphs, and is safe for concurrent use.
type Painter struct {
	painter *painter.Painter
}

// NewPainter returns a painter.
func NewPainter() *Painter { return &Painter{painter.New(painter.Fonts{}, 1)} }

// Draw paints what a view has indexed over the whole image, whose bounds must
// start at the origin.
func (p *Painter) Draw(ctx context.Context, img *image.RGBA, view *stream.View, options Options) Result {
	scene := painter.Scene{
		Groups: painter.GroupsOf(view), Unit: stream.UnitOf(view.Streams()),
		Viewport: painter.Fit(view.Extent()), Palette: painter.PaletteFor(options.Dark),
	}
	if view.Extent().Empty() && view.Progress() == 1 {
		scene.Empty = "There are no events."
	}
	if options.Span != nil {
		scene.Viewport = painter.Exactly(*options.Span)
		for i := range scene.Groups {
			scene.Groups[i].Excerpt = true
		}
	}
	frame := p.painter.Timeline(ctx, img, scene)
	return Result{Exact: frame.Exact, Height: frame.Plot.Min.Y + frame.ScrollHeight}
}
