package painter

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestZoomKeepsItsPlaceAtAnyTime(t *testing.T) {
	for _, start := range []model.Time{0, -5e9, 1798196464e9} {
		limits := Fit(model.Span{First: start, Last: start + 1e12})
		v, pointed := limits, limits.At(0.3)
		for range 200 {
			v = v.Zoom(1.4, 0.3, limits)
		}
		assert.EqualValues(t, minLength, v.Length)
		assert.Less(t, distance(v.At(0.3), pointed), uint64(20))
		assert.Equal(t, v.Start+1, v.Pan(0.1, limits).Start, "a step is a nanosecond")
		assert.Greater(t, v.Zoom(0.999, 0.5, limits).Length, v.Length)
	}
}

func TestViewportsStayWithinExtremeLimits(t *testing.T) {
	for _, span := range []model.Span{
		model.AllTime(), model.NoTime(), {}, {First: model.MaxTime, Last: model.MaxTime}, {First: model.MinTime, Last: model.MinTime}, {First: 0, Last: model.MaxTime},
	} {
		limits := Fit(span)
		assert.False(t, limits.Span().Empty(), span)
		assert.Equal(t, limits, limits.Zoom(1e-30, 1, limits), span)
		for _, fraction := range []float64{0, 1} {
			near := limits.Zoom(1e30, fraction, limits)
			assert.EqualValues(t, minLength, near.Length, span)
			for _, early := range []Viewport{near.Pan(-1e30, limits), near.Reveal(model.MinTime, limits)} {
				assert.Less(t, distance(limits.Start, early.Start), uint64(1<<12), span)
			}
			for _, late := range []Viewport{near.Pan(1e30, limits), near.Reveal(model.MaxTime, limits)} {
				assert.Less(t, distance(limits.Span().Last, late.Span().Last), uint64(1<<12), span)
			}
		}
	}
}
