package stream

import (
	"maps"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// What ftrace calls the tasks that have no name of their own.
const (
	idleName    = "<idle>"
	unknownName = "<...>"
)

// Tasks tells what each task was called at each time. Names change on exec and
// rename and pids are reused, so it learns from events as they are decoded.
type Tasks struct {
	mu      sync.RWMutex
	saved   map[model.PID]string
	learned taskTable
	highest model.PID
	names   nameTable
	// processes holds, for each thread, the processes that it belonged to, by time.
	processes map[model.PID][]membership
}

// namedSpan is a time through which a task has one name.
type namedSpan struct {
	model.Span
	name string
}

// NewTasks returns a table that falls back on the given names for the tasks
// that no event names. It takes the map for its own.
func NewTasks(saved map[model.PID]string) *Tasks {
	ts := &Tasks{saved: saved, learned: taskTable{}}
	for pid := range saved {
		ts.highest = max(ts.highest, pid)
	}
	return ts
}

// Remember adds to the names to fall back on, as a live capture learns of them.
func (ts *Tasks) Remember(saved map[model.PID]string) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.saved == nil {
		ts.saved = map[model.PID]string{}
	}
	for pid, name := range saved {
		ts.saved[pid], ts.highest = name, max(ts.highest, pid)
	}
}

// Name returns what a task was called at time t, as far as is known yet. It is
// text from the trace: see [model.Printable] before showing it.
func (ts *Tasks) Name(pid model.PID, t model.Time) string { return ts.lookup(pid, t).name }

// PIDs returns the tasks that have a name, in ascending order.
func (ts *Tasks) PIDs() []model.PID {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	pids := slices.AppendSeq(ts.learned.pids(), maps.Keys(ts.saved))
	slices.Sort(pids)
	return slices.Compact(pids)
}

// Highest returns the last of [Tasks.PIDs], or 0.
func (ts *Tasks) Highest() model.PID {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	return ts.highest
}

// lookup returns a name with the span through which it holds.
func (ts *Tasks) lookup(pid model.PID, t model.Time) namedSpan {
	found := namedSpan{model.AllTime(), unknownName}
	if pid == model.Idle {
		found.name = idleName
		return found
	}
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	known := ts.learned.get(pid)
	if known == nil || known.onlyBorn {
		if name, ok := ts.saved[pid]; ok {
			found.name = name
			return found
		}
	}
	if known == nil {
		return found
	}
	if !known.renamed {
		found.name = known.name
		return found
	}
	return known.history.at(t, &ts.names)
}

// learn takes one block's records. The names that result do not depend on the order
// of the calls, as long as no later one has a record before the time settled.
func (ts *Tasks) learn(records []commRecord, settled model.Time) {
	if len(records) == 0 {
		return
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for i := range records {
		record := &records[i]
		if record.pid <= model.Idle {
			continue
		}
		known := ts.learned.get(record.pid)
		if known == nil {
			known = &task{name: record.name, onlyBorn: true}
			known.history = known.firstMarks[:0]
			ts.learned.put(record.pid, known)
			ts.highest = max(ts.highest, record.pid)
		} else if record.name != known.name {
			known.rename(record.name, &ts.names)
		}
		known.onlyBorn = known.onlyBorn && record.isBirth
		known.add(record.Span, settled, &ts.names)
	}
}

// nameCache spares one goroutine the table's lock while the table is at rest.
type nameCache [256]cachedName

type cachedName struct {
	tasks *Tasks
	pid   model.PID
	namedSpan
}

func (c *nameCache) name(tasks *Tasks, pid model.PID, t model.Time) string {
	return c[int(pid)&(len(c)-1)].of(tasks, pid, t)
}

func (entry *cachedName) of(tasks *Tasks, pid model.PID, t model.Time) string {
	if entry.tasks != tasks || entry.pid != pid || !entry.Contains(t) {
		entry.tasks, entry.pid, entry.namedSpan = tasks, pid, tasks.lookup(pid, t)
	}
	return entry.name
}
