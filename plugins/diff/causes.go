package diff

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
)

// Cause is the time that a typical slice's critical path spends on one thing, in each run.
type Cause struct {
	Kind          why.Kind
	Name          string
	Before, After model.Time
}

// maxExplained bounds the slices whose causes are compared, since each takes a scan of both runs.
const maxExplained = 10

// explain takes the changes in order of effect.
func explain(ctx context.Context, changes []*Change, before, after Run) error {
	explained := 0
	for _, c := range changes {
		if c.Table != "slice" || !c.WorseBy(0) || explained == maxExplained {
			continue
		}
		explained++
		old, err := before.typicalCauses(ctx, c.Name, c.Before.sample)
		if err != nil {
			return err
		}
		now, err := after.typicalCauses(ctx, c.Name, c.After.sample)
		if err != nil {
			return err
		}
		if len(old) == 0 || len(now) == 0 {
			continue
		}
		both := maps.Clone(old)
		maps.Copy(both, now)
		for cause := range both {
			cause.Before, cause.After = old[cause], now[cause]
			c.Causes = append(c.Causes, cause)
		}
		slices.SortFunc(c.Causes, func(a, b Cause) int {
			return cmp.Or(cmp.Compare(b.After-b.Before, a.After-a.Before), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
	}
	return nil
}

// typicalCauses returns the mean time of each kind and name, over the middle half of some
// slices by length. It is the median that changed, and a few long ones would hide why.
func (r Run) typicalCauses(ctx context.Context, name string, sample []instance) (map[Cause]model.Time, error) {
	sample = slices.Clone(sample)
	slices.SortStableFunc(sample, func(a, b instance) int { return cmp.Compare(a.length(), b.length()) })
	typical := map[instance]bool{}
	for _, one := range sample[len(sample)/4 : len(sample)-len(sample)/4] {
		typical[one] = true
	}
	times, walkers, count := map[Cause]model.Time{}, map[*tables.Set]*why.Walker{}, 0
	for _, own := range r.Sets {
		questions, err := why.Slices(ctx, own, name, model.AllTime(), func(s tables.Slice) bool {
			return typical[instance{own.Stream, s.Start, s.End, s.PID}]
		}, true)
		if err != nil {
			return nil, err
		}
		for _, q := range questions {
			set := why.Scheduling(r.Sets, own, q)
			if count++; walkers[set] == nil {
				walkers[set] = why.NewWalker(set)
			}
			err := walkers[set].Walk(ctx, q, func(s *why.Segment, _ []why.Link) { times[Cause{Kind: s.Kind, Name: s.Name}] += s.Length() })
			if err != nil {
				return nil, err
			}
		}
	}
	for cause := range times {
		times[cause] /= model.Time(count)
	}
	return times, nil
}
