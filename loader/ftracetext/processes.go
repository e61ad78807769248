package ftracetext

import (
	"bytes"

	"github.com/tracefin/tracefin/model"
)

// dumpTable is the part of systrace's process dump that is being read. The dump is the output of ps.
type dumpTable uint8

const (
	noDump dumpTable = iota
	// otherTable tells nothing that is wanted.
	otherTable
	// processTable starts "USER PID PPID", and threadTable is "USER PID TID CMD".
	processTable
	threadTable
)

// readDump reports whether a line belongs to a dump.
func (r *reader) readDump(text []byte) bool {
	if string(text) == "PROCESS DUMP" || string(text) == "CGROUP DUMP" {
		r.flush()
		r.dump = otherTable
		return true
	}
	if r.dump == noDump || text[0] == '#' {
		r.dump = noDump
		return false
	}
	user, rest := cutFirstWord(text)
	first, rest := cutFirstWord(rest)
	second, name := cutFirstWord(rest)
	process, thread := cursor(first), cursor(second)
	tgid, hasProcess := process.pid()
	pid, hasThread := thread.pid()
	switch {
	case string(user) == "USER" && string(second) == "TID":
		r.dump = threadTable
	case string(user) == "USER" && bytes.HasSuffix(name, []byte("COMM")):
		r.dump = processTable
	case !hasProcess || !hasThread || len(process)+len(thread) > 0:
	case r.dump == processTable:
		r.names.dumped[tgid] = tgid
	case r.dump == threadTable:
		r.names.dumped[pid] = tgid
		r.names.sawWhole(pid, name)
	}
	return true
}

func cutFirstWord(text []byte) (word, rest []byte) {
	word, rest, _ = bytes.Cut(bytes.TrimLeft(text, " "), []byte(" "))
	return word, bytes.TrimLeft(rest, " ")
}

// membership says that a thread is in a process from a time on.
type membership struct {
	pid, tgid model.PID
	since     model.Time
}

func (t *nameTable) sawProcess(pid, tgid model.PID, at model.Time) {
	if pid > model.Idle && tgid > model.Idle && t.process[pid] != tgid {
		t.process[pid], t.memberships = tgid, append(t.memberships, membership{pid, tgid, at})
	}
}
