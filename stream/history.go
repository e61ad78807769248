package stream

import (
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

const (
	// thinFrom is the length from which a history is thinned before it grows.
	thinFrom = 16
	// keptPauses bounds the marks that thinning leaves inside a run of one name.
	keptPauses = 8
)

// nameHistory is the moments at which one task was seen under a name, in order.
// Each name holds until the next mark. Blocks arrive in any order, so marks of
// one name are not joined into a span: another name may yet turn up between them.
type nameHistory []nameMark

type nameMark struct {
	time model.Time
	name string
}

// after returns the position of the first mark later than t.
func (h nameHistory) after(t model.Time) int {
	if len(h) == 0 || h[len(h)-1].time <= t {
		return len(h)
	}
	return sort.Search(len(h), func(i int) bool { return h[i].time > t })
}

// at returns the name at time t. The first one also holds before its mark.
func (h nameHistory) at(t model.Time) namedSpan {
	i := max(h.after(t)-1, 0)
	found := namedSpan{model.AllTime(), h[i].name}
	if i > 0 {
		found.First = h[i].time
	}
	if i+1 < len(h) {
		found.Last = max(h[i+1].time, model.MinTime+1) - 1
	}
	return found
}

func (h nameHistory) with(seen sighting) nameHistory {
	if len(h) >= thinFrom && len(h)+2 > cap(h) {
		h = h.thinned()
		h = slices.Grow(h, len(h))
	}
	h = slices.Insert(h, h.after(seen.First), nameMark{seen.First, seen.name})
	if seen.Last > seen.First {
		// A name that ends at the moment that another begins gives way to it.
		h = slices.Insert(h, h.after(seen.Last-1), nameMark{seen.Last, seen.name})
	}
	return h
}

// thinned keeps, of each run of one name, the two ends and the marks that end a
// long pause, which is where blocks still to come can hide another name.
func (h nameHistory) thinned() nameHistory {
	kept := h[:0]
	for first, last := 0, 0; first < len(h); first = last + 1 {
		for last = first; last+1 < len(h) && h[last+1].name == h[first].name; {
			last++
		}
		previous, longPause := h[first].time, uint64(h[last].time-h[first].time)/keptPauses
		for i, mark := range h[first : last+1] {
			if i == 0 || first+i == last || uint64(mark.time-previous) > longPause {
				kept = append(kept, mark)
			}
			previous = mark.time
		}
	}
	return kept
}
