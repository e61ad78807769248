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

// nameID is a position in a [nameTable].
type nameID uint32

// nameTable holds each name once, so that histories hold no pointers.
type nameTable struct {
	texts []string
	ids   map[string]nameID
}

func (t *nameTable) idOf(name string) nameID {
	id, known := t.ids[name]
	if !known {
		if t.ids == nil {
			t.ids = map[string]nameID{}
		}
		id, t.texts = nameID(len(t.texts)), append(t.texts, name)
		t.ids[name] = id
	}
	return id
}

// nameHistory is the moments at which one task was seen under a name, in order.
// Each name holds until the next mark. Blocks arrive in any order, so marks of
// one name are not joined into a span: another name may yet turn up between them.
type nameHistory []nameMark

type nameMark struct {
	time model.Time
	name nameID
	// isEnd is set for the last moment of a record that has several.
	isEnd bool
}

// follows orders the marks fully, so that it does not matter which came first. A
// name that ends at the moment that another begins gives way to it.
func (m nameMark) follows(other nameMark, names *nameTable) bool {
	switch {
	case m.time != other.time:
		return m.time > other.time
	case m.isEnd != other.isEnd:
		return other.isEnd
	}
	return names.texts[m.name] > names.texts[other.name]
}

// at returns the name at time t. The first one also holds before its mark.
func (h nameHistory) at(t model.Time, names *nameTable) namedSpan {
	i := max(sort.Search(len(h), func(i int) bool { return h[i].time > t })-1, 0)
	found := namedSpan{model.AllTime(), names.texts[h[i].name]}
	if i > 0 {
		found.First = h[i].time
	}
	if i+1 < len(h) {
		found.Last = max(h[i+1].time, model.MinTime+1) - 1
	}
	return found
}

func (h nameHistory) with(seen model.Span, name nameID, settled model.Time, names *nameTable) nameHistory {
	if len(h) >= thinFrom && len(h)+2 > cap(h) {
		h = h.thinned(settled)
		h = slices.Grow(h, len(h))
	}
	h = h.inserted(nameMark{time: seen.First, name: name}, names)
	if seen.Last > seen.First {
		h = h.inserted(nameMark{time: seen.Last, name: name, isEnd: true}, names)
	}
	return h
}

func (h nameHistory) inserted(mark nameMark, names *nameTable) nameHistory {
	if len(h) == 0 || h[len(h)-1].time < mark.time {
		return append(h, mark)
	}
	return slices.Insert(h, sort.Search(len(h), func(i int) bool { return h[i].follows(mark, names) }), mark)
}

// thinned drops the marks inside a run of one name that no record still to come
// can precede. It keeps those that end a long pause, for another view's blocks.
func (h nameHistory) thinned(settled model.Time) nameHistory {
	// A rename's old name is dated just before its event.
	settled = settled.Add(-1)
	kept := h[:0]
	for first, last := 0, 0; first < len(h); first = last + 1 {
		for last = first; last+1 < len(h) && h[last+1].name == h[first].name; {
			last++
		}
		previous, longPause := h[first].time, uint64(h[last].time-h[first].time)/keptPauses
		for i, mark := range h[first : last+1] {
			if i == 0 || first+i == last || mark.time >= settled || uint64(mark.time-previous) > longPause {
				kept = append(kept, mark)
			}
			previous = mark.time
		}
	}
	return kept
}
