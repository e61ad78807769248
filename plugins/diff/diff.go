// Package diff compares two runs of a workload by their canonical tables. Start with [Compare].
//
// Things are matched by name, never by pid. A change is significant if a rank test puts it
// beyond noise, allowing for the number of comparisons, and it is at least [MinChange].
package diff

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
)

// MinChange is the least that is significant, in per cent.
const MinChange = 5

// Run is one side of a comparison: an indexed view, and its streams' tables.
type Run struct {
	View *stream.View
	Sets []*tables.Set
}

// Metric says what is compared of the rows of one name.
type Metric string

// The metrics.
const (
	Median Metric = "median_dur"
	Total  Metric = "total_dur"
)

// Side is the rows of one name in one run. Count is 0 if it has none.
type Side struct {
	Count         int64
	Median, Total model.Time
	// Rows is all of them, as for a histogram. It is nil if there are none.
	Rows *query.Table

	// sample holds some or all of them, in order of time.
	sample []instance
}

// Change is one name in both runs, or in one of them.
type Change struct {
	Table, Name   string
	Metric        Metric
	Before, After Side
	// Tested is set if both sides have enough rows to tell a change from noise.
	Tested, Significant bool
	// Causes says where the extra time went, for the slices that got slower by most. The greatest comes first.
	Causes []Cause

	// harmless is set if more is no worse.
	harmless bool
}

// Value returns the metric of one side.
func (c *Change) Value(side *Side) model.Time {
	if c.Metric == Total {
		return side.Total
	}
	return side.Median
}

// OneSided reports whether only one run has the name.
func (c *Change) OneSided() bool { return c.Before.Count == 0 || c.After.Count == 0 }

// Percent returns by how much the metric has grown. It is infinite from zero, and NaN for one side.
func (c *Change) Percent() float64 {
	if c.OneSided() {
		return math.NaN()
	}
	return percent(c.Value(&c.Before), c.Value(&c.After))
}

func percent(before, after model.Time) float64 {
	if before == after {
		return 0
	}
	return 100 * float64(after-before) / float64(before)
}

// Effect returns the time that the change adds to a run, or takes from it if negative.
func (c *Change) Effect() float64 {
	if c.Metric == Total || c.OneSided() {
		return float64(c.After.Total - c.Before.Total)
	}
	return float64(c.After.Median-c.Before.Median) * float64(c.Before.Count+c.After.Count) / 2
}

// WorseBy reports whether it is a significant slowdown of more than so many per cent. A longer sleep is none.
func (c *Change) WorseBy(percent float64) bool {
	return c.Significant && !c.harmless && c.Percent() > percent
}

// Report is the outcome of a comparison.
type Report struct {
	// Changes holds the significant ones, then the one-sided ones with sleeps last, then the rest, each by effect.
	Changes []*Change
	Unit    model.Unit
	// Notes are what the reader should know of the two traces.
	Notes []string
}

// Count returns the number of changes that pass a test.
func (r *Report) Count(passes func(*Change) bool) (n int) {
	for _, c := range r.Changes {
		if passes(c) {
			n++
		}
	}
	return n
}

var errUnits = errors.New("one trace counts nanoseconds and the other ticks, so their times cannot be compared")

// Compare compares each slice, interrupt, kind of disk request, task's wakeup latency and task's time by state.
// progress may be nil.
func Compare(ctx context.Context, before, after Run, progress stream.Progress) (*Report, error) {
	r := &Report{Unit: stream.UnitOf(before.View.Streams())}
	if r.Unit != stream.UnitOf(after.View.Streams()) {
		return nil, errUnits
	}
	catalogs := [2]*query.Catalog{before.catalog(), after.catalog()}
	pairs, err := tablesOf(catalogs, progress)
	if err != nil {
		return nil, err
	}
	for i, s := range subjects {
		changes, err := s.compare(ctx, catalogs, pairs[i])
		if err != nil {
			return nil, err
		}
		r.Changes = append(r.Changes, changes...)
	}
	markSignificant(r.Changes)
	slices.SortFunc(r.Changes, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(a.class(), b.class()), cmp.Compare(math.Abs(b.Effect()), math.Abs(a.Effect())),
			cmp.Compare(a.Table, b.Table), cmp.Compare(a.Name, b.Name))
	})
	for i, run := range []Run{before, after} {
		if run.View.Totals().Losses > 0 {
			r.Notes = append(r.Notes, "The "+[]string{"first", "second"}[i]+" trace lost events, so its counts and totals are too low.")
		}
	}
	if err := explain(ctx, r.Changes, before, after); err != nil {
		return nil, err
	}
	return r, nil
}

func (c *Change) class() int {
	switch {
	case c.Significant:
		return 0
	case c.OneSided() && !c.harmless:
		return 1
	case c.OneSided():
		// A task's sleep is most of any run, and would crowd out what it did.
		return 2
	default:
		return 3
	}
}

func (r Run) catalog() *query.Catalog {
	var options query.Options
	for _, set := range r.Sets {
		for _, t := range set.All() {
			options.Parts = append(options.Parts, query.Part{Stream: set.Stream, Table: t})
		}
	}
	return query.New(r.View, options)
}
