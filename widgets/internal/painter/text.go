package painter

import (
	"image"
	"image/color"
	"regexp"
	"strings"

	"golang.org/x/image/math/fixed"
)

const ellipsis = '…'

func (f *face) width(text string) int {
	var total fixed.Int26_6
	for _, r := range text {
		total += f.glyph(r).advance
	}
	return total.Ceil()
}

// draw paints printable text at the left of a box, centred in its height, and
// cut with an ellipsis if it is too long. It returns where the text ends.
func (f *face) draw(img *image.RGBA, box image.Rectangle, text string, c color.RGBA) int {
	text, cut := f.fit(text, box.Dx())
	pen, baseline := fixed.I(box.Min.X), box.Min.Y+(box.Dy()+f.capHeight)/2
	put := func(r rune) {
		g := f.glyph(r)
		blend(img, g.masks[int(pen&63)*phases/64], image.Pt(pen.Floor(), baseline), c)
		pen += g.advance
	}
	for _, r := range text {
		put(r)
	}
	if cut && text != "" {
		put(ellipsis)
	}
	return pen.Ceil()
}

// fit returns as much of a text as leaves room for an ellipsis, or all of it.
func (f *face) fit(text string, width int) (start string, cut bool) {
	room, kept := fixed.I(width), 0
	reserve := f.glyph(ellipsis).advance
	for i, r := range text {
		if room >= reserve {
			kept = i
		}
		if room -= f.glyph(r).advance; room < 0 {
			return text[:kept], true
		}
	}
	return text, false
}

// beforeUnit finds the spaces at which no line should break.
var beforeUnit = regexp.MustCompile(`(\d) ([nµm]?s\b|%)`)

// wrap breaks a text between words into lines of at most a width, where it can.
func (f *face) wrap(text string, width int) []string {
	lines := []string{""}
	for word := range strings.SplitAfterSeq(beforeUnit.ReplaceAllString(text, "$1\u00a0$2"), " ") {
		if last := &lines[len(lines)-1]; *last == "" || f.width(*last+strings.TrimSuffix(word, " ")) <= width {
			*last += word
		} else {
			*last = strings.TrimSuffix(*last, " ")
			lines = append(lines, word)
		}
	}
	return lines
}

func blend(img *image.RGBA, mask *image.Alpha, origin image.Point, c color.RGBA) {
	r := mask.Rect.Add(origin).Intersect(img.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := rowOf(img, r, y)
		for x, coverage := range mask.Pix[mask.PixOffset(r.Min.X-origin.X, y-origin.Y):][:r.Dx()] {
			if coverage == 0 {
				continue
			}
			p, over, under := row[4*x:4*x+3:4*x+3], uint32(coverage), 255-uint32(coverage)
			p[0] = uint8((uint32(p[0])*under + uint32(c.R)*over) / 255)
			p[1] = uint8((uint32(p[1])*under + uint32(c.G)*over) / 255)
			p[2] = uint8((uint32(p[2])*under + uint32(c.B)*over) / 255)
		}
	}
}
