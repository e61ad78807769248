package export

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// longestGuess is the pause across which a task is taken to have kept running,
// where no switches are recorded.
const longestGuess = 10_000_000

// switchesOf returns the stream that tells who ran on the CPUs of another, or
// nil if that one is exported too and shows it itself.
func (c *chromeFile) switchesOf(s *stream.Stream) *stream.Stream {
	lender := c.Whole.SwitchesFor(s)
	switch {
	case lender == nil || c.Whole.StreamTotals(s).Switches:
		return s
	case slices.Contains(c.Selected.Streams(), lender):
		return nil
	default:
		return lender
	}
}

// writeRuns reads all of each lane, since a run may start long before the selection.
func (c *chromeFile) writeRuns(ctx context.Context, progress stream.Progress) {
	lanes := c.Selected.Lanes()
	for i, lane := range lanes {
		if source := c.switchesOf(lane.Stream); source != nil {
			c.writeRunsOf(ctx, lane, source)
		}
		progress(float64(i+1) / float64(len(lanes)))
	}
}

func (c *chromeFile) writeRunsOf(ctx context.Context, lane stream.Lane, source *stream.Stream) {
	view, offset, category := c.Whole.Only(source), c.Placed[lane.Stream].Offset, "inferred"
	at := slices.Index(view.Lanes(), stream.Lane{Stream: source, CPU: lane.CPU})
	if at < 0 {
		return
	}
	if view.StreamTotals(source).Switches {
		category = "running"
	}
	for run := range view.Runs(ctx, at, longestGuess) {
		if run.PID > model.Idle {
			name := source.Tasks.Name(run.PID, min(run.End, c.span.Last.Add(-offset)))
			c.writeSpan(c.runs[lane], category, name, run.Start.Add(offset), run.End.Add(offset), "pid", int64(run.PID))
		}
	}
}
