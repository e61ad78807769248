package painter

import (
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// ruler paints the times above the plot, and the length in sight above the
// lanes' names.
func (p *Painter) ruler(img *image.RGBA, f *Frame) {
	top, bottom, hair := f.Ruler.Min.Y, f.Ruler.Max.Y, p.px(1)
	fill(img, image.Rect(0, top, f.Plot.Max.X, bottom), f.Palette.Background)
	fill(img, image.Rect(0, bottom-hair, f.Plot.Max.X, bottom), f.Palette.Line)
	if f.Empty != "" {
		return
	}
	unit, span := f.Unit, f.Grid.Span()
	p.length(img, image.Rect(p.px(8), top, f.Plot.Min.X-hair, bottom-p.px(3)), unit.FormatDuration(f.Viewport.Length), " shown", f.Palette.Text)

	step, parts := p.rulerStep(f, unit)
	minor, signs := max(step/parts, 1), p.signs(f)
	for t := span.First / minor * minor; t <= span.Last; t += minor {
		if t < span.First {
			continue
		}
		x := f.X(t)
		if t%step != 0 {
			fill(img, image.Rect(x, bottom-p.px(5), x+hair, bottom), f.Palette.Line)
			continue
		}
		f.lines = append(f.lines, x)
		fill(img, image.Rect(x, top+p.px(5), x+hair, bottom), f.Palette.Muted)
		label := rulerLabel(unit, t, step)
		box := image.Rect(x+p.px(4), top, x+p.px(4)+p.small.width(label), bottom-p.px(3))
		// A time that is half covered would read as another.
		if box.Max.X <= f.Plot.Max.X && !slices.ContainsFunc(signs, func(s sign) bool { return s.box.Overlaps(box) }) {
			p.small.draw(img, box, label, f.Palette.Muted)
		}
	}
}

// length writes a duration, and what it is the length of if there is room.
func (p *Painter) length(img *image.RGBA, box image.Rectangle, duration, what string, ink color.RGBA) {
	if p.small.width(duration+what) <= box.Dx() {
		duration += what
	}
	p.small.draw(img, box, duration, ink)
}

// rulerStep returns the shortest round step whose labels do not touch, and the
// number of parts that minor marks cut it into.
func (p *Painter) rulerStep(f *Frame, unit model.Unit) (step, parts model.Time) {
	span := f.Grid.Span()
	for power := model.Time(1); ; power *= 10 {
		for _, round := range [...]struct{ digit, parts model.Time }{{1, 5}, {2, 4}, {5, 5}} {
			step = round.digit * power
			needed := p.px(36) + max(p.small.width(rulerLabel(unit, span.First, step)), p.small.width(rulerLabel(unit, span.Last, step)))
			if step >= 1e18 || float64(step)/float64(f.Viewport.Length)*float64(f.Plot.Dx()) >= float64(needed) {
				return step, round.parts
			}
		}
	}
}

// rulerLabel prints a time with just the decimals that a step needs.
func rulerLabel(unit model.Unit, t, step model.Time) string {
	if unit == model.Ticks {
		return unit.Format(t)
	}
	decimals := 9
	for ; step%10 == 0 && decimals > 0; step /= 10 {
		decimals--
	}
	return groupDecimals(string(unit.Append(nil, t, decimals))) + " s"
}

// groupDecimals sets milliseconds, microseconds and nanoseconds apart.
func groupDecimals(seconds string) string {
	point := strings.IndexByte(seconds, '.')
	for at := point + 4; point >= 0 && at < len(seconds); at += 4 {
		seconds = seconds[:at] + " " + seconds[at:]
	}
	return seconds
}

// FormatTime prints a time in full, as the ruler and the list do.
func FormatTime(unit model.Unit, t model.Time) string { return groupDecimals(unit.Format(t)) }
