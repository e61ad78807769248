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
	if f.A != nil && f.B != nil {
		p.difference(img, f, min(*f.A, *f.B), max(*f.A, *f.B))
	}
	for _, mark := range f.flags() {
		if !span.Contains(mark.time) {
			continue
		}
		x, width := f.X(mark.time), min(p.small.width(mark.label), p.px(160))+p.px(8)
		line(x, mark.color)
		// Each marker's flag points away from the other, so close ones both show.
		earlier := f.A != nil && f.B != nil && mark.color == f.Palette.Marker && (mark.label == "A") == (*f.A <= *f.B)
		if earlier && x-width >= f.Plot.Min.X || x+width > f.Plot.Max.X {
			x -= width - hair
		} else if mark.color == f.Palette.Bookmark && (f.A != nil && *f.A == mark.time || f.B != nil && *f.B == mark.time) {
			x += p.px(16) // Clear of the marker's flag.
		}
		p.pill(img, image.Rect(x, f.Ruler.Min.Y+2*hair, x+width, f.Ruler.Max.Y-5*hair), mark.label, f.Palette.Background, mark.color)
	}
}

// difference paints the stretch between the markers, and its length.
func (p *Painter) difference(img *image.RGBA, f *Frame, from, to model.Time) {
	if !f.Grid.Span().Overlaps(model.Span{First: from, Last: to}) {
		return
	}
	left, right := f.X(from), f.X(to)
	fill(img, image.Rect(left, f.Ruler.Max.Y-p.px(3), right, f.Ruler.Max.Y), f.Palette.Marker)
	label := "Δ " + f.Unit.FormatDuration(to-from)
	width := p.small.width(label) + p.px(8)
	x := (left + right - width) / 2
	if right-left < width+p.px(4) {
		if x = right + p.px(18); x+width > f.Plot.Max.X {
			x = left - p.px(18) - width
		}
	}
	box := image.Rect(x, f.Ruler.Min.Y+p.px(2), x+width, f.Ruler.Max.Y-p.px(5))
	p.pill(img, box, label, f.Palette.Marker, f.Palette.Background)
	outline(img, box, p.px(1), f.Palette.Marker)
}

// pill writes a label on a patch.
func (p *Painter) pill(img *image.RGBA, box image.Rectangle, label string, ink, patch color.RGBA) {
	fill(img, box, patch)
	box.Min.X, box.Max.X = box.Min.X+p.px(4), box.Max.X-p.px(2)
	p.small.draw(img, box, label, ink)
}
