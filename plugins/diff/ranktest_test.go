package diff

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestRankTestAgreesWithCountingAllOrders(t *testing.T) {
	const n, m = 4, 6
	split := func(mask uint) (before, after []model.Time, u int) {
		for i := range model.Time(n + m) {
			if mask>>i&1 != 0 {
				before = append(before, i)
			} else {
				after, u = append(after, i), u+len(before)
			}
		}
		return before, after, u
	}
	var orders []uint
	for mask := range uint(1 << (n + m)) {
		if bits.OnesCount(mask) == n {
			orders = append(orders, mask)
		}
	}
	for _, mask := range orders {
		before, after, u := split(mask)
		asFar := 0
		for _, other := range orders {
			if _, _, v := split(other); min(v, n*m-v) <= min(u, n*m-u) {
				asFar++
			}
		}
		p, greater := rankTest(before, after)
		assert.InDelta(t, float64(asFar)/float64(len(orders)), p, 1e-12)
		assert.Equal(t, 2*u > n*m, greater)
	}
	p, _ := rankTest(make([]model.Time, maxBlocks), make([]model.Time, maxBlocks))
	assert.InDelta(t, 1, p, 0)
}

// noisy returns a side whose rows are up to half as long again as some length, and more in stretches.
func noisy(random *rand.Rand, rows int, length, drift float64) (side Side) {
	var slow float64
	for i := range rows {
		if i%32 == 0 {
			slow = random.Float64() * drift
		}
		side.sample = append(side.sample, instance{end: model.Time(length * (1 + random.Float64()/2 + slow))})
		side.Count, side.Total = side.Count+1, side.Total+side.sample[i].end
	}
	side.Median = side.mean()
	return side
}

func TestOnlyALargeAndCertainChangeIsSignificant(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	change := func(rows int, factor, drift float64) *Change {
		return &Change{Metric: Median, Before: noisy(random, rows, 1e6, drift), After: noisy(random, rows, 1e6*factor, drift)}
	}
	longerRun := &Change{Metric: Total, Before: noisy(random, 500, 1e6, 0), After: noisy(random, 1000, 1.04e6, 0)}
	changes := []*Change{change(100, 1.2, 0), change(100, 0.8, 0), change(1000, 1.04, 0), change(4, 9, 0), longerRun}
	for range 300 {
		changes = append(changes, change(20, 1, 0), change(1000, 1, 2))
	}
	markSignificant(changes)
	for i, c := range changes {
		assert.Equal(t, i < 2, c.Significant, i)
		assert.Equal(t, i == 0, c.WorseBy(10), i)
	}
}

func TestANameStaysTextInMarkdown(t *testing.T) {
	assert.Equal(t, `a\|\<b\>\[c\](d)\\n`, markdownText("a|<b>[c](d)\n"))
}
