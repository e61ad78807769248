package ranking_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/ranking"
	"github.com/tracefin/tracefin/model"
)

func TestPercentilesAreByRank(t *testing.T) {
	latencies := make([]model.Time, 200)
	for i := range latencies {
		latencies[i] = model.Time(200 - i)
	}
	assert.Equal(t, ranking.Spread{Count: 200, Median: 100, P90: 180, P99: 198, Max: 200}, ranking.SpreadOf(latencies))
	assert.Equal(t, ranking.Spread{Count: 1, Median: 7, P90: 7, P99: 7, Max: 7}, ranking.SpreadOf([]model.Time{7}))
}

func TestTopIsTheStartOfAFullSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, most := range []int{0, 1, 2, 7, 499, 500, 501} {
		top, all := ranking.NewTop(most, cmp.Compare[int]), make([]int, 500)
		for i := range all {
			all[i] = random.IntN(200)
			top.Add(all[i])
		}
		slices.Sort(all)
		assert.Equal(t, all[:min(cmp.Or(most, len(all)), len(all))], top.Sorted(), most)
		assert.EqualValues(t, len(all), top.Seen())
	}
}
