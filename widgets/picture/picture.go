// Package picture draws a view's timeline into an image, as the window does,
// with no display.
package picture

import (
	"context"
	"image"
	"image/color"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// Options says what to draw.
type Options struct {
	// Span is the times to show. If nil, all that the view has indexed is shown.
	Span *model.Span
	Dark bool
	// Tasks get a lane each, in the streams that record task switches.
	Tasks []model.PID
	// Analyses adds the lanes that plugins made. It is for tracefin's own use.
	Analyses engine.Results
	// Tables holds the streams' own. They have the gaps that only the analyses find.
	Tables []*tables.Set
}

// Result tells how a drawing went.
type Result struct {
	// Exact is false if the context ended and parts were drawn coarsely.
	Exact bool
	// Height is what the image needs for every lane to show.
	Height int
}

// TaskColor returns the colour of a task's bars.
func TaskColor(pid model.PID) color.RGBA { return painter.TaskColor(pid) }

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
		Groups: groupsOf(view, options), Unit: stream.UnitOf(view.Streams()),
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
	for _, group := range scene.Groups {
		for _, lane := range group.Lanes {
			if lane.Task != nil {
				_ = lane.Task.Index(ctx) // If that is cut short, the lane says so.
			}
		}
	}
	frame := p.painter.Timeline(ctx, img, scene)
	return Result{Exact: frame.Exact, Height: frame.Plot.Min.Y + frame.ScrollHeight}
}

// Height returns one at which every lane shows well.
func (p *Painter) Height(view *stream.View, options Options) int {
	const laneHeight = 46
	layout := p.painter.Layout(&painter.Scene{Groups: groupsOf(view, options)}, image.Point{})
	height := layout.Plot.Min.Y
	for _, band := range layout.Bands {
		if band.Lane == nil || band.Lane.Kind == painter.PluginLane {
			height += band.Height
		} else {
			height += laneHeight
		}
	}
	return height
}

func groupsOf(view *stream.View, options Options) []painter.Group {
	groups := painter.GroupsOf(view)
	for i := range groups {
		group := &groups[i]
		if at := slices.IndexFunc(options.Tables, func(set *tables.Set) bool { return set.Stream == group.Stream }); at >= 0 {
			group.Tables = options.Tables[at]
		}
		for _, pid := range options.Tasks {
			if group.View.Totals().Switches {
				group.Lanes = append(group.Lanes, painter.Lane{
					Lane: state.Lane{Kind: state.TaskLane, Number: int(pid)}, Task: group.View.Follow(pid),
					Label: model.Printable(describe.Task(group.Stream.Tasks.Name(pid, model.MaxTime), pid)),
				})
			}
		}
		group.AddPluginLanes(painter.Maker{Results: options.Analyses.Working(group.Stream), Events: group.View}, nil)
	}
	return groups
}
