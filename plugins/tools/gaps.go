package tools

import (
	"slices"
	"sort"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// scope is the one CPU and the one task that some events have, or [model.AllCPUs] and
// [model.NoPID] once they have several. Only a gap within it can hide another such event.
type scope struct {
	cpu int
	pid model.PID
}

func scopeOf(e *plugins.Event) scope { return scope{e.CPU, e.PID} }

func (s scope) with(other scope) scope {
	if s.cpu != other.cpu {
		s.cpu = model.AllCPUs
	}
	if s.pid != other.pid {
		s.pid = model.NoPID
	}
	return s
}

// gaps holds those of a stream that have begun, as its handlers run. Each list is in order
// of start, and stretched to the last end so far, so that it can be searched by end.
type gaps struct {
	byCPU map[int][]model.Span
	// otherTasks is when a pid filter hid the running task.
	otherTasks []model.Span
}

// watchGaps takes the event whose absence would make a span or a level last too long.
func watchGaps(s plugins.Stream, ending string) *gaps {
	g := &gaps{byCPU: map[int][]model.Span{}}
	s.OnLoss(func(loss plugins.Loss) {
		omits := &s.Tables().Stream.Omits
		thinned := slices.ContainsFunc(omits.Filtered, func(name string) bool { return bareName(name) == bareName(ending) })
		switch {
		case loss.Reason != model.GapFiltered, thinned:
			for _, cpu := range [...]int{loss.CPU, model.AllCPUs} {
				g.byCPU[cpu] = stretch(g.byCPU[cpu], loss.Span)
			}
		case omits.ByTask, len(omits.Filtered) == 0:
			g.otherTasks = stretch(g.otherTasks, loss.Span)
		}
	})
	return g
}

func bareName(event string) string { return event[strings.IndexByte(event, ':')+1:] }

func stretch(spans []model.Span, next model.Span) []model.Span {
	if len(spans) > 0 {
		next.Last = max(next.Last, spans[len(spans)-1].Last)
	}
	return append(spans, next)
}

// first returns when the first gap between two times began. If there is none it returns the later time, and false.
func (g *gaps) first(from, to model.Time, within scope) (model.Time, bool) {
	cut := firstOf(g.byCPU[within.cpu], from, to)
	if within.pid == model.NoPID {
		cut = firstOf(g.otherTasks, from, cut)
	}
	return cut, cut < to
}

func firstOf(spans []model.Span, from, to model.Time) model.Time {
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].Last > from }); i < len(spans) {
		return min(max(spans[i].First, from), to)
	}
	return to
}
