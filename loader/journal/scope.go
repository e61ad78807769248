package journal

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
)

// isCutShort allows for a recording that stops between two reads: the CPUs are read one
// after another, so each may lack events that are earlier than another's last.
func (b *buffer) isCutShort(cpu int, isFinished bool) bool { return !isFinished || b.cutShort[cpu] }

// scope returns what the buffer lacks, were it to end now.
func (b *buffer) scope(isFinished bool) tracedat.Scope {
	scope := tracedat.Scope{LeftOut: b.LeftOut, ByTask: b.ByTask, Children: b.Children, Filtered: b.Filtered}
	for _, pid := range b.Tasks {
		scope.Tasks = append(scope.Tasks, model.PID(pid))
	}
	for _, cpu := range b.CPUs {
		if b.isCutShort(cpu, isFinished) {
			scope.CutShort = append(scope.CutShort, cpu)
		}
	}
	return scope
}

// ParseTGIDs reads the contents of a capture.TGIDs table.
func ParseTGIDs(table []byte) map[model.PID]model.PID {
	processes := map[model.PID]model.PID{}
	for pid, tgid := range pairs(table) {
		processes[model.PID(pid)] = model.PID(tgid)
	}
	return processes
}

func parseMappings(table []byte) (all []tracedat.Mapping) {
	for line := range strings.Lines(string(table)) {
		var m tracedat.Mapping
		var path string
		if _, err := fmt.Sscanf(line, "%d %d %x %x %x %q %q", &m.TGID, &m.Since, &m.Start, &m.End, &m.Offset, &m.BuildID, &path); err == nil {
			m.Path = []byte(path)
			all = append(all, m)
		}
	}
	return all
}

// pairs yields the lines that hold two numbers.
func pairs(table []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for line := range strings.Lines(string(table)) {
			left, right, _ := strings.Cut(strings.TrimSpace(line), " ")
			first, firstErr := strconv.ParseUint(left, 10, 31)
			second, secondErr := strconv.ParseUint(right, 10, 31)
			if firstErr == nil && secondErr == nil && !yield(int(first), int(second)) {
				return
			}
		}
	}
}
