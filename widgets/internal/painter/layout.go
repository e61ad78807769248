package painter

import (
	"image"
	"sort"

	"github.com/tracefin/tracefin/stream"
)

const (
	rulerHeight   = 26
	gutterWidth   = 84
	headerHeight  = 22
	minLaneHeight = 22
	maxLaneHeight = 64
)

// Layout is where the parts of a timeline lie, in pixels.
type Layout struct {
	// Plot is the part of the image that shows times: below the ruler, and right
	// of the lanes' names.
	Plot image.Rectangle
	// Bands lists the headers and lanes from the top down.
	Bands []Band
}

// Band is a stream's header, or one of its lanes.
type Band struct {
	Stream *stream.Stream
	// Position is the stream's among the view's.
	Position int
	// Lane is a position in the view's lanes, or -1 for a header.
	Lane, CPU int
	// Top is measured from the first band, whatever the scroll.
	Top, Height int
}

// Layout shares an image's height between a view's lanes, within what is legible.
func (p *Painter) Layout(view *stream.View, size image.Point) Layout {
	streams, lanes := view.Streams(), view.Lanes()
	l := Layout{Plot: image.Rect(0, 0, max(size.X, p.px(gutterWidth)+1), max(size.Y, p.px(rulerHeight)+1))}
	l.Plot.Min = image.Pt(p.px(gutterWidth), p.px(rulerHeight))
	laneHeight := (l.Plot.Dy() - len(streams)*p.px(headerHeight)) / max(len(lanes), 1)
	laneHeight = min(max(laneHeight, p.px(minLaneHeight)), p.px(maxLaneHeight))

	l.Bands = make([]Band, 0, len(streams)+len(lanes))
	next := 0
	for position, s := range streams {
		l.Bands = append(l.Bands, Band{Stream: s, Position: position, Lane: -1, Top: l.Height(), Height: p.px(headerHeight)})
		for ; next < len(lanes) && lanes[next].Stream == s; next++ {
			l.Bands = append(l.Bands, Band{Stream: s, Position: position, Lane: next, CPU: lanes[next].CPU, Top: l.Height(), Height: laneHeight})
		}
	}
	return l
}

// Height returns the height of all the bands.
func (l *Layout) Height() int {
	if len(l.Bands) == 0 {
		return 0
	}
	last := l.Bands[len(l.Bands)-1]
	return last.Top + last.Height
}

// MaxScroll returns how far the bands can scroll.
func (l *Layout) MaxScroll() int { return max(l.Height()-l.Plot.Dy(), 0) }

// bandFrom returns the position of the first band that ends below a height.
func (l *Layout) bandFrom(top int) int {
	return sort.Search(len(l.Bands), func(i int) bool { return l.Bands[i].Top+l.Bands[i].Height > top })
}

// BandOf returns the band of one of the view's lanes.
func (l *Layout) BandOf(lane int) Band {
	for _, band := range l.Bands[min(lane, len(l.Bands)):] {
		if band.Lane == lane {
			return band
		}
	}
	return Band{Lane: -1}
}
