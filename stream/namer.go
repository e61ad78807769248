package stream

import "github.com/tracefin/tracefin/model"

// Namer is [Tasks.Name] for one goroutine that asks often. It takes no lock for a
// name that it knows, and so does not see what is learned of that task afterwards.
type Namer struct {
	tasks *Tasks
	cache nameCache
}

// Namer returns a new one.
func (ts *Tasks) Namer() *Namer { return &Namer{tasks: ts} }

// Name returns what a task was called at time t.
func (n *Namer) Name(pid model.PID, t model.Time) string { return n.cache.name(n.tasks, pid, t) }
