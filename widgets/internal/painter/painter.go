// Package painter draws the timeline and the event list into images. It knows
// nothing of the toolkit, so the window and `tracefin render` share it. Start
// with [Painter.Timeline].
//
// Sizes are in points, and a painter's scale turns them into pixels.
package painter

import (
	"math"
	"sync"
)

// Painter draws at one scale. It is safe for concurrent use.
type Painter struct {
	scale                float64
	regular, small, bold *face
	// brushes holds the buffers for painting a lane.
	brushes sync.Pool
}

// New returns a painter of the given number of pixels to a point.
func New(fonts Fonts, scale float64) *Painter {
	return &Painter{
		scale: scale, regular: fonts.regular(13 * scale), small: fonts.regular(11.5 * scale), bold: fonts.bold(13 * scale),
		brushes: sync.Pool{New: func() any { return new(brush) }},
	}
}

// Scale returns the number of pixels to a point.
func (p *Painter) Scale() float64 { return p.scale }

// px turns points into pixels, and never into none.
func (p *Painter) px(points int) int { return max(int(math.Round(float64(points)*p.scale)), 1) }
