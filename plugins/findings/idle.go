package findings

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
)

// idlesDuring returns how long a CPU was idle within a range.
func (s *searcher) idlesDuring(cpu int, from, to model.Time) (idle model.Time) {
	for row := range s.set.Series(tables.CPUSlices, int64(cpu)).Over(model.Span{First: from, Last: to}) {
		if tables.CPUSliceOf(row).PID == model.Idle {
			idle += min(row.End(), to) - max(row.Start(), from)
		}
	}
	return idle
}

func (s *searcher) otherIdles(state tables.StateSpan) bool {
	_, idle := s.idleAlternative(state.PID, state.CPU, state.Start, state.End)
	return idle > 0
}

// idleAlternative returns another CPU that a task may use, and that was idle for most of a long
// range, with that time. The events do not tell a task's affinity, so it goes by where it ran nearby.
func (s *searcher) idleAlternative(pid model.PID, own int, from, to model.Time) (cpu int, idle model.Time) {
	if to-from < long {
		return tables.NoCPU, 0
	}
	for other := range s.usableCPUs(pid, own, from) {
		if time := s.idlesDuring(other, from, to); time >= max(long, (to-from)/2) && (time > idle || time == idle && other < cpu) {
			cpu, idle = other, time
		}
	}
	return cpu, idle
}

// usableCPUs returns the others that a task ran on around a time. It looks no further than
// a move by a migration thread, since that is how a task's affinity changes.
func (s *searcher) usableCPUs(pid model.PID, own int, t model.Time) map[int]bool {
	const reach = 512
	cpus, states := map[int]bool{}, s.set.Series(tables.States, int64(pid)).Cursor()
	row := states.At(t)
	if row == nil {
		return nil
	}
	start, life := states.Index(), tables.StateOf(row).Life
	for _, step := range [...]int64{-1, 1} {
		last := tables.StateSpan{CPU: own}
		for n := int64(1); n <= reach; n++ {
			if row = states.MoveTo(start + n*step); row == nil || tables.StateOf(row).Life != life {
				break
			}
			run := tables.StateOf(row)
			if run.State != tables.Running {
				continue
			}
			left := last
			if step < 0 {
				left = run
			}
			if run.CPU != last.CPU && s.wasMoved(left) {
				break
			}
			last, cpus[run.CPU] = run, true
		}
	}
	delete(cpus, own)
	return cpus
}

// wasMoved reports whether a run ended in a switch to a migration thread.
func (s *searcher) wasMoved(run tables.StateSpan) bool {
	next := s.set.Series(tables.CPUSlices, int64(run.CPU)).Cursor().At(run.End)
	return next != nil && strings.HasPrefix(s.set.Comm(tables.CPUSliceOf(next).PID, run.End), "migration/")
}
