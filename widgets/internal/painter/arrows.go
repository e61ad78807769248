package painter

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/widgets/state"
)

// Arrows that crowd would hide the lanes, so they show only on zooming in. Each of
// a lane's needs arrowSpacing points on average, and arrowMargin to either side.
const (
	arrowSpacing = 40
	arrowMargin  = 8
)

type point struct{ x, y float64 }

// arrows paints those that end on the lanes in sight.
func (p *Painter) arrows(img *image.RGBA, f *Frame) {
	type arrow struct {
		from plugins.Point
		to   model.Time
	}
	img = clip(img, f.Plot)
	for _, band := range f.BandsInSight() {
		if band.Lane == nil || band.Lane.Made.Lane == nil || band.Lane.Role != Ordinary {
			continue
		}
		var arrows []arrow
		made, most := band.Lane.Made, f.Plot.Dx()/p.px(arrowSpacing)
		shown := f.Grid.Span().Shift(-made.Offset)
		for from, to := range made.Arrows(model.Span{First: shown.First, Last: model.MaxTime}) {
			if from.Time > shown.Last {
				break
			}
			if arrows = append(arrows, arrow{from, to}); len(arrows) > most {
				arrows = nil
				break
			}
		}
		margin := f.Viewport.Length / model.Time(f.Plot.Dx()) * model.Time(p.px(arrowMargin))
		for i, one := range arrows {
			crowded := i > 0 && one.to-arrows[i-1].to < margin || i+1 < len(arrows) && arrows[i+1].to-one.to < margin
			if tail, found := f.tailOf(band, one.from); found && (!crowded || one.to-one.from.Time > 2*margin) && (!tail.Pinned() == !band.Pinned() || !f.Visible(tail).Empty()) {
				from, to := f.pointOn(tail, one.from.Time.Add(made.Offset)), f.pointOn(band, one.to.Add(made.Offset))
				// From the edge of the bar, clear of its label.
				from.y += math.Copysign(0.22*float64(tail.Height), to.y-from.y)
				// Its shadow keeps it in sight where it crosses a bar as light as itself.
				p.arrow(img, point{from.x, from.y + 1}, point{to.x, to.y + 1}, f.Palette.Background)
				p.arrow(img, from, to, f.Palette.Text)
			}
		}
	}
}

// tailOf returns where an arrow to a band starts. A panel's arrows join its own lanes.
func (f *Frame) tailOf(head Band, at plugins.Point) (Band, bool) {
	for _, band := range f.Bands {
		if head.Lane.Drawn && band.Lane != nil && band.Lane.Drawn && band.Lane.Child && band.Lane.Made.Owner == plugins.OfTask(at.PID) {
			return band, true
		}
	}
	return f.bandOf(head.Group, at)
}

// bandOf returns the lane of a point's task in a group, or else that of its CPU.
func (f *Frame) bandOf(group *Group, at plugins.Point) (Band, bool) {
	for _, wanted := range []state.Lane{{Kind: state.TaskLane, Number: int(at.PID)}, {Kind: state.CPULane, Number: at.CPU}} {
		if i := slices.IndexFunc(f.Bands, func(b Band) bool {
			return b.Group == group && b.Lane != nil && b.Lane.Kind == wanted.Kind && b.Lane.Number == wanted.Number
		}); i >= 0 {
			return f.Bands[i], true
		}
	}
	return Band{}, false
}

// pointOn may lie outside the image.
func (f *Frame) pointOn(band Band, t model.Time) point {
	box, x := f.bounds(band), float64(f.X(t))
	if !f.Grid.Span().Contains(t) {
		x = float64(f.Plot.Min.X) + float64(t.Add(-f.Viewport.Start))/float64(f.Viewport.Length)*float64(f.Plot.Dx())
	}
	return point{x, float64(box.Min.Y) + 0.35*float64(box.Dy())}
}

func (p *Painter) arrow(img *image.RGBA, from, to point, ink color.RGBA) {
	length := math.Hypot(to.x-from.x, to.y-from.y)
	if length == 0 {
		return
	}
	back := point{(from.x - to.x) / length, (from.y - to.y) / length}
	// From an end that is in sight, and no more of it than the image can show.
	if length = min(length, float64(img.Rect.Dx()+img.Rect.Dy())); to.x < float64(img.Rect.Max.X) {
		stroke(img, to, back, length, ink)
	} else if from.x >= float64(img.Rect.Min.X) {
		stroke(img, from, point{-back.x, -back.y}, length, ink)
	}
	for spread := -0.45; spread < 0.46 && to.x < float64(img.Rect.Max.X); spread += 0.15 {
		stroke(img, to, point{back.x - spread*back.y, back.y + spread*back.x}, float64(p.px(7)), ink)
	}
	if dot := p.px(2); math.Abs(from.x) < math.MaxInt16 {
		fill(img, image.Rect(-dot, -dot, dot+1, dot+1).Add(image.Pt(int(from.x), int(from.y))), ink)
	}
}

// stroke paints a smooth hair line, by sharing each step between two pixels.
func stroke(img *image.RGBA, from, direction point, length float64, ink color.RGBA) {
	major := max(math.Abs(direction.x), math.Abs(direction.y))
	shade := func(at image.Point, share float64) {
		if at.In(img.Rect) {
			img.SetRGBA(at.X, at.Y, mix(img.RGBAAt(at.X, at.Y), ink, float32(0.85*share)))
		}
	}
	for step := range int(length*major) + 1 {
		x, y := from.x+direction.x/major*float64(step), from.y+direction.y/major*float64(step)
		at, beside, share := image.Pt(int(math.Floor(x)), int(math.Round(y))), image.Pt(1, 0), x-math.Floor(x)
		if major == math.Abs(direction.x) {
			at, beside, share = image.Pt(int(math.Round(x)), int(math.Floor(y))), image.Pt(0, 1), y-math.Floor(y)
		}
		shade(at, 1-share)
		shade(at.Add(beside), share)
	}
}
