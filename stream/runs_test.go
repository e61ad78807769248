package stream_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestRunsAddUpToTheBreakdown(t *testing.T) {
	for _, name := range []string{"rt-hog.dat", "stacks.dat", "lost-live.dat", "function.dat"} {
		view := stream.NewView(testrecordings.Open(t, name)[:1], stream.Options{})
		require.NoError(t, view.Index(t.Context()))
		view = view.Shift(1e9)
		got, want := map[int]model.Time{}, map[int]model.Time{}
		for lane := range view.Lanes() {
			reached := view.Extent().First
			for run := range view.Runs(t.Context(), lane, model.MaxTime) {
				require.GreaterOrEqual(t, run.Start, reached)
				got[int(run.PID)], reached = got[int(run.PID)]+run.End-run.Start, run.End
			}
		}
		totals, err := view.Breakdown(t.Context(), model.AllTime(), nil)
		require.NoError(t, err)
		for _, task := range totals[0].Tasks {
			if task.Running > 0 {
				want[task.Number] = task.Running
			}
		}
		require.NotEmpty(t, want)
		assert.Equal(t, want, got, name)
	}
}
