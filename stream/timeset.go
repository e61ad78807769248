package stream

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// timeSet holds intervals that are apart and in order. It never changes.
type timeSet []interval

// interval is the times from start up to end.
type interval struct {
	start, end model.Time
	// before is the length of the set's earlier intervals.
	before model.Time
}

// newTimeSet takes each span up to its last time, and reorders the slice.
func newTimeSet(spans []model.Span) (set timeSet) {
	slices.SortFunc(spans, func(a, b model.Span) int { return cmp.Compare(a.First, b.First) })
	for _, span := range spans {
		next, last := interval{start: clampKey(span.First), end: clampKey(span.Last)}, len(set)-1
		switch {
		case next.start >= next.end:
		case last < 0:
			set = append(set, next)
		case next.start <= set[last].end:
			set[last].end = max(set[last].end, next.end)
		default:
			next.before = set[last].before + set[last].end - set[last].start
			set = append(set, next)
		}
	}
	return set
}

// lengthBefore returns how much of the set is earlier than t.
func (s timeSet) lengthBefore(t model.Time) model.Time {
	i := sort.Search(len(s), func(i int) bool { return s[i].start >= t }) - 1
	if i < 0 {
		return 0
	}
	return s[i].before + min(t, s[i].end) - s[i].start
}

// overlap returns how much of the set lies from start up to end.
func (s timeSet) overlap(start, end model.Time) model.Time {
	if len(s) == 0 || start >= end {
		return 0
	}
	return s.lengthBefore(end) - s.lengthBefore(start)
}

// outside calls visit for the parts of the times from start up to end that the set lacks.
func (s timeSet) outside(start, end model.Time, visit func(start, end model.Time)) {
	for i := sort.Search(len(s), func(i int) bool { return s[i].end > start }); i < len(s) && s[i].start < end; i++ {
		if start < s[i].start {
			visit(start, s[i].start)
		}
		start = s[i].end
	}
	if start < end {
		visit(start, end)
	}
}
