package engine_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
)

// lanesOf returns what a function makes in a stream that ends at 100.
func lanesOf(t *testing.T, fill func(s plugins.Stream, lane plugins.Lane)) []*engine.Lane {
	t.Helper()
	result := finish(t, jobOn(t, 0, marks(100), plugin("p", true, func(s plugins.Stream) { fill(s, s.Lane(plugins.LaneSpec{Name: "l"})) })))[0]
	require.NoError(t, result.Err())
	return result.Lanes
}

// spans is a lane, while it fills or after.
type spans interface {
	Over(times model.Span) iter.Seq[plugins.Span]
}

func spansOf(lane spans) []plugins.Span { return slices.Collect(lane.Over(model.AllTime())) }

func TestRowsEqualBruteForce(t *testing.T) {
	for seed := range uint64(30) {
		var (
			random = rand.New(rand.NewPCG(seed, 0))
			want   []plugins.Span
		)
		check := func(lane spans) {
			slices.SortStableFunc(want, func(a, b plugins.Span) int { return cmp.Compare(a.Row, b.Row) })
			require.Equal(t, want, spansOf(lane), "seed %d", seed)
			times := model.Span{First: model.Time(random.IntN(3000) - 500)}
			times.Last = times.First + model.Time(random.IntN(200))
			touching := slices.DeleteFunc(slices.Clone(want), func(s plugins.Span) bool { return s.End < times.First || s.Start > times.Last })
			assert.Equal(t, touching, slices.AppendSeq([]plugins.Span{}, lane.Over(times)), "seed %d", seed)
		}
		check(lanesOf(t, func(s plugins.Stream, lane plugins.Lane) {
			kinds := []plugins.Kind{0, s.Kind(plugins.Style{Faint: true}), s.Kind(plugins.Style{})}
			for i := range 300 {
				start := model.Time(10*i - 500 + random.IntN(40))
				span := plugins.Span{
					Start: start, End: start + model.Time(random.IntN(60)), Row: random.IntN(3),
					Kind: kinds[random.IntN(3)], Label: fmt.Sprint(random.IntN(5)), Value: random.Int64N(7) - 3,
				}
				lane.Add(span)
				for slices.ContainsFunc(want, func(s plugins.Span) bool { return s.Row == span.Row && s.End > span.Start }) {
					span.Row++
				}
				want = append(want, span)
			}
			check(lane)
		})[0])
	}
}

func TestSpansNest(t *testing.T) {
	lane := lanesOf(t, func(_ plugins.Stream, lane plugins.Lane) {
		_, wasOpen := lane.End(1)
		assert.False(t, wasOpen)
		lane.Begin(10, 0, "outer")
		lane.Begin(20, 0, "inner")
		assert.Equal(t, 2, lane.Depth())
		inner, _ := lane.End(30)
		assert.Equal(t, plugins.Span{Start: 20, End: 30, Row: 1, Label: "inner"}, inner)
		lane.Begin(40, 0, "backwards")
		lane.End(35)
	})[0]
	assert.Equal(t, []plugins.Span{
		{Start: 10, End: 100, Label: "outer"}, {Start: 20, End: 30, Row: 1, Label: "inner"}, {Start: 40, End: 40, Row: 1, Label: "backwards"},
	}, spansOf(lane))
}

func TestOddSpansAreKept(t *testing.T) {
	lane := lanesOf(t, func(_ plugins.Stream, lane plugins.Lane) {
		for i := range model.Time(130) {
			lane.Add(plugins.Span{Start: 0, End: 10 + i, Row: -1, Kind: math.MaxUint32})
		}
		lane.Add(plugins.Span{Start: 0, End: 5, Row: math.MaxInt})
	})[0]
	spans := spansOf(lane)
	require.Len(t, spans, 131)
	assert.Equal(t, []plugins.Span{
		{Start: 0, End: 137, Row: 127}, {Start: 137, End: 138, Row: 127}, {Start: 138, End: 139, Row: 127}, {Start: 139, End: 139, Row: 127},
	}, spans[127:])
}

func TestCountersAndArrows(t *testing.T) {
	lanes := lanesOf(t, func(s plugins.Stream, lane plugins.Lane) {
		lane.Arrow(plugins.Point{Time: 5, CPU: 2, PID: 7}, 9)
		lane.Arrow(plugins.Point{Time: 30, CPU: -1, PID: model.NoPID}, 20)
		s.Lane(plugins.LaneSpec{Name: "empty"})
		s.Lane(plugins.LaneSpec{Name: "hidden", Display: plugins.Hidden}).Add(plugins.Span{End: 1})
		for i, level := range []float64{1, -2.5, math.NaN(), math.Inf(1), 4} {
			s.Counter(plugins.LaneSpec{Name: "l", Owner: plugins.OfCPU(1)}).Set(model.Time(10*i), level)
		}
	})
	require.Len(t, lanes, 2)
	assert.Equal(t, map[plugins.Point]model.Time{{Time: 5, CPU: 2, PID: 7}: 9, {Time: 30, CPU: -1, PID: model.NoPID}: 20}, maps.Collect(lanes[0].Arrows(model.AllTime())))
	var steps []string
	for step := range lanes[1].Rows[0].Spans(model.AllTime()) {
		steps = append(steps, fmt.Sprint(step.Start, step.End, step.Level()))
	}
	assert.Equal(t, []string{"0 10 1", "10 20 -2.5", "40 100 4"}, steps)
	assert.Equal(t, "CPU 1 l", lanes[1].Title())
}
