package perfdata

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Names and mappings are held in memory, so there are limits to them.
const (
	maxTaskRecords = 1 << 21
	// maxTasks bounds the forks and renames among those, which cost the most.
	maxTasks     = 1 << 19
	maxTextBytes = 64 << 20
)

// taskTable is what the file says of its tasks.
type taskTable struct {
	// changes are gathered in the scan, and then make way for names.
	changes []taskChange
	names   map[model.PID]nameHistory
	// processes holds the lives that each process id has had.
	processes map[model.PID][]*process
	// mappings wait here until it is known which life they belong to.
	mappings map[model.PID][]mapping
	// aliases holds the pid that samples bear by the one that tracepoints use, where they differ.
	aliases map[model.PID]model.PID

	// threads holds what records said of threads' processes, and leaders the last that each said.
	threads []membership
	leaders map[model.PID]model.PID

	objects            map[object]*object
	mapped             map[string]symbols.Mapping
	texts              map[string]string
	records, textBytes int
	overflowed         bool
}

// taskChange gives a task a name: its own, or its parent's.
type taskChange struct {
	time        model.Time
	name        string
	pid, parent model.PID
	forked      bool
}

type membership struct {
	thread, process model.PID
	since           model.Time
}

// nameHistory is a task's names in order, each with the time from which it held.
type nameHistory []nameMark

type nameMark struct {
	time model.Time
	name []byte
}

func (h nameHistory) at(t model.Time) *nameMark {
	return &h[max(sort.Search(len(h), func(i int) bool { return h[i].time > t })-1, 0)]
}

// admit counts a record that is to be kept, and reports whether there is room.
func (t *taskTable) admit() bool {
	if t.records == maxTaskRecords {
		t.overflowed = true
		return false
	}
	t.records++
	return true
}

func (t *taskTable) intern(text []byte) (string, bool) {
	text = clipped(text)
	if known, ok := t.texts[string(text)]; ok {
		return known, true
	}
	if t.textBytes > maxTextBytes || len(t.texts) == maxTasks {
		t.overflowed = true
		return "", false
	}
	if t.texts == nil {
		t.texts = map[string]string{}
	}
	kept := string(text)
	t.texts[kept], t.textBytes = kept, t.textBytes+len(kept)
	return kept, true
}

func (t *taskTable) addChange(change taskChange, process model.PID) {
	if len(t.changes) == maxTasks {
		t.overflowed = true
	} else if change.pid > model.Idle && t.admit() {
		t.changes, t.threads = append(t.changes, change), append(t.threads, membership{change.pid, process, change.time})
	}
}

// replay follows the changes in the order of time, which is not that of the file.
func (t *taskTable) replay() {
	slices.SortStableFunc(t.changes, func(a, b taskChange) int { return cmp.Compare(a.time, b.time) })
	t.names = map[model.PID]nameHistory{}
	shared := map[string][]byte{}
	for _, change := range t.changes {
		var name []byte
		if change.forked {
			parent := t.names[change.parent]
			if len(parent) == 0 {
				continue
			}
			name = parent[len(parent)-1].name
		} else if name = shared[change.name]; name == nil {
			name = []byte(change.name)
			shared[change.name] = name
		}
		history := t.names[change.pid]
		if n := len(history); n > 0 && history[n-1].time == change.time {
			history = history[:n-1]
		}
		if n := len(history); n == 0 || string(history[n-1].name) != string(name) {
			history = append(history, nameMark{change.time, name})
		}
		t.names[change.pid] = history
	}
	slices.SortStableFunc(t.threads, func(a, b membership) int { return cmp.Compare(a.since, b.since) })
	t.leaders = map[model.PID]model.PID{}
	for _, m := range t.threads {
		t.leaders[m.thread] = m.process
	}
	t.changes, t.texts, t.objects = nil, nil, nil
	t.placeMappings()
}

// newTasks returns a table with each task's processes, and what it was called in the end.
func (t *taskTable) newTasks() *stream.Tasks {
	names := make(map[model.PID]string, len(t.names))
	for pid, history := range t.names {
		names[pid] = string(history[len(history)-1].name)
	}
	tasks := stream.NewTasks(names)
	for _, m := range t.threads {
		tasks.SetProcess(m.thread, m.process, m.since)
	}
	t.threads = nil
	return tasks
}

// noteNamespace compares the two pids that a sched_switch has for the running
// task. A sample bears that of the recorder's namespace, and its fields the host's.
func (t *taskTable) noteNamespace(order byteOrder, r record, at stamp) {
	raw := at.attr.split(order, r.bytes).raw
	host := model.PID(at.attr.schedSwitch.prevPID.Int(raw))
	if at.pid <= model.Idle || host <= model.Idle || host == at.pid || len(t.aliases) == maxTasks {
		return
	}
	if t.aliases == nil {
		t.aliases = map[model.PID]model.PID{}
	}
	t.aliases[host] = at.pid
}

func (t *taskTable) inNamespace() bool { return len(t.aliases) > 0 }

// inSamples returns the pid that samples bear for one in a tracepoint's field.
func (t *taskTable) inSamples(pid model.PID) model.PID {
	if !t.inNamespace() || pid == model.Idle {
		return pid
	}
	return cmp.Or(t.aliases[pid], model.NoPID)
}
