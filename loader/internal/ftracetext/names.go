package ftracetext

import (
	"maps"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// nameTable makes whole again the task names that lines cut short.
type nameTable struct {
	cut, whole, saved map[model.PID]string
}

func newNameTable(saved map[model.PID]string) *nameTable {
	return &nameTable{cut: map[model.PID]string{}, whole: map[model.PID]string{}, saved: saved}
}

// unknownComm is what the kernel prints for a task whose name it has forgotten.
const unknownComm = "<...>"

func (t *nameTable) sawCut(pid model.PID, name string) {
	if name != unknownComm {
		t.cut[pid] = name
	}
}

func (t *nameTable) sawWhole(pid model.PID, name string) {
	if name != unknownComm {
		t.whole[pid] = name
	}
}

// resolve trusts a whole name only if it starts as the lines say.
func (t *nameTable) resolve() map[model.PID]string {
	names := map[model.PID]string{}
	maps.Copy(names, t.saved)
	maps.Copy(names, t.whole)
	for pid, cut := range t.cut {
		switch {
		case showsAs(names[pid], cut):
		case showsAs(t.saved[pid], cut):
			names[pid] = t.saved[pid]
		default:
			names[pid] = cut
		}
	}
	return names
}

// showsAs allows for leading spaces, which a line's padding swallows.
func showsAs(whole, cut string) bool { return strings.HasPrefix(strings.TrimLeft(whole, " "), cut) }
