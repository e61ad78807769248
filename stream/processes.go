package stream

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// membership is the process that a pid belongs to from a time on.
type membership struct {
	since model.Time
	tgid  model.PID
}

// maxRepeats bounds the notes that repeat the one before. They are kept because a
// note of another process may yet arrive between the two.
const maxRepeats = 32

// SetProcess notes that a thread belongs to a process from a time on, until a
// later note about its pid. Calls may come in any order.
func (ts *Tasks) SetProcess(pid, tgid model.PID, since model.Time) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	known := ts.processes[pid]
	note := membership{since, tgid}
	i, isKnown := slices.BinarySearchFunc(known, note, func(a, b membership) int {
		return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(a.tgid, b.tgid))
	})
	if isKnown || len(known) >= maxRepeats && i > 0 && known[i-1].tgid == tgid {
		return
	}
	if ts.processes == nil {
		ts.processes = map[model.PID][]membership{}
	}
	ts.processes[pid] = slices.Insert(known, i, note)
}

// Process returns the tgid of a thread at time t, or [model.NoPID] if the trace
// does not tell. The first one noted also holds before its time.
func (ts *Tasks) Process(pid model.PID, t model.Time) model.PID {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	known := ts.processes[pid]
	if len(known) == 0 {
		return model.NoPID
	}
	after := sort.Search(len(known), func(i int) bool { return known[i].since > t })
	return known[max(after-1, 0)].tgid
}

// TellsProcesses reports whether any thread's process is known yet.
func (ts *Tasks) TellsProcesses() bool {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	return len(ts.processes) > 0
}
