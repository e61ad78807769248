package painter

import (
	"context"
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// overviewColumns is the overview's resolution, whatever its width.
const overviewColumns = 600

// Overview is the whole trace in small. It takes in every lane, so it is made
// when the data changes and not for each frame.
type Overview struct {
	Whole Viewport
	// Length is from the first event to the last. Whole has margins around those.
	Length model.Time
	// density holds each column's height, from 0 to 1, and hits whether a search
	// found something there.
	density []float64
	hits    []bool
}

// NewOverview sums up a view's events, and a search's hits if that is not nil.
func NewOverview(ctx context.Context, whole Viewport, events, hits *stream.View) *Overview {
	grid := stream.NewGrid(whole.Start, whole.Length, overviewColumns)
	rates := func(view *stream.View) []float64 {
		sums, pixels := make([]float64, grid.Columns()), make([]stream.Pixel, grid.Columns())
		for lane := range view.Lanes() {
			view.Pixels(ctx, lane, grid, pixels)
			for x, pixel := range pixels {
				sums[x] += float64(pixel.Events) / float64(grid.Column(x).Last-grid.Column(x).First+1)
			}
		}
		return sums
	}
	o := &Overview{Whole: whole, density: rates(events), hits: make([]bool, grid.Columns())}
	if most := slices.Max(o.density); most > 0 {
		for x, rate := range o.density {
			o.density[x] = math.Sqrt(rate / most)
		}
	}
	if hits != nil {
		for x, rate := range rates(hits) {
			o.hits[x] = rate > 0
		}
	}
	return o
}

// StripTime returns the time that the overview shows at x in the image.
func (f *Frame) StripTime(x int) model.Time {
	return f.Overview.Whole.At(min(max(float64(x-f.Strip.Min.X)/float64(f.Strip.Dx()), 0), 1))
}

func (f *Frame) stripX(t model.Time) int {
	whole := f.Overview.Whole
	share := (float64(t) - float64(whole.Start)) / float64(whole.Length)
	if whole.Span().Contains(t) {
		share = float64(t-whole.Start) / float64(whole.Length)
	}
	return f.Strip.Min.X + int(min(max(share, 0), 1)*float64(f.Strip.Dx()-1))
}

func (p *Painter) overview(img *image.RGBA, f *Frame) {
	o, strip, palette, hair := f.Overview, f.Strip, &f.Palette, p.px(1)
	if o == nil {
		return
	}
	fill(img, image.Rect(0, 0, strip.Max.X, strip.Max.Y), palette.Header)
	if f.Empty != "" {
		return
	}
	if o.Length > 0 {
		p.length(img, image.Rect(p.px(8), 0, strip.Min.X, strip.Max.Y), f.Unit.FormatDuration(o.Length), " in all", palette.Muted)
	}
	window := image.Rect(f.stripX(f.Viewport.Start)-hair, 0, f.stripX(f.Viewport.Span().Last)+2*hair, strip.Max.Y)
	fill(img, window, palette.Background)
	for column, density := range o.density {
		left := strip.Min.X + column*strip.Dx()/len(o.density)
		right := max(strip.Min.X+(column+1)*strip.Dx()/len(o.density), left+1)
		if height := int(math.Ceil(density * float64(strip.Dy()-p.px(4)))); height > 0 {
			fill(img, image.Rect(left, strip.Max.Y-height, right, strip.Max.Y), mix(palette.Muted, palette.Header, 0.45))
		}
	}
	for column, hit := range o.hits {
		if left := strip.Min.X + column*strip.Dx()/len(o.hits); hit {
			fill(img, image.Rect(left, hair, left+max(strip.Dx()/len(o.hits), 2*hair), strip.Dy()/2), palette.Hit)
		}
	}
	for s := range f.gaps {
		for _, hole := range f.holes(s) {
			triangle(img, image.Pt(f.stripX(hole.Span.First), p.px(3)), p.px(4), down, palette.Lost)
		}
	}
	for _, mark := range f.flags() {
		fill(img, image.Rect(f.stripX(mark.time), 0, f.stripX(mark.time)+hair, strip.Max.Y), mark.color)
	}
	outline(img, window, hair, palette.Accent)
	for i := len(f.Pins) - 1; i >= 0; i-- {
		box := f.pinBox(i)
		fill(img, image.Rect(f.stripX(f.Pins[i].Time), box.Min.Y, f.stripX(f.Pins[i].Time)+hair, strip.Max.Y), palette.Lost)
		fill(img, box, palette.Lost)
		number := strconv.Itoa(i + 1)
		box.Min.X += (box.Dx() - p.small.width(number)) / 2
		p.small.draw(img, box, number, palette.Background)
	}
}

func (f *Frame) pinBox(pin int) image.Rectangle {
	side := f.Strip.Dy() * 3 / 4
	left := min(max(f.stripX(f.Pins[pin].Time)-side/2, f.Strip.Min.X), f.Strip.Max.X-side)
	return image.Rect(left, 0, left+side, side)
}

// PinAt returns the position among the scene's of the pin at a point of the image, or -1.
func (f *Frame) PinAt(at image.Point) int {
	for i := range f.Pins {
		if f.Overview != nil && at.In(f.pinBox(i)) {
			return i
		}
	}
	return -1
}
