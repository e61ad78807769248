package diff_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/plugins/diff"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

func TestAComparisonTellsItsProgress(t *testing.T) {
	view := stream.NewView(testrecordings.Open(t, "diff/before.dat"), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	sets, err := engine.NewAnalysis(view).Run(t.Context(), nil)
	require.NoError(t, err)
	var (
		mu     sync.Mutex
		shares []float64
	)
	run := diff.Run{View: view, Sets: sets}
	_, err = diff.Compare(t.Context(), run, run, func(share float64) {
		mu.Lock()
		defer mu.Unlock()
		shares = append(shares, share)
	})
	require.NoError(t, err)
	assert.Less(t, slices.Min(shares), 0.2)
	assert.InDelta(t, 0.9, slices.Max(shares), 0.01)
}
