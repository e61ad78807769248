package painter

import (
	"math"

	"github.com/tracefin/tracefin/model"
)

// minLength is the closest zoom: a few nanoseconds across the whole timeline.
const minLength = 10

// Viewport is the times that a timeline shows, from Start up to Start+Length.
type Viewport struct {
	Start, Length model.Time
}

// Exactly returns the viewport of a span, with no margin.
func Exactly(span model.Span) Viewport {
	if span.Empty() {
		return Viewport{Length: 1e9}
	}
	return Between(span.First, span.Last)
}

// Between returns the viewport from one time to another, both included. It is
// cut to where sums of its times cannot overflow.
func Between(first, last model.Time) Viewport {
	const earliest, latest = -3 << 60, 5 << 60
	first = min(max(first, earliest), latest)
	return Viewport{first, min(max(min(max(last, first), latest).Add(-first), 0), 7<<60) + 1}
}

// Fit returns a viewport of a span, with margins that keep its ends in sight.
func Fit(span model.Span) Viewport {
	v := Exactly(span)
	margin := max(v.Length/100, minLength/2)
	return Viewport{v.Start - margin, v.Length + 2*margin}
}

// Span returns the times in the viewport.
func (v Viewport) Span() model.Span { return model.Span{First: v.Start, Last: v.Start + v.Length - 1} }

// At returns the time at a fraction of the width.
func (v Viewport) At(fraction float64) model.Time {
	return v.Start + model.Time(math.Floor(fraction*float64(v.Length)))
}

// Zoom magnifies by a factor, keeping the time at a fraction of the width in place.
func (v Viewport) Zoom(factor, fraction float64, limits Viewport) Viewport {
	length := model.Time(min(math.Round(float64(v.Length)/factor), float64(limits.Length)))
	// Rounding must not swallow a small step at the closest zooms.
	if factor > 1 {
		length = min(length, v.Length-1)
	} else if factor < 1 {
		length = max(length, v.Length+1)
	}
	length = min(max(length, minLength), limits.Length)
	return Viewport{v.Start + model.Time(math.Round(fraction*float64(v.Length-length))), length}.Within(limits)
}

// Pan moves later in time by a fraction of the width.
func (v Viewport) Pan(fraction float64, limits Viewport) Viewport {
	fraction = min(max(fraction, -float64(limits.Length)/float64(v.Length)), float64(limits.Length)/float64(v.Length))
	v.Start = v.Start.Add(model.Time(math.Round(fraction * float64(v.Length))))
	return v.Within(limits)
}

// Reveal centres on t if it is out of sight.
func (v Viewport) Reveal(t model.Time, limits Viewport) Viewport {
	if v.Span().Contains(t) {
		return v
	}
	return Viewport{t.Add(-v.Length / 2), v.Length}.Within(limits)
}

// Within moves and shrinks v to lie inside the limits.
func (v Viewport) Within(limits Viewport) Viewport {
	v.Length = min(v.Length, limits.Length)
	v.Start = min(max(v.Start, limits.Start), limits.Start+limits.Length-v.Length)
	return v
}
