package ftracetext

import (
	"bytes"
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

// isUnknown is true of what stands for a forgotten name: the kernel's "<...>",
// and systrace's "<1234>".
func isUnknown(name []byte) bool {
	return len(name) > 2 && name[0] == '<' && string(bytes.TrimLeft(name[1:], ".0123456789")) == ">"
}

func (t *nameTable) sawCut(pid model.PID, name []byte) {
	if old, seen := t.cut[pid]; (!seen || old != string(name)) && !isUnknown(name) {
		t.cut[pid] = string(name)
	}
}

func (t *nameTable) sawWhole(pid model.PID, name []byte) {
	if len(name) <= commWidth && !isUnknown(name) {
		t.whole[pid] = string(name)
	}
}

// resolve trusts a whole name only if it starts as the lines say.
func (t *nameTable) resolve() map[model.PID]string {
	names := map[model.PID]string{}
	maps.Copy(names, t.saved)
	maps.Copy(names, t.whole)
	for pid, cut := range t.cut {
		switch whole, known := names[pid]; {
		case known && showsAs(whole, cut):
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
