package painter

import (
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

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
	length, gutter := unit.FormatDuration(f.shownLength()), image.Rect(p.px(8), top, f.Plot.Min.X-hair, bottom-p.px(3))

	step, parts := p.rulerStep(f, unit)
	minor, signs := max(step/parts, 1), p.signs(f)
	origin := originOf(span.First, step)
	if origin != 0 {
		label := originLabel(unit, origin, step) + " +"
		box := image.Rect(f.Plot.Min.X, top, f.Plot.Min.X+p.small.width(label)+p.px(12), bottom-p.px(3))
		// Where a marker's flag lies, the origin goes above the lanes' names, or else to the other end.
		for _, shift := range []int{0, -box.Dx(), f.Plot.Dx() - box.Dx(), f.Plot.Dx() / 4} {
			at := box.Add(image.Pt(shift, 0))
			if (shift >= 0 || at.Min.X >= gutter.Min.X+p.small.width(length)) && !slices.ContainsFunc(signs, func(s sign) bool { return s.box.Overlaps(at) }) {
				signs, gutter.Max.X = append(signs, sign{box: at}), min(gutter.Max.X, at.Min.X)
				defer p.pill(img, at.Inset(p.px(2)), label, f.Palette.Text, f.Palette.Header)
				break
			}
		}
	}
	p.length(img, gutter, length, " shown", f.Palette.Text)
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
		label := offsetLabel(unit, t-origin, step)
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
			needed := p.px(44) + p.small.width(offsetLabel(unit, (span.Last-originOf(span.First, step))/step*step, step))
			if step >= 1e18 || float64(step)/float64(f.Viewport.Length)*float64(f.Plot.Dx()) >= float64(needed) {
				return step, round.parts
			}
		}
	}
}

// shownLength leaves out the margins of the widest view.
func (f *Frame) shownLength() model.Time {
	if o := f.Overview; o != nil && f.Viewport == o.Whole {
		return o.Length
	}
	return f.Viewport.Length
}

// originStep returns the power of ten that the origin of a ruler is a multiple of.
func originStep(step model.Time) model.Time {
	power := model.Time(1)
	for power < 1e18 && power <= step {
		power *= 10
	}
	return power
}

// originOf returns the round time, at or before the first in sight, that a ruler counts from.
func originOf(first, step model.Time) model.Time {
	power := originStep(step)
	return first - (first%power+power)%power
}

// originLabel prints an origin with just the decimals that it can have.
func originLabel(unit model.Unit, origin, step model.Time) string {
	if unit == model.Ticks {
		return unit.Format(origin)
	}
	decimals := 9
	for power := originStep(step); power >= 10 && decimals > 0; power /= 10 {
		decimals--
	}
	return groupDecimals(string(unit.Append(nil, origin, decimals))) + " s"
}

// offsetLabel prints a multiple of a step exactly, in the largest unit that allows.
func offsetLabel(unit model.Unit, offset, step model.Time) string {
	if unit == model.Ticks {
		return humanize.Comma(int64(offset))
	}
	names := []string{" ns", " µs", " ms", " s"}
	for ; step%1000 == 0 && len(names) > 1; names = names[1:] {
		offset, step = offset/1000, step/1000
	}
	return humanize.Comma(int64(offset)) + names[0]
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
