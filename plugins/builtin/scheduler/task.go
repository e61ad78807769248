package scheduler

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// task is the latest life of one pid.
type task struct {
	pid model.PID
	// hasState is set from the first event that tells one, and hasRows once one has ended.
	hasState, hasRows bool
	state             tables.State
	dead, exiting     bool
	since             model.Time
	// cpu is the one that it runs on, or whose queue it joined.
	cpu, priority int
	states        *table.Appender
	wakeups

	born, seen model.Time
	parent     model.PID
	life       int
	evidence
}

// maxAlive bounds the tasks whose state is in memory at once.
const maxAlive = 1 << 20

// task returns a pid's life, which it starts if need be. It returns nil for the
// idle task, for one that a filter hides, and in a stream whose tasks another follows.
func (s *scheduler) task(pid model.PID, now model.Time) *task {
	t := s.tasks.Find(pid)
	if t != nil && !t.dead {
		return t
	}
	if pid <= model.Idle || s.Leader() != nil || s.filter.on && !s.filter.whole[pid] {
		return nil
	}
	if s.alive++; s.alive > maxAlive {
		s.Fail(fmt.Errorf("more than %s tasks are alive at once", humanize.Comma(maxAlive)))
	}
	if t == nil {
		t = &task{life: -1, seen: now}
		s.tasks.Put(pid, t)
	}
	now = max(now, t.seen)
	*t = task{pid: pid, life: t.life + 1, born: now, seen: now, parent: model.NoPID, priority: tables.NoPriority, evidence: t.evidence}
	return t
}

// enter ends a task's state, by a wakeup unless that is nil, and starts another.
func (s *scheduler) enter(t *task, next tables.State, at model.Time, cpu int, by *tables.Waker) {
	if t.hasState {
		at = max(at, t.since)
		s.writeState(t, at, by)
		if t.hasRows = true; t.queue != nil {
			s.leaveQueue(t, at)
		}
	} else {
		at = max(at, t.born)
		t.hasState, t.states = true, s.Series(tables.States, int64(t.pid))
	}
	t.state, t.since, t.cpu, t.queued, t.moved, t.proven = next, at, cpu, cpu, false, false
}

func (s *scheduler) writeState(t *task, end model.Time, by *tables.Waker) {
	if !t.hasState {
		return
	}
	row := tables.StateSpan{Start: t.since, End: end, PID: t.pid, State: t.state, CPU: t.cpu, Priority: t.priority, Life: t.life, Waker: tables.NoWaker}
	// A task that is off the CPUs may have run on any that has a gap.
	if t.state > tables.Running && !t.proven {
		if known := s.Gaps.Anywhere(t.since, end); known < end {
			if row.End = known; known > t.since {
				row.AppendTo(t.states)
			}
			row.Start, row.End, row.State = known, end, tables.Unknown
		}
	}
	if by != nil {
		row.Waker = *by
	}
	if row.State == tables.Unknown {
		if row.CPU, row.Priority = tables.NoCPU, tables.NoPriority; row.End == row.Start && by == nil {
			return
		}
	}
	row.AppendTo(t.states)
}

// doubt gives up a task's state, since it has turned up where that cannot have led.
func (s *scheduler) doubt(t *task, now model.Time) {
	switch c := s.cpus.At(int32(t.cpu)); {
	case t.state == tables.Running && c.task == t && c.anchored:
		s.contradict(c, now, model.NoPID)
		c.leaving = t.pid
	case t.state == tables.Running && c.task == t:
		s.vacate(c, c.seen)
	case s.Gaps.Anywhere(t.since, now) == now:
		// No gap tells how long the state is known to have lasted.
		t.state = tables.Unknown
		s.dropFromQueue(t)
	}
}

func (s *scheduler) writeLife(t *task, end model.Time) {
	row := tables.Thread{Start: t.born, End: max(end, t.born), PID: t.pid, Life: t.life, Parent: t.parent}
	row.AppendTo(s.Series(tables.Threads, int64(t.pid)))
}

func (s *scheduler) die(t *task, at model.Time) {
	if t.hasState {
		s.enter(t, tables.Unknown, at, tables.NoCPU, nil)
		at = t.since
		t.states.Rest()
	}
	if t.waits != nil {
		t.waits.Rest()
	}
	s.writeLife(t, at)
	t.dead, t.hasState, t.seen, s.alive = true, false, max(at, t.born), s.alive-1
	s.Died(t.pid, at)
}

// replace ends the life that a pid is thought to have, since another is starting.
func (s *scheduler) replace(pid model.PID, now model.Time) {
	t := s.tasks.Find(pid)
	if t == nil || t.dead {
		return
	}
	if t.hasState {
		s.doubt(t, now)
		t.seen = t.since
	}
	s.die(t, t.seen)
}

func (s *scheduler) fork(r *record.Record) {
	if s.filter.on && s.Stream.Omits.Children && s.filter.whole[r.PID] {
		s.filter.whole[r.Task] = true
	}
	// task_newtask and sched_process_fork both tell of it.
	if t := s.tasks.Find(r.Task); t != nil && !t.dead && !t.hasState && t.parent == r.PID && t.seen == t.born || r.Task == r.PID {
		return
	}
	s.replace(r.Task, r.Time)
	if t := s.task(r.Task, r.Time); t != nil {
		t.parent = r.PID
	}
}

func (s *scheduler) exit(r *record.Record) {
	if t := s.tasks.Find(r.Task); t != nil && !t.dead {
		t.exiting, t.seen = true, r.Time
	}
}

// isExec reports whether a record is by a CPU's own thread, under a new pid. A thread
// that execs takes its process's, once that has died and a little before the event says so.
func (s *scheduler) isExec(c *cpu, r *record.Record) bool {
	if c.task == nil || r.PID == model.Idle {
		return false
	}
	if r.Kind == record.Exec {
		return r.Task == c.pid
	}
	leader := s.tasks.Find(r.PID)
	return leader != nil && leader.dead && s.IsInExec(c.pid)
}

func (s *scheduler) takeOver(c *cpu, r *record.Record) {
	old := c.task
	s.writeSlice(c, r.Time)
	s.replace(r.PID, r.Time)
	s.Execed(old.pid, r.PID)
	s.die(old, r.Time)
	s.occupy(c, r.PID, s.task(r.PID, r.Time), c.priority, r.Time)
}

// exec takes the thread that [scheduler.takeOver] has not.
func (s *scheduler) exec(r *record.Record) {
	if old := s.tasks.Find(r.Task); r.Task != r.PID && old != nil && !old.dead {
		s.Execed(r.Task, r.PID)
		s.replace(r.Task, r.Time)
	}
}

func (s *scheduler) setPriority(r *record.Record) {
	if t := s.tasks.Find(r.Task); t != nil && t.state != tables.Running {
		t.priority = priorityOf(r.A)
	}
}
