package stream

import (
	"bytes"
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
	saved map[model.PID]string

	mu      sync.RWMutex
	learned map[model.PID]nameHistory
	highest model.PID
}

// namedSpan is a time through which a task has one name.
type namedSpan struct {
	model.Span
	name string
}

// NewTasks returns a table that falls back on the given names for the tasks
// that no event names.
func NewTasks(saved map[model.PID]string) *Tasks {
	ts := &Tasks{saved: saved, learned: map[model.PID]nameHistory{}}
	for pid := range saved {
		ts.highest = max(ts.highest, pid)
	}
	return ts
}

// Name returns what a task was called at time t, as far as is known yet. It is
// text from the trace: see [model.Printable] before showing it.
func (ts *Tasks) Name(pid model.PID, t model.Time) string { return ts.lookup(pid, t).name }

// PIDs returns the tasks that have a name, in ascending order.
func (ts *Tasks) PIDs() []model.PID {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	pids := slices.AppendSeq(slices.Collect(maps.Keys(ts.saved)), maps.Keys(ts.learned))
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
	history := ts.learned[pid]
	if len(history) == 0 {
		if name, ok := ts.saved[pid]; ok {
			found.name = name
		}
		return found
	}
	return history.at(t)
}

func (ts *Tasks) learn(sightings []sighting) {
	if len(sightings) == 0 {
		return
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, seen := range sightings {
		ts.learned[seen.pid], ts.highest = ts.learned[seen.pid].with(seen), max(ts.highest, seen.pid)
	}
}

// sighting is a span of one block through which a task had one name.
type sighting struct {
	model.Span
	pid  model.PID
	name []byte
	// stored is the name with whatever follows its end, which compares faster.
	stored []byte
}

// nameLog gathers the sightings of one block, folding repeats together so that
// the shared table is touched once a task and not once an event.
type nameLog struct {
	sightings []sighting
	// latest holds, by the low bits of a pid, a guess at its latest sighting.
	latest [1024]uint32
}

func (l *nameLog) add(t model.Time, pid model.PID, stored []byte) {
	guess := &l.latest[int(pid)&(len(l.latest)-1)]
	var seen *sighting
	if int(*guess) < len(l.sightings) && l.sightings[*guess].pid == pid {
		if seen = &l.sightings[*guess]; bytes.Equal(seen.stored, stored) {
			seen.Last = max(seen.Last, t)
			return
		}
	}
	name := stored
	if end := bytes.IndexByte(stored, 0); end >= 0 {
		name = stored[:end]
	}
	if seen != nil && bytes.Equal(seen.name, name) {
		seen.Last, seen.stored = max(seen.Last, t), stored
		return
	}
	*guess = uint32(len(l.sightings))
	l.sightings = append(l.sightings, sighting{model.Span{First: t, Last: t}, pid, name, stored})
}

// nameCache spares one goroutine the table's lock while the table is at rest.
type nameCache [256]struct {
	tasks *Tasks
	pid   model.PID
	namedSpan
}

func (c *nameCache) name(tasks *Tasks, pid model.PID, t model.Time) string {
	entry := &c[int(pid)&(len(c)-1)]
	if entry.tasks != tasks || entry.pid != pid || !entry.Contains(t) {
		entry.tasks, entry.pid, entry.namedSpan = tasks, pid, tasks.lookup(pid, t)
	}
	return entry.name
}
