package plugintest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

var sample = &plugins.Plugin{Name: "sample", Attach: func(s plugins.Stream) error {
	kind := s.Kind(plugins.Style{Name: "short"})
	s.On("mark irq_entry", func(e *plugins.Event) {
		lane := s.Lane(plugins.LaneSpec{Name: "spans", Owner: plugins.OfTask(e.PID)})
		lane.Add(plugins.Span{Start: e.Time, End: e.Time + 1, Kind: kind})
		lane.Arrow(plugins.Point{Time: e.Time - 1}, e.Time)
		s.Counter(plugins.LaneSpec{Name: s.Name()}).Set(e.Time, float64(e.Field("value").Int()))
	})
	s.Decorate("mark", func(e *plugins.Event) plugins.Decoration { return plugins.Decoration{Text: e.Comm} })
	s.Decorate("sched_switch", func(*plugins.Event) plugins.Decoration { panic("on purpose") })
	s.Derive("mark", "negative", func(e *plugins.Event) model.Value { return model.IntValue(-e.Field("value").Int()) })
	s.Fold("irq_entry")
	s.Table("Name", func(context.Context) (plugins.Table, error) { return plugins.Table{Note: s.Name()}, nil })
	s.Command("Time", func(_ context.Context, target plugins.Target) (plugins.Answer, error) {
		if target.Time < 0 {
			return plugins.Answer{}, errors.New("too early")
		}
		return plugins.Answer{Text: fmt.Sprint(target.Time)}, nil
	})
	return nil
}}

func TestAResultHoldsAllThatWasMade(t *testing.T) {
	streams := testtrace.Machine()
	result := plugintest.Run(t, sample, streams...)
	assert.Len(t, result.Lanes(), 4)
	lane, first := result.Lane("spans", plugins.OfTask(testtrace.Alpha)), testtrace.At(6.5)
	assert.Same(t, streams[1], lane.Stream)
	require.Len(t, lane.Spans, 10)
	assert.Equal(t, plugintest.Span{Span: plugins.Span{Start: first, End: first + 1, Kind: 1}, Style: plugins.Style{Name: "short"}}, lane.Spans[0])
	assert.Equal(t, plugintest.Arrow{From: plugins.Point{Time: first - 1}, To: first}, lane.Arrows[0])
	assert.Equal(t, plugintest.Step{Start: testtrace.At(90.5), End: testtrace.At(99.25), Level: 9}, result.Lane("top", plugins.Owner{}).Steps[9])

	events := result.Events("negative == -9 || irq == 31")
	require.Len(t, events, 6)
	assert.True(t, events[0].Folded)
	assert.False(t, events[4].Folded)
	assert.Equal(t, "beta", events[4].Decoration.Text)
	assert.Equal(t, map[string]model.Value{"negative": model.IntValue(-9)}, events[4].Derived)

	assert.Equal(t, plugins.Table{Title: "Name", Note: "top"}, result.Table("Name"))
	assert.Equal(t, "7", result.Command("Time", plugins.Target{Point: plugins.Point{Time: 7}}).Text)
}

// spy is a test that keeps its failure to itself.
type spy struct {
	testing.TB
	failure string
}

func (s *spy) Fatalf(format string, args ...any) { s.Fatal(fmt.Sprintf(format, args...)) }

func (s *spy) Fatal(args ...any) {
	s.failure = fmt.Sprint(args...)
	runtime.Goexit()
}

func TestWhatFailsATest(t *testing.T) {
	run := func(t testing.TB) *plugintest.Result { return plugintest.Run(t, sample, testtrace.Machine()...) }
	for want, test := range map[string]func(t testing.TB){
		"plugin bare is switched off": func(t testing.TB) { plugintest.Run(t, &plugins.Plugin{Name: "bare"}, testtrace.Machine()...) },
		"on purpose":                  func(t testing.TB) { run(t).Events("") },
		"column":                      func(t testing.TB) { run(t).Events("value ==") },
		`no lane "spans"`:             func(t testing.TB) { run(t).Lane("spans", plugins.OfCPU(0)) },
		`no table "Time"`:             func(t testing.TB) { run(t).Table("Time") },
		`no command "Name"`:           func(t testing.TB) { run(t).Command("Name", plugins.Target{}) },
		"too early":                   func(t testing.TB) { run(t).Command("Time", plugins.Target{Point: plugins.Point{Time: -1}}) },
	} {
		var (
			watched = &spy{TB: t}
			group   sync.WaitGroup
		)
		group.Go(func() { test(watched) })
		group.Wait()
		assert.Contains(t, watched.failure, want)
	}
}
