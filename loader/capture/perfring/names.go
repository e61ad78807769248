package perfring

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxNames bounds the tasks that are remembered, at twice what ftrace can save.
const maxNames = 1 << 16

// names follows what tasks are called. The kernel saves command lines only for ftrace.
type names struct {
	proc  fs.FS
	tasks *simplelru.LRU[int32, *task]
	// changed is set when the table differs from the one last made.
	changed bool
	// tgids is lines of a capture.TGIDs table that are not yet sent.
	tgids []byte
}

type task struct {
	name  string
	since uint64
	// pid is the task's number in payloads, which is another inside a pid namespace.
	// It is 0 until the task has had an event.
	pid int32
	// tgid is the one last sent.
	tgid int32
}

func newNames(proc fs.FS) *names {
	tasks, _ := simplelru.NewLRU[int32, *task](maxNames, nil) // Only a size below 1 fails.
	return &names{proc: proc, tasks: tasks}
}

// threads lists a process's tasks.
func threads(proc fs.FS, process string) (tids []int) {
	entries, _ := fs.ReadDir(proc, path.Join(process, "task")) // One that has exited has none.
	for _, entry := range entries {
		if tid, err := strconv.Atoi(entry.Name()); err == nil {
			tids = append(tids, tid)
		}
	}
	return tids
}

// find asks proc for a task that is not yet known.
func (n *names) find(tid int32) *task {
	t, ok := n.tasks.Get(tid)
	if !ok {
		name, _ := fs.ReadFile(n.proc, fmt.Sprintf("%d/comm", tid)) // A record may yet name one that has exited.
		t = &task{name: strings.TrimSuffix(string(name), "\n")}
		n.tasks.Add(tid, t)
	}
	return t
}

// use puts a task in the table.
func (n *names) use(tid, tgid, pid int32) {
	if tid <= 0 {
		return
	}
	if t := n.find(tid); t.pid == 0 {
		t.pid, n.changed = pid, true
	}
	// Inside a pid namespace, the tgid is not one that the payloads use.
	if t := n.find(tid); t.tgid != tgid && tid == pid {
		t.tgid, n.tgids = tgid, fmt.Appendf(n.tgids, "%d %d\n", tid, tgid)
	}
}

// learn takes the records of forks and renames from all CPUs, and passes them on to
// any mappings. Each ends with its time.
func (n *names) learn(records []record, code *mappings) {
	const timeBytes = 8
	records = slices.DeleteFunc(records, func(r record) bool { return len(r.body()) < 16+timeBytes })
	timeOf := func(r record) uint64 { return native.Uint64(r[len(r)-timeBytes:]) }
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(timeOf(a), timeOf(b)) })
	for _, r := range records {
		body := r.body()[:len(r.body())-timeBytes]
		tidAt := func(offset int) int32 { return int32(native.Uint32(body[offset:])) }
		if code != nil {
			code.learn(r, body, timeOf(r))
		}
		switch r.kind() {
		case recordComm:
			name, _, _ := bytes.Cut(body[8:], []byte{0})
			n.rename(tidAt(4), string(name), timeOf(r))
		case recordFork:
			n.rename(tidAt(8), n.find(tidAt(12)).name, timeOf(r))
		}
	}
}

func (n *names) rename(tid int32, name string, time uint64) {
	t, ok := n.tasks.Get(tid)
	switch {
	case !ok:
		n.tasks.Add(tid, &task{name: name, since: time})
	case time >= t.since && name != "":
		n.changed = n.changed || t.pid != 0 && t.name != name
		t.name, t.since = name, time
	}
}

// table returns the names of the tasks that had events, in the form of saved_cmdlines.
func (n *names) table() (lines []byte) {
	n.changed = false
	for _, t := range n.tasks.Values() {
		if t.pid != 0 && strings.TrimSpace(t.name) != "" {
			lines = fmt.Appendf(lines, "%d %s\n", t.pid, strings.ReplaceAll(t.name, "\n", " "))
		}
	}
	return lines
}
