package cut

import (
	"maps"
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// taskNames gathers what the tasks of a cut were called, since the events that named
// them may be left out.
type taskNames struct {
	mentioned map[model.PID]bool
	// latest is what the saved command lines get, which have room for one name a task.
	latest map[model.PID]string
	// history is by table, since each clock has its own.
	history map[namedTask][]container.Rename
	unknown string
}

type namedTask struct {
	table *stream.Tasks
	pid   model.PID
}

func newTaskNames() *taskNames {
	return &taskNames{
		mentioned: map[model.PID]bool{}, latest: map[model.PID]string{}, history: map[namedTask][]container.Rename{},
		unknown: stream.NewTasks(nil).Name(model.NoPID, 0),
	}
}

// note must be given the rows in order.
func (n *taskNames) note(table *stream.Tasks, pid model.PID, name string, t model.Time) {
	key := namedTask{table, pid}
	names := n.history[key]
	if pid <= model.Idle || len(names) > 0 && string(names[len(names)-1].Name) == name {
		return
	}
	if n.mentioned[pid] = true; name != n.unknown {
		n.latest[pid], n.history[key] = name, append(names, container.Rename{PID: pid, Since: t, Name: []byte(name)})
	}
}

func (n *taskNames) cmdlines() []byte { return container.FormatCmdlines(n.latest) }

// renames returns the names of those of a table's tasks that the saved command lines would get wrong.
func (n *taskNames) renames(table *stream.Tasks, pids map[model.PID]int64) (all []container.Rename) {
	saved := container.ParseCmdlines(n.cmdlines())
	for _, pid := range slices.Sorted(maps.Keys(pids)) {
		if names := n.history[namedTask{table, pid}]; len(names) > 1 || len(names) == 1 && string(names[0].Name) != saved[pid] {
			all = append(all, names...)
		}
	}
	return all
}
