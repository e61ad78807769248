package painter

import (
	"image"
	"image/color"

	"github.com/tracefin/tracefin/model"
)

// flag is a marker or a bookmark.
type flag struct {
	time  model.Time
	label string
	color color.RGBA
}

func (f *Frame) flags() (flags []flag) {
	for _, bookmark := range f.Bookmarks {
		flags = append(flags, flag{bookmark.Time, model.Printable(bookmark.Name), f.Palette.Bookmark})
	}
	if f.A != nil {
		flags = append(flags, flag{*f.A, "A", f.Palette.Marker})
	}
	if f.B != nil {
		flags = append(flags, flag{*f.B, "B", f.Palette.Marker})
	}
	return flags
}

// marks paints the selection, the markers and the bookmarks over the rest.
func (p *Painter) marks(img *image.RGBA, f *Frame) {
	hair, span := p.px(1), f.Grid.Span()
	img = clip(img, f.Ruler.Union(f.Plot))
	p.outlinePicked(img, f)
	line := func(x int, c color.RGBA) { fill(img, image.Rect(x, f.Ruler.Min.Y, x+hair, f.Plot.Max.Y), c) }
	if row := f.Selected; row != nil && span.Contains(row.Time) {
		x := f.X(row.Time)
		line(x, f.Palette.Accent)
		for _, band := range f.Bands {
			if box := f.Visible(band); band.Shows(row) && !box.Empty() {
				outline(img, image.Rect(x-4*hair, box.Min.Y, x+5*hair, box.Max.Y), 2*hair, f.Palette.Accent)
			}
		}
	}
	if f.showsRange() {
		fill(img, image.Rect(f.X(min(*f.A, *f.B)), f.Ruler.Max.Y-p.px(3), f.X(max(*f.A, *f.B)), f.Ruler.Max.Y), f.Palette.Marker)
	}
	for _, mark := range f.flags() {
		if span.Contains(mark.time) {
			line(f.X(mark.time), mark.color)
		}
	}
	for _, s := range p.signs(f) {
		p.pill(img, s.box, s.label, s.ink, s.patch)
		if s.patch == f.Palette.Background {
			outline(img, s.box, hair, s.ink)
		}
	}
}

// showsRange reports whether some of the stretch between the markers is in sight.
func (f *Frame) showsRange() bool {
	return f.A != nil && f.B != nil && f.Grid.Span().Overlaps(model.Span{First: min(*f.A, *f.B), Last: max(*f.A, *f.B)})
}

// sign is a label that lies on the ruler.
type sign struct {
	box        image.Rectangle
	label      string
	ink, patch color.RGBA
}

// signs returns the length between the markers, and the flags in sight.
func (p *Painter) signs(f *Frame) (signs []sign) {
	at := func(x, width int) image.Rectangle {
		return image.Rect(x, f.Ruler.Min.Y+p.px(2), x+width, f.Ruler.Max.Y-p.px(5))
	}
	if f.showsRange() {
		from, to := min(*f.A, *f.B), max(*f.A, *f.B)
		left, right, label := f.X(from), f.X(to), "Δ "+f.Unit.FormatDuration(to-from)
		width := p.small.width(label) + p.px(8)
		x := (left + right - width) / 2
		if right-left < width+p.px(4) {
			if x = right + p.px(18); x+width > f.Plot.Max.X {
				x = left - p.px(18) - width
			}
		}
		signs = append(signs, sign{at(x, width), label, f.Palette.Marker, f.Palette.Background})
	}
	for _, mark := range f.flags() {
		if !f.Grid.Span().Contains(mark.time) {
			continue
		}
		x, width := f.X(mark.time), min(p.small.width(mark.label), p.px(160))+p.px(8)
		// Each marker's flag points away from the other, so close ones both show.
		earlier := f.A != nil && f.B != nil && mark.color == f.Palette.Marker && (mark.label == "A") == (*f.A <= *f.B)
		if earlier && x-width >= f.Plot.Min.X || x+width > f.Plot.Max.X {
			x -= width - p.px(1)
		} else if mark.color == f.Palette.Bookmark && (f.A != nil && *f.A == mark.time || f.B != nil && *f.B == mark.time) {
			x += p.px(16) // Clear of the marker's flag.
		}
		signs = append(signs, sign{at(x, width), mark.label, f.Palette.Background, mark.color})
	}
	return signs
}

// pill writes a label on a patch.
func (p *Painter) pill(img *image.RGBA, box image.Rectangle, label string, ink, patch color.RGBA) {
	fill(img, box, patch)
	box.Min.X, box.Max.X = box.Min.X+p.px(4), box.Max.X-p.px(2)
	p.small.draw(img, box, label, ink)
}
