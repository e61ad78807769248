package engine_test

import (
	"context"
	"fmt"
	"image/color"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

func TestLossesAreToldWhereTheyBegin(t *testing.T) {
	mark := func(t model.Time) testtrace.Event { return testtrace.Event{Time: t, Type: testtrace.Mark} }
	loss := func(t model.Time) testtrace.Event { return testtrace.Event{Time: t, Type: testtrace.Loss} }
	s := testtrace.Stream("top",
		[]testtrace.Event{mark(10), mark(20), loss(50), mark(50), loss(70)},
		[]testtrace.Event{loss(15), mark(15), mark(30), mark(40)})
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		var all, alone []string
		listen := func(events string, told *[]string) *plugins.Plugin {
			return plugin("p", trusted, func(s plugins.Stream) {
				s.On(events, func(e *plugins.Event) { *told = append(*told, fmt.Sprint(e.Time)) })
				s.OnLoss(func(loss plugins.Loss) { *told = append(*told, fmt.Sprint(loss)) })
				s.OnEnd(func(_ context.Context, end model.Time) { *told = append(*told, fmt.Sprint("end ", end)) })
			})
		}
		finish(t, jobOn(t, 0, []*stream.Stream{s}, listen("*", &all), listen("absent", &alone)))
		assert.Equal(t, []string{"10", "{1 lost {10 15}}", "15", "20", "{0 lost {20 50}}", "30", "40", "50", "{0 lost {50 70}}", "end 70"}, all)
		assert.Equal(t, []string{"{1 lost {10 15}}", "{0 lost {20 50}}", "{0 lost {50 70}}", "end 70"}, alone)
	})
}

func TestEachStreamIsAttachedApart(t *testing.T) {
	var (
		told     []string
		progress []float64
	)
	counting := plugin("p", false, func(s plugins.Stream) {
		count := 0
		s.On("mark irq:* test:mark", func(*plugins.Event) { count++ })
		s.OnEnd(func(context.Context, model.Time) { told = append(told, fmt.Sprint(s.Name(), count, len(s.Siblings()))) })
	})
	streams := append(testtrace.Machine(), testtrace.Stream("empty"), testtrace.Stream("foreign", []testtrace.Event{{Time: 1}}))
	results, err := engine.RunAll(t.Context(), jobOn(t, 0, streams).View, []*plugins.Plugin{counting}, func(done float64) { progress = append(progress, done) })
	require.NoError(t, err)
	assert.Equal(t, []string{"top10 1", "irqs10 1", "foreign0 0"}, told)
	assert.True(t, results[0].Idle())
	require.NotEmpty(t, progress)
	assert.True(t, slices.IsSorted(progress) && slices.Max(progress) <= 1, progress)
}

func TestDecoratorsRunOnlyWhenAsked(t *testing.T) {
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		var calls atomic.Int32
		red := color.RGBA{R: 255, A: 255}
		job := machineJob(t, plugin("p", trusted, func(s plugins.Stream) {
			s.Decorate("mark irq_entry", func(e *plugins.Event) plugins.Decoration {
				calls.Add(1)
				return plugins.Decoration{Text: fmt.Sprint("at ", e.Time), Notes: []string{"first"}, Color: red}
			})
			s.Derive("mark", "twice", func(e *plugins.Event) model.Value {
				calls.Add(1)
				return model.IntValue(2 * e.Field("value").Int())
			})
		}), witness(trusted))
		decor := finish(t, job).Decor()
		shifted := job.View.Shift(500)
		rows := shifted.Rows(0, 200)
		require.Zero(t, calls.Load())

		mark := &rows[slices.IndexFunc(rows, func(r stream.Row) bool { return r.Field("value").Int() == 3 })]
		assert.Equal(t, "at 1030500000  [twice=6]  [first]  [seen]", string(decor.AppendText(nil, mark)), "in the stream's own time")
		assert.Equal(t, int32(2), calls.Load())
		assert.Equal(t, red, decor.Decorate(mark).Color)
		assert.Equal(t, "next_pid=10", string(decor.AppendText(nil, &rows[0])))

		found := shifted.Find(decor.AppendText, func(text []byte) bool { return string(text) == "at 1030500000  [twice=6]  [first]  [seen]" })
		count, err := found.Count(t.Context(), nil)
		require.NoError(t, err)
		assert.Equal(t, int64(1), count)
	})
}

func TestFiltersSeeDerivedFields(t *testing.T) {
	var calls atomic.Int32
	job := machineJob(t, plugin("p", false, func(s plugins.Stream) {
		s.Derive("*", "who", func(e *plugins.Event) model.Value {
			if calls.Add(1); e.Field("value").Int()%2 == 0 {
				return model.Value{}
			}
			return model.TextValue([]byte(e.Comm))
		})
		s.Derive("mark", "value", func(*plugins.Event) model.Value { return model.IntValue(-1) })
	}))
	decor := finish(t, job).Decor()
	assert.Equal(t, []string{"value", "who"}, decor.Fields())
	for text, want := range map[string]int64{`who == "beta"`: 5, `who != "beta"`: 0, `who ~ "b*" && value > 4`: 3, `value == 3`: 1, `irq == 30`: 5} {
		filter, err := model.ParseFilter(text)
		require.NoError(t, err)
		calls.Store(0)
		count, err := job.View.Where(filter, decor.Derive).Count(t.Context(), nil)
		require.NoError(t, err)
		assert.Equal(t, want, count, text)
		assert.Equal(t, slices.Contains(filter.Fields(), "who"), calls.Load() > 0, text)
		assert.Equal(t, text != `irq == 30`, decor.Matters(filter), text)
	}
}

func TestReplayPassesLossesOnlyByName(t *testing.T) {
	s := testtrace.Stream("top", []testtrace.Event{{Time: 1, Type: testtrace.Mark}, {Time: 2, Type: testtrace.Loss}, {Time: 3, Type: testtrace.IRQ}, {Time: 4}})
	times := map[string][]model.Time{}
	finish(t, jobOn(t, 0, []*stream.Stream{s}, plugin("p", false, func(s plugins.Stream) {
		s.OnEnd(func(ctx context.Context, _ model.Time) {
			for _, events := range []string{"*", "mark lost_events", "absent"} {
				assert.NoError(t, s.Replay(ctx, model.Span{First: 1, Last: 3}, nil, events, func(e *plugins.Event) { times[events] = append(times[events], e.Time) }))
			}
		})
	})))
	assert.Equal(t, map[string][]model.Time{"*": {1, 3}, "mark lost_events": {1, 2}}, times)
}
