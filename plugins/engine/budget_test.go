package engine_test

import (
	"context"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
)

const budget = 4 << 20

func roomIn(view *stream.View) int {
	return sort.Search(budget, func(bytes int) bool { return !view.Reserve(int64(bytes)) || !view.Reserve(-int64(bytes)) })
}

// addHeavySpan adds 10 KB to a lane.
func addHeavySpan(s plugins.Stream, t model.Time) {
	s.Lane(plugins.LaneSpec{Name: "heavy"}).Add(plugins.Span{Start: t, End: t + 1, Label: model.Ticks.Format(t) + strings.Repeat("x", 10_000)})
}

func glutton(trusted bool, then func(*plugins.Event)) *plugins.Plugin {
	return plugin("glutton", trusted, func(s plugins.Stream) {
		s.On("mark", func(e *plugins.Event) {
			addHeavySpan(s, e.Time)
			then(e)
		})
	})
}

func TestTheBudgetIsGivenBack(t *testing.T) {
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		var halfway func()
		job := jobOn(t, budget, marks(200), glutton(trusted, func(e *plugins.Event) {
			if e.Time == 100 {
				halfway()
			}
		}))
		room := roomIn(job.View)

		halfway = func() {}
		results := finish(t, job)
		assert.InDelta(t, room-2_000_000, roomIn(job.View), 300_000)
		results.Release()
		results.Release()
		assert.Equal(t, room, roomIn(job.View), "once released")

		halfway = func() { panic("on purpose") }
		require.Error(t, finish(t, job)[0].Err())
		assert.Equal(t, room, roomIn(job.View), "once failed")

		ctx, cancel := context.WithCancel(t.Context())
		halfway = cancel
		_, err := job.Run(ctx)
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, room, roomIn(job.View), "once cancelled")
	})
}

func TestOutgrowingTheBudgetKeepsWhatWasMade(t *testing.T) {
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		var last, end model.Time
		greedy := plugin("greedy", trusted, func(s plugins.Stream) {
			s.Fail(glutton(trusted, func(e *plugins.Event) { last = e.Time }).Attach(s))
			s.Lane(plugins.LaneSpec{Name: "open"}).Begin(1, 0, "")
			s.OnEnd(func(_ context.Context, t model.Time) { end = t })
		})
		job := jobOn(t, budget, marks(1000), greedy, witness(trusted))
		room := roomIn(job.View)
		results := finish(t, job)
		require.NoError(t, results[0].Err())
		assert.InDelta(t, room/10_000, int(last), 30)
		assert.Equal(t, last, end)
		for span := range results[0].Lanes[0].Over(model.AllTime()) {
			assert.Equal(t, last, span.End, "an open span ends where the plugin stopped")
		}
		assert.Equal(t, int(last), results[0].Lanes[1].Len())
		require.Len(t, results.Faults(), 1)
		assert.EqualError(t, results.Faults()[0], "plugin greedy, stream top: it stopped at "+model.Nanoseconds.Format(last)+", where its lanes outgrew the memory budget")
		assert.Equal(t, 1000, results[1].Lanes[0].Len())
	})
}

func TestAPluginThatSawEverythingIsNotSaidToHaveStopped(t *testing.T) {
	result := finish(t, jobOn(t, budget, marks(10), plugin("late", false, func(s plugins.Stream) {
		s.On("mark", func(*plugins.Event) {})
		s.OnEnd(func(context.Context, model.Time) {
			for t := range model.Time(500) {
				addHeavySpan(s, t)
			}
		})
	})))[0]
	assert.NoError(t, result.Cut)
	assert.Equal(t, 500, result.Lanes[0].Len())
}
