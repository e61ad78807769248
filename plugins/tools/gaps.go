package tools

import (
	"sort"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// gaps holds those of a stream that have begun, as its handlers run.
type gaps struct {
	byCPU map[int][]model.Span
	// all is in order of start, each stretched to the last end so far, so that it can be searched by end.
	all []model.Span
}

func watchGaps(s plugins.Stream) *gaps {
	g := &gaps{byCPU: map[int][]model.Span{}}
	s.OnLoss(func(loss plugins.Loss) {
		// A filter's gap can cover the whole trace. The built-in analyses measure across it too.
		if loss.Reason != model.GapFiltered {
			g.byCPU[loss.CPU], g.all = stretch(g.byCPU[loss.CPU], loss.Span), stretch(g.all, loss.Span)
		}
	})
	return g
}

func stretch(spans []model.Span, next model.Span) []model.Span {
	if len(spans) > 0 {
		next.Last = max(next.Last, spans[len(spans)-1].Last)
	}
	return append(spans, next)
}

// first returns when the first gap between two times began on a CPU, or on any for
// [model.AllCPUs]. If there is none it returns the later time, and false.
func (g *gaps) first(from, to model.Time, cpu int) (model.Time, bool) {
	spans := g.all
	if cpu != model.AllCPUs {
		spans = g.byCPU[cpu]
	}
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Last > from })
	if i == len(spans) || max(spans[i].First, from) >= to {
		return to, false
	}
	return max(spans[i].First, from), true
}
