package scheduler

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// wakeups is what a task's way from a wakeup to a CPU needs.
type wakeups struct {
	// waker is set by sched_waking, ahead of the wakeup, and woke by the wakeup that made it runnable.
	waker heldWaker
	woke  tables.Waker
	// early is a wakeup that found it running, and may have been for the sleep that it was about to start.
	early earlyWakeup
	// queued is the CPU whose queue it is on now, and moved is set if that is not the first.
	queued int
	moved  bool
	// sure is set if the wakeup told the CPU: sched_waking comes before that is chosen.
	sure bool
	// byTracer is set if a wakeup tracer told of it.
	byTracer bool
	// turn is how many switches that CPU had made at the wakeup.
	turn int
	// proven is set once its state is known to have lasted in spite of other CPUs' gaps.
	proven bool
	// queue counts it, in an epoch.
	queue *cpu
	epoch int
	waits *table.Appender
}

type heldWaker struct {
	tables.Waker
	held bool
}

type earlyWakeup struct {
	heldWaker
	// at is its own time, until the last for the switch out, and target its CPU.
	at, until model.Time
	target    int
}

// maxEarly is how long before the switch out sched_waking can be of a sleep.
const maxEarly = 1_000_000

// maxWaking is how long one context can take from sched_waking to sched_wakeup.
const maxWaking = 200_000

func (s *scheduler) wakerAt(r *record.Record) tables.Waker {
	waker := tables.Waker{Time: r.Time, CPU: int(r.CPU), PID: r.PID, Context: s.ContextOf(r)}
	if c := s.cpus.At(r.CPU); r.PID == model.NoPID && c.task != nil {
		waker.PID = c.pid
	}
	return waker
}

func (s *scheduler) waking(r *record.Record) {
	if !s.has(record.Wakeup) {
		s.wakeup(r)
	} else if t := s.task(r.Task, r.Time); t != nil {
		// The task may still be on its way off a CPU, so its state is no matter yet.
		t.waker = heldWaker{s.wakerAt(r), true}
	}
}

func (s *scheduler) wakeup(r *record.Record) {
	if t := s.tasks.Find(r.Task); r.Kind == record.WakeupNew && t != nil && t.hasState {
		s.replace(r.Task, r.Time)
	}
	t := s.task(r.Task, r.Time)
	if t == nil || !s.hasStates() {
		return
	}
	if s.filter.searching {
		s.noteWakeup(r.PID, t)
	}
	if t.hasState && t.state == tables.Runnable && t.byTracer != r.ByTracer && r.Time-t.since < maxEarly {
		return
	}
	t.byTracer = r.ByTracer
	waker, target := s.wakerOf(t, r), int(max(r.B, tables.NoCPU))
	if t.hasState && t.state == tables.Running {
		if t.early = (earlyWakeup{heldWaker{waker, true}, r.Time, r.Time, target}); r.Kind == record.Waking {
			t.early.until += maxEarly
		}
		return
	}
	if t.hasState && t.state == tables.Runnable {
		s.wakeAgain(t, r.Time)
	}
	s.enter(t, tables.Runnable, r.Time, target, &waker)
	t.woke, t.sure, t.early.held, t.priority = waker, r.Kind != record.Waking, false, priorityOf(r.A)
	if target != tables.NoCPU {
		c := s.cpu(int32(target))
		t.turn = c.switches
		s.joinQueue(t, c, r.Time)
	}
}

// wakerOf goes by sched_waking where the stream has it, since sched_wakeup is often
// recorded on the woken task's CPU.
func (s *scheduler) wakerOf(t *task, r *record.Record) tables.Waker {
	held := t.waker
	switch t.waker.held = false; {
	case r.Kind != record.Wakeup || !s.has(record.Waking) || r.ByTracer && !held.held:
		return s.wakerAt(r)
	case !held.held:
		return tables.NoWaker
	case s.Gaps.Anywhere(held.Time, r.Time) == r.Time, r.Time-held.Time < maxSkew,
		r.Time-held.Time < maxWaking && held.Waker == tables.Waker{Time: held.Time, CPU: int(r.CPU), PID: r.PID, Context: s.ContextOf(r)}:
		return held.Waker
	default:
		// A gap may hide the end of that wakeup, and the start of this one.
		return tables.NoWaker
	}
}

// wakeAgain takes a second wakeup. The task must have run since the first.
func (s *scheduler) wakeAgain(t *task, now model.Time) {
	if s.Gaps.Anywhere(t.since, now) < now {
		return
	}
	s.suspect(t, nil)
	t.state = tables.Unknown
	s.dropFromQueue(t)
	if t.queued == tables.NoCPU {
		return
	}
	// A CPU that has not switched yet may have been running it all along.
	if c := s.cpu(int32(t.queued)); c.anchored {
		s.addContradiction(c.number, t.since, now)
		s.vacate(c, t.since)
	}
}

// endWait takes the switch in of a task that has a state.
func (s *scheduler) endWait(t *task, c *cpu, r *record.Record) {
	if early := &t.early; early.held {
		// One for another CPU than its own cannot have found it running: its switch out is missing.
		hadLeft := t.state == tables.Running && early.target != t.cpu && early.target == int(c.number) && early.at >= s.cpu(int32(t.cpu)).seen
		if hadLeft {
			s.doubt(t, early.at)
		}
		if hadLeft || t.state >= tables.Sleeping && t.since <= early.until {
			s.enter(t, tables.Runnable, early.at, early.target, &early.Waker)
			t.woke, t.sure, t.turn = early.Waker, false, -1
		}
	}
	t.early.held, t.waker.held = false, false
	switch {
	case t.state == tables.Running:
		s.doubt(t, r.Time)
	case t.state >= tables.Sleeping:
		// Where wakeups are recorded, the trace lacks this one's, and with it the end of the sleep.
		if s.Facts.Has(1<<record.Waking | 1<<record.Wakeup) {
			s.doubt(t, r.Time)
		}
	case t.state == tables.Unknown:
	case t.queued != int(c.number) && t.queued != tables.NoCPU && !s.filter.on && s.has(record.Migrate):
		s.filter.contradictions++
		s.doubt(t, r.Time)
	case t.state == tables.Runnable:
		s.writeWait(t, c, r)
	}
	// A filter hides the moves that other tasks make, so the queue is known only if it ends where it began.
	if s.filter.on && (t.moved || t.cpu != int(c.number)) {
		t.cpu = tables.NoCPU
	}
}

func (s *scheduler) writeWait(t *task, c *cpu, r *record.Record) {
	if s.Gaps.Anywhere(t.since, r.Time) < r.Time && !s.wasFirstInLine(t, c, r) {
		return
	}
	row := tables.Wait{
		Woken: t.since, Ran: max(r.Time, t.since), PID: t.pid, CPU: int(c.number), Target: t.cpu, Priority: priorityOf(r.B), Life: t.life, Waker: t.woke,
	}
	if t.waits == nil {
		t.waits = s.Series(tables.Waits, int64(t.pid))
	}
	row.AppendTo(t.waits)
	if t.proven = true; !t.sure && !t.moved {
		t.cpu = int(c.number)
	}
}

// firstNormal is the priority of the most urgent task that is not real-time.
const firstNormal = 100

// wasFirstInLine reports whether a task cannot have spent part of its wait on another
// CPU, whose gap would hide that. The kernel moves only a task that has to wait for another.
func (s *scheduler) wasFirstInLine(t *task, c *cpu, r *record.Record) bool {
	outranks := r.B != table.Null && r.B < firstNormal && r.B < r.A
	return t.cpu == int(c.number) && !t.moved && t.turn == c.switches && (r.PID == model.Idle || outranks) &&
		s.Gaps.On(c.number, t.since, r.Time) == r.Time
}

func (s *scheduler) migrate(r *record.Record) {
	t := s.tasks.Find(r.Task)
	if t == nil || !t.hasState || t.state != tables.Runnable && t.state != tables.Preempted || r.B == table.Null || int(r.B) == t.queued {
		return
	}
	if r.A != table.Null && t.queued != tables.NoCPU && int(r.A) != t.queued && !s.filter.on {
		s.doubt(t, r.Time)
	}
	s.leaveQueue(t, r.Time)
	if t.queued, t.moved = int(r.B), true; t.state != tables.Unknown && !s.filter.on {
		s.joinQueue(t, s.cpu(int32(r.B)), r.Time)
		mark := tables.Mark{Time: r.Time, PID: r.PID, Kind: tables.Migrated, A: r.B}
		mark.AppendTo(s.Marks(tables.MigrationMarks, int64(t.pid)))
	}
}
