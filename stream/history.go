package stream

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// thinFrom is the length from which a history is thinned before it grows.
const thinFrom = 4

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

// compare orders the marks fully, so that it does not matter which came first. A
// name that ends at the moment that another begins gives way to it.
func (m nameMark) compare(other nameMark, names *nameTable) int {
	switch {
	case m.time != other.time:
		return cmp.Compare(m.time, other.time)
	case m.isEnd && !other.isEnd:
		return -1
	case other.isEnd && !m.isEnd:
		return 1
	}
	return cmp.Compare(names.texts[m.name], names.texts[other.name])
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

// taskTable holds tasks by pid. Pids come in runs, so a map of pages stays in the
// processor's cache where a map of tasks would not.
type taskTable map[model.PID]*[taskPage]*task

const taskPage = 32

// get returns nil for a task that is not there.
func (t taskTable) get(pid model.PID) *task {
	if page := t[pid/taskPage]; page != nil && pid > model.Idle {
		return page[pid%taskPage]
	}
	return nil
}

// put takes a pid above the idle task's.
func (t taskTable) put(pid model.PID, known *task) {
	if t[pid/taskPage] == nil {
		t[pid/taskPage] = new([taskPage]*task)
	}
	t[pid/taskPage][pid%taskPage] = known
}

// pids returns them in ascending order.
func (t taskTable) pids() (pids []model.PID) {
	for _, number := range slices.Sorted(maps.Keys(t)) {
		for i, known := range t[number] {
			if known != nil {
				pids = append(pids, number*taskPage+model.PID(i))
			}
		}
	}
	return pids
}

// task is what has been learned of one pid.
type task struct {
	// history is in order only if the task has had more than one name. Most never
	// do, and ordering their marks would cost a tenth of a load.
	history nameHistory
	// name was learned last, and is the only one unless renamed. Only then do id
	// and the marks refer to the table of names.
	name    string
	id      nameID
	renamed bool
	// onlyBorn is set while births are all that has named it.
	onlyBorn bool
	// firstMarks spares a short-lived task an allocation for its history.
	firstMarks [thinFrom]nameMark
}

// rename readies the task for marks of another name.
func (t *task) rename(name string, names *nameTable) {
	if !t.renamed {
		first := names.idOf(t.name)
		for i := range t.history {
			t.history[i].name = first
		}
		slices.SortFunc(t.history, func(a, b nameMark) int { return a.compare(b, names) })
	}
	t.name, t.id, t.renamed = name, names.idOf(name), true
}

// add takes a span through which the task had its last name.
func (t *task) add(seen model.Span, settled model.Time, names *nameTable) {
	if len(t.history)+2 > cap(t.history) {
		t.thin(settled)
		t.history = slices.Grow(t.history, max(len(t.history), 2))
	}
	t.insert(nameMark{time: seen.First, name: t.id}, names)
	if seen.Last > seen.First {
		t.insert(nameMark{time: seen.Last, name: t.id, isEnd: true}, names)
	}
}

func (t *task) insert(mark nameMark, names *nameTable) {
	h := t.history
	if !t.renamed || h[len(h)-1].time < mark.time {
		t.history = append(t.history, mark)
		return
	}
	at := sort.Search(len(h), func(i int) bool {
		return h[i].time > mark.time || h[i].time == mark.time && h[i].compare(mark, names) > 0
	})
	t.history = slices.Insert(h, at, mark)
}

// thin drops the marks inside a run of one name that no record still to come can precede.
func (t *task) thin(settled model.Time) {
	// A rename's old name is dated just before its event.
	settled = settled.Add(-1)
	h, kept := t.history, t.history[:0]
	if !t.renamed {
		ends := model.NoTime()
		for _, mark := range h {
			ends = ends.Union(model.Span{First: mark.time, Last: mark.time})
		}
		t.history = slices.DeleteFunc(h, func(mark nameMark) bool {
			return mark.time < settled && mark.time != ends.First && mark.time != ends.Last
		})
		return
	}
	for i, mark := range h {
		if i == 0 || i+1 == len(h) || mark.time >= settled || mark.name != kept[len(kept)-1].name || mark.name != h[i+1].name {
			kept = append(kept, mark)
		}
	}
	t.history = kept
}
