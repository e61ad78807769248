package ftracetext

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// nameTable makes whole again the task names that lines cut short, and tells the tasks' processes.
type nameTable struct {
	cut, whole, saved map[model.PID]string
	// process holds each task's latest process, and dumped the one that a process dump gives it.
	process, dumped map[model.PID]model.PID
	memberships     []membership
	// recent spares most lines the maps.
	recent [1 << 10]seenTask
}

type seenTask struct {
	pid, tgid model.PID
	name      string
}

func newNameTable(saved map[model.PID]string) *nameTable {
	return &nameTable{
		cut: map[model.PID]string{}, whole: map[model.PID]string{}, saved: saved,
		process: map[model.PID]model.PID{}, dumped: map[model.PID]model.PID{},
	}
}

// sawLine takes in the task of an event's line, and reports whether its name is news.
func (t *nameTable) sawLine(l *line) (renamed bool) {
	seen := &t.recent[uint32(l.pid)%uint32(len(t.recent))]
	if seen.pid == l.pid && seen.tgid == l.tgid && seen.name == string(l.comm) {
		return false
	}
	*seen = seenTask{l.pid, l.tgid, string(l.comm)}
	t.sawProcess(l.pid, l.tgid, l.time)
	// perf calls a task whose name it does not know ":1234".
	return (!l.perf || seen.name != ":"+strconv.Itoa(int(l.pid))) && t.sawCut(l.pid, l.comm)
}

// isUnknown is true of what stands for a forgotten name: the kernel's "<...>",
// and systrace's "<1234>".
func isUnknown(name []byte) bool {
	return len(name) > 2 && name[0] == '<' && string(bytes.TrimLeft(name[1:], ".0123456789")) == ">"
}

func (t *nameTable) sawCut(pid model.PID, name []byte) (news bool) {
	old, seen := t.cut[pid]
	if news = (!seen || old != string(name)) && !isUnknown(name); news {
		t.cut[pid] = string(name)
	}
	return news
}

func (t *nameTable) sawWhole(pid model.PID, name []byte) {
	if len(name) <= commWidth && !isUnknown(name) {
		t.whole[pid] = string(name)
	}
}

func (t *nameTable) tasks() *stream.Tasks {
	tasks := stream.NewTasks(t.resolve())
	slices.SortStableFunc(t.memberships, func(a, b membership) int { return cmp.Compare(a.since, b.since) })
	for _, m := range t.memberships {
		tasks.SetProcess(m.pid, m.tgid, m.since)
	}
	for pid, tgid := range t.dumped {
		if _, told := t.process[pid]; !told {
			tasks.SetProcess(pid, tgid, model.MinTime)
		}
	}
	return tasks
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
