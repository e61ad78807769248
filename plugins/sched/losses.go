package sched

import (
	"sort"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// losses holds a stream's, as far as they have begun.
type losses struct {
	// byCPU holds each CPU's in order. They do not overlap.
	byCPU map[int][]model.Span
	// latest is the last end of any.
	latest model.Time
}

func (l *losses) add(loss plugins.Loss) {
	if l.byCPU == nil {
		l.byCPU, l.latest = map[int][]model.Span{}, loss.Span.Last
	}
	l.byCPU[loss.CPU], l.latest = append(l.byCPU[loss.CPU], loss.Span), max(l.latest, loss.Span.Last)
}

func (l *losses) on(cpu int) bool { return len(l.byCPU[cpu]) > 0 }

// allBefore reports whether every loss is over by time t, as is nearly always so.
func (l *losses) allBefore(t model.Time) bool { return l.byCPU == nil || l.latest <= t }

func firstEndingAfter(spans []model.Span, t model.Time) (model.Span, bool) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Last > t })
	if i == len(spans) {
		return model.Span{}, false
	}
	return spans[i], true
}

// first returns the first time from one up to another at which any CPU was losing
// events, or else the latter.
func (l *losses) first(from, to model.Time) model.Time {
	if l.allBefore(from) {
		return to
	}
	for _, spans := range l.byCPU {
		if span, found := firstEndingAfter(spans, from); found {
			to = min(to, max(span.First, from))
		}
	}
	return to
}

// spoil reports whether a wait is in doubt: a loss ends within it, or covers part of it
// on one of its CPUs. Any loss at all would be too strict, since in a buffer that
// wrapped the busiest CPU has lost all but its last moments.
func (l *losses) spoil(woken, ran model.Time, target, cpu int) bool {
	if l.allBefore(woken) {
		return false
	}
	for lossy, spans := range l.byCPU {
		span, found := firstEndingAfter(spans, woken)
		if found && (span.Last <= ran || span.First < ran && (lossy == target || lossy == cpu || target < 0)) {
			return true
		}
	}
	return false
}
