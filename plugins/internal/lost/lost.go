// Package lost tells where a span that is not tied to one CPU meets a loss.
package lost

import (
	"sort"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Log holds a stream's losses, as far as they have begun.
type Log struct {
	// byCPU holds each CPU's in order.
	byCPU map[int][]model.Span
	// latest is the last end of any.
	latest model.Time
}

// Watch returns a log that fills as a stream's handlers run.
func Watch(s plugins.Stream) *Log {
	l := &Log{byCPU: map[int][]model.Span{}, latest: model.MinTime}
	s.OnLoss(func(loss plugins.Loss) {
		l.byCPU[loss.CPU], l.latest = append(l.byCPU[loss.CPU], loss.Span), max(l.latest, loss.Span.Last)
	})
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

func (l *Log) firstAfter(t model.Time, cpu int) model.Time {
	spans := l.byCPU[cpu]
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].Last > t }); i < len(spans) {
		return max(spans[i].First, t)
	}
	return model.MaxTime
}
