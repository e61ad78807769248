package stream

import (
	"maps"
	"slices"
)

// Adopt adds what another table of the same machine was told, for the tasks that this
// one has no name to fall back on, or no process, for.
func (ts *Tasks) Adopt(other *Tasks) {
	other.mu.RLock()
	names, processes := maps.Clone(other.saved), maps.Clone(other.processes)
	for pid, known := range processes {
		processes[pid] = slices.Clone(known)
	}
	other.mu.RUnlock()

	ts.mu.Lock()
	for pid := range ts.saved {
		delete(names, pid)
	}
	for pid := range ts.processes {
		delete(processes, pid)
	}
	ts.mu.Unlock()

	ts.Remember(names)
	for pid, known := range processes {
		for _, m := range known {
			ts.SetProcess(pid, m.tgid, m.since)
		}
	}
}
