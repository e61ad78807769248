package findings

import (
	"context"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/table"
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

// sharedStretches proposes the times in which a busy task took short turns with others on one CPU, while another idled.
func (s *searcher) sharedStretches(ctx context.Context, list *shortlist) error {
	var stretch tables.StateSpan
	var waited, longest model.Time
	finish := func() {
		// A long wait is proposed by itself.
		if waited < longestTurn || longest >= waited/2 {
			return
		}
		if _, idle := s.idleAlternative(stretch.PID, stretch.CPU, stretch.Start, stretch.End); idle >= (stretch.End-stretch.Start)/10*9 {
			list.add(delay{
				Question: why.Question{PID: stretch.PID, From: stretch.Start, To: stretch.End, About: "a time on a shared CPU"}, cpu: stretch.CPU, priority: stretch.Priority,
				cost: waited, what: fmt.Sprintf("was without a CPU for %s out of %s", s.duration(waited), s.duration(stretch.End-stretch.Start)),
			})
		}
	}
	err := s.eachLonger(ctx, tables.States, brief, func(row table.Row) {
		state := tables.StateOf(row)
		if state.State != tables.Preempted {
			return
		}
		if state.PID != stretch.PID || state.CPU != stretch.CPU || state.Start-stretch.End > longestTurn {
			finish()
			stretch, waited, longest = state, 0, 0
		}
		stretch.End, waited, longest = state.End, waited+state.End-state.Start, max(longest, state.End-state.Start)
	})
	finish()
	return err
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
