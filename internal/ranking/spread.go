package ranking

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Spread sums up some lengths of time. Each percentile is the least of them that so many
// in a hundred do not exceed.
type Spread struct {
	Count                 int
	Median, P90, P99, Max model.Time
}

// SpreadOf sorts the lengths, of which there must be some.
func SpreadOf(lengths []model.Time) Spread {
	slices.Sort(lengths)
	n := len(lengths)
	percentile := func(p int64) model.Time { return lengths[(int64(n)*p+99)/100-1] }
	return Spread{n, percentile(50), percentile(90), percentile(99), lengths[n-1]}
}
