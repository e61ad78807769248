package query_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/internal/testcatalog"
)

func TestEachScanHasItsPartOfTheProgress(t *testing.T) {
	c, _ := testcatalog.New(t, 30_000, 0, nil)
	for _, name := range []string{"span", "event"} {
		var (
			mu     sync.Mutex
			shares []float64
		)
		between := func(low, high float64) bool {
			return slices.ContainsFunc(shares, func(share float64) bool { return low < share && share < high })
		}
		rows := tableOf(t, c, name).WithProgress(func(share float64) {
			mu.Lock()
			defer mu.Unlock()
			shares = append(shares, share)
		}, 2)
		_, err := rows.Group(t.Context(), nil, query.NoColumn)
		require.NoError(t, err)
		assert.True(t, between(0, 0.5), name)
		assert.InDelta(t, 0.5, slices.Max(shares), 1e-9, name)

		require.NoError(t, rows.Each(t.Context(), func(query.Row) bool { return true }))
		assert.True(t, between(0.9, 1), name)
		assert.Less(t, slices.Max(shares), 1.0, name)
	}
}
