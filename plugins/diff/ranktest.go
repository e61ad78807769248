package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
)

const (
	// falseAlarms bounds the chance that two runs of one workload show any significant change.
	falseAlarms = 0.01
	// minRows is the least that each side needs for any outcome to be that unlikely.
	minRows = 5
	// The rows of one run are not independent: a machine is slower for a while, and then
	// faster. So the test is of up to maxBlocks stretches of each run.
	maxBlocks = 32
)

// markSignificant applies the Mann-Whitney test to each change, with Holm's correction.
func markSignificant(changes []*Change) {
	type outcome struct {
		*Change
		p      float64
		longer bool
	}
	var outcomes []outcome
	for _, c := range changes {
		if c.Tested = min(len(c.Before.sample), len(c.After.sample)) >= minRows; c.Tested {
			p, longer := rankTest(c.Metric.blocks(c.Before.sample), c.Metric.blocks(c.After.sample))
			outcomes = append(outcomes, outcome{c, p, longer})
		}
	}
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.p, b.p) })
	for i, o := range outcomes {
		if o.p > falseAlarms/float64(len(outcomes)-i) {
			break
		}
		// The test says nothing of a total that changed only with the number of rows.
		agrees := func(percent float64) bool { return math.Abs(percent) >= MinChange && percent > 0 == o.longer }
		o.Significant = agrees(o.Percent()) && (o.Metric == Median || agrees(percent(o.Before.mean(), o.After.mean())))
	}
}

func (s *Side) mean() model.Time { return s.Total / model.Time(s.Count) }

// blocks returns a length for each stretch of a run: twice its median, or for a total its mean.
func (m Metric) blocks(sample []instance) (values []model.Time) {
	var lengths []model.Time
	blocks := min(len(sample), maxBlocks)
	for i := range blocks {
		var sum model.Time
		lengths = lengths[:0]
		for _, one := range sample[i*len(sample)/blocks : (i+1)*len(sample)/blocks] {
			lengths, sum = append(lengths, one.length()), sum+one.length()
		}
		if m == Total {
			values = append(values, sum/model.Time(len(lengths)))
			continue
		}
		slices.Sort(lengths)
		values = append(values, lengths[(len(lengths)-1)/2]+lengths[len(lengths)/2])
	}
	return values
}

// rankTest returns the exact two-sided p-value, and whether the values after tend to be
// greater. A tie counts half, and the half that is left over counts against a change.
func rankTest(before, after []model.Time) (p float64, greater bool) {
	twice := 0
	for _, a := range after {
		for _, b := range before {
			twice += 1 + cmp.Compare(a, b)
		}
	}
	pairs := len(before) * len(after)
	// ways[u] is the number of orders in which u pairs are one way round: the coefficients
	// of a Gaussian binomial. With 32 a side they add up to less than 2^63.
	ways := make([]int64, pairs+1)
	ways[0] = 1
	for i := 1; i <= len(before); i++ {
		for u := pairs; u >= len(after)+i; u-- {
			ways[u] -= ways[u-len(after)-i]
		}
		for u := i; u <= pairs; u++ {
			ways[u] += ways[u-i]
		}
	}
	var tail, all int64
	for u, n := range ways {
		if all += n; u <= (min(twice, 2*pairs-twice)+1)/2 {
			tail += n
		}
	}
	return min(2*float64(tail)/float64(all), 1), twice > pairs
}
