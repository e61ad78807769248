package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

func plugin(name string, trusted bool, attach func(s plugins.Stream)) *plugins.Plugin {
	return &plugins.Plugin{Name: name, Trusted: trusted, Attach: func(s plugins.Stream) error {
		attach(s)
		return nil
	}}
}

// jobOn returns a job on the first of some streams.
func jobOn(t *testing.T, memory int64, streams []*stream.Stream, list ...*plugins.Plugin) engine.Job {
	t.Helper()
	view := stream.NewView(streams, stream.Options{Memory: memory})
	require.NoError(t, view.Index(t.Context()))
	return engine.Job{View: view, Stream: streams[0], Plugins: list}
}

func machineJob(t *testing.T, list ...*plugins.Plugin) engine.Job {
	t.Helper()
	return jobOn(t, 0, testtrace.Machine(), list...)
}

func finish(t *testing.T, job engine.Job) engine.Results {
	t.Helper()
	results, err := job.Run(t.Context())
	require.NoError(t, err)
	return results
}

// marks returns a stream with a mark at each time from 1 to n, of that value.
func marks(n int) []*stream.Stream {
	events := make([]testtrace.Event, n)
	for i := range events {
		events[i] = testtrace.Event{Time: model.Time(i + 1), Type: testtrace.Mark, Value: int64(i + 1)}
	}
	return []*stream.Stream{testtrace.Stream("top", events)}
}

// witness makes a span of each mark, and gives it a note.
func witness(trusted bool) *plugins.Plugin {
	return plugin("witness", trusted, func(s plugins.Stream) {
		s.On("mark", func(e *plugins.Event) {
			s.Lane(plugins.LaneSpec{Name: "marks"}).Add(plugins.Span{Start: e.Time, End: e.Time + 1})
		})
		s.Decorate("mark", func(*plugins.Event) plugins.Decoration { return plugins.Decoration{Notes: []string{"seen"}} })
	})
}

func trustedOrNot(t *testing.T, check func(t *testing.T, trusted bool)) {
	t.Run("trusted", func(t *testing.T) { check(t, true) })
	t.Run("watched", func(t *testing.T) { check(t, false) })
}
