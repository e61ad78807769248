// Package lost tells where a span, a wait or a counter's level meets a loss.
package lost

import (
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Log holds a stream's losses, as far as they have begun.
type Log struct {
	// byCPU holds each CPU's in order.
	byCPU map[int][]model.Span
	// reaches holds those of all CPUs by their start, each stretched to the last end so
	// far, and ends their own ends in order. They keep a look-up from costing CPUs.
	reaches []model.Span
	ends    []model.Time
	// latest is the last end of any.
	latest model.Time

	stream   plugins.Stream
	counters []*Counter
}

// Watch returns a log that fills as a stream's handlers run.
func Watch(s plugins.Stream) *Log {
	l := &Log{stream: s, byCPU: map[int][]model.Span{}, latest: model.MinTime}
	s.OnLoss(func(loss plugins.Loss) {
		l.byCPU[loss.CPU], l.latest = append(l.byCPU[loss.CPU], loss.Span), max(l.latest, loss.Span.Last)
		l.reaches = append(l.reaches, model.Span{First: loss.Span.First, Last: l.latest})
		l.ends = slices.Insert(l.ends, l.endsUpTo(loss.Span.Last), loss.Span.Last)
	})
	s.OnEnd(l.endCounters)
	return l
}

// Mark is the time and the CPU of an event.
type Mark struct {
	Time model.Time
	CPU  int
}

// At returns an event's mark.
func At(e *plugins.Event) Mark { return Mark{e.Time, e.CPU} }

// Between returns when the first loss between two marks began, on the CPU of
// either. If there is none it returns the later time, and false.
func (l *Log) Between(from, to Mark) (model.Time, bool) {
	if l.latest <= from.Time {
		return to.Time, false
	}
	first := min(l.firstAfter(from.Time, from.CPU), l.firstAfter(from.Time, to.CPU))
	return min(first, to.Time), first < to.Time
}

// Until is [Log.Between] for a later time on the mark's own CPU.
func (l *Log) Until(from Mark, t model.Time) model.Time {
	t, _ = l.Between(from, Mark{t, from.CPU})
	return t
}

// WholeSince returns since when an event's CPU has lost nothing.
func (l *Log) WholeSince(e *plugins.Event) model.Time {
	if spans := l.byCPU[e.CPU]; len(spans) > 0 {
		return min(spans[len(spans)-1].Last, e.Time)
	}
	return model.MinTime
}

// On reports whether a CPU has lost any events.
func (l *Log) On(cpu int) bool { return len(l.byCPU[cpu]) > 0 }

// First returns the first time from one up to another at which any CPU was losing
// events, or else the latter.
func (l *Log) First(from, to model.Time) model.Time {
	if l.latest <= from {
		return to
	}
	span, _ := firstEndingAfter(l.reaches, from)
	return min(to, max(span.First, from))
}

// SpoilWait reports whether a wait is in doubt: a loss ends within it, or covers part of it
// on one of its CPUs. Any loss at all would be too strict, since in a buffer that
// wrapped the busiest CPU has lost all but its last moments.
func (l *Log) SpoilWait(woken, ran model.Time, target, cpu int) bool {
	if l.latest <= woken {
		return false
	}
	covers := func(spans []model.Span) bool {
		span, found := firstEndingAfter(spans, woken)
		return found && span.First < ran
	}
	return l.endsUpTo(ran) > l.endsUpTo(woken) || covers(l.byCPU[cpu]) || covers(l.byCPU[target]) || target < 0 && covers(l.reaches)
}

func (l *Log) endsUpTo(t model.Time) int {
	return sort.Search(len(l.ends), func(i int) bool { return l.ends[i] > t })
}

func (l *Log) firstAfter(t model.Time, cpu int) model.Time {
	if span, found := firstEndingAfter(l.byCPU[cpu], t); found {
		return max(span.First, t)
	}
	return model.MaxTime
}

func firstEndingAfter(spans []model.Span, t model.Time) (model.Span, bool) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Last > t })
	if i == len(spans) {
		return model.Span{}, false
	}
	return spans[i], true
}
