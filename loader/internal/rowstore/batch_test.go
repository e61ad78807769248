package rowstore

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
)

func TestSortingKeepsTheOrderOfEqualKeys(t *testing.T) {
	random, b := rand.New(rand.NewPCG(1, 2)), &Batch{}
	for size := range 200 {
		b.Reset()
		for i := range size {
			b.Add(Row{Key: timecut.Key{Time: model.Time(i/8 + random.IntN(1+size%20)), Rank: random.Int64N(2), Order: random.Int64N(2)}, PID: model.PID(i)})
		}
		want := slices.Clone(b.rows)
		slices.SortStableFunc(want, func(x, y batchRow) int { return x.Compare(y.Key) })
		b.Sort()
		require.True(t, slices.Equal(want, b.rows), size)
	}
}
