package tracedat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// namesBorne gathers what the tasks of a cut were called, since the events that
// told may be left out. The saved command lines have room for one name each.
type namesBorne struct {
	saved   map[model.PID]string
	latest  map[model.PID]*timedName
	unknown string
}

type timedName struct {
	name string
	time model.Time
}

func newNamesBorne(cmdlines []byte) *namesBorne {
	return &namesBorne{
		saved: parseCmdlines(cmdlines), latest: map[model.PID]*timedName{},
		unknown: stream.NewTasks(nil).Name(model.NoPID, 0),
	}
}

func (n *namesBorne) note(pid model.PID, name string, t model.Time) {
	if pid <= model.Idle || name == n.unknown {
		return
	}
	if known := n.latest[pid]; known == nil {
		n.latest[pid] = &timedName{name, t}
	} else if t >= known.time {
		*known = timedName{name, t}
	}
}

// cmdlines returns the source's, with the names that the tasks last bore in the cut.
func (n *namesBorne) cmdlines() []byte {
	names := maps.Clone(n.saved)
	for pid, borne := range n.latest {
		names[pid] = borne.name
	}
	var plain, odd []byte
	for _, pid := range slices.Sorted(maps.Keys(names)) {
		name := names[pid]
		line := fmt.Appendf(nil, "%d %s\n", pid, name)
		switch {
		case strings.TrimSpace(name) != "" && !strings.Contains(name, "\n"):
			plain = append(plain, line...)
		case parseCmdlines(line)[pid] == name:
			odd = append(odd, line...) // trace-cmd stops reading at such a line.
		default:
			// What follows the newline would pass for another task.
			odd = fmt.Appendf(odd, "%d %s\n", pid, strings.ReplaceAll(name, "\n", " "))
		}
	}
	return append(plain, odd...)
}
