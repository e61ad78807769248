package scheduler

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

type cpu struct {
	// known is set while pid has the CPU. anchored is set if a switch says so, and not just its events.
	known, anchored bool
	// touched is set from its first record or gap on.
	touched bool
	// byTracer is set if a wakeup tracer told of its last switch.
	byTracer bool
	pid      model.PID
	// leaving made the last switch, and until pid is seen can still have events.
	leaving model.PID
	number  int32
	// task is nil for the idle task, and for one that a filter hides.
	task     *task
	priority int
	// It has had the CPU since a time, and seen is its last record.
	since, seen model.Time
	switches    int
	slices      *table.Appender
	runQueue
}

func (s *scheduler) cpu(number int32) *cpu {
	c := s.cpus.At(number)
	if c.slices == nil {
		c.number, c.leaving, c.since, c.slices = number, model.NoPID, model.MinTime, s.Series(tables.CPUSlices, int64(number))
	}
	return c
}

// see checks that a record is by the task that has the CPU.
func (s *scheduler) see(r *record.Record) {
	if c := s.cpus.At(r.CPU); c.known && c.pid == r.PID {
		c.seen, c.leaving = r.Time, model.NoPID
	} else if r.PID >= model.Idle {
		s.surprise(s.cpu(r.CPU), r)
	}
}

// neverTrail are the kinds that a task cannot record between its switch out and the
// real change of task. Stacks, function calls and the like can.
var neverTrail = record.Handlers | record.Of(record.Switch, record.Fork, record.Exec, record.Exit, record.CallEnter, record.CallExit,
	record.SliceBegin, record.SliceEnd, record.Instant, record.Level)

// surprise takes a record by a task that was not known to have the CPU.
func (s *scheduler) surprise(c *cpu, r *record.Record) {
	switch {
	case r.CPU < 0 && r.Kind != record.Switch, r.Kind == record.Sample, !s.hasStates():
		if t := s.task(r.PID, r.Time); t != nil {
			t.seen = r.Time
		}
	case r.PID == c.leaving && !neverTrail.Has(r.Kind):
	case s.filter.on && c.task == nil && !s.filter.whole[r.PID]:
		c.known, c.touched, c.pid = true, true, r.PID
	case s.isExec(c, r):
		s.takeOver(c, r)
	default:
		since := r.Time
		if !c.touched {
			since = s.Span.First // Nothing has happened there since the start.
		}
		if c.anchored {
			s.contradict(c, r.Time, r.PID)
		} else {
			s.vacate(c, c.seen)
		}
		s.found(c, r, since)
	}
}

// found gives a CPU to the task of a record, whose switch in the trace lacks.
func (s *scheduler) found(c *cpu, r *record.Record, since model.Time) {
	t := s.task(r.PID, since)
	if t != nil && t.hasState {
		if t.hasRows || t.state != tables.Runnable || since == r.Time {
			since = r.Time
			s.doubt(t, r.Time)
		} else {
			// It has had the CPU since the start, and its wakeup found it running.
			s.leaveQueue(t, t.since)
			t.hasState, t.born = false, since
		}
	}
	s.occupy(c, r.PID, t, tables.NoPriority, since)
	c.seen = r.Time
}

// contradict makes a gap of the time since a CPU's last record, for it has turned out that its task has left.
func (s *scheduler) contradict(c *cpu, now model.Time, found model.PID) {
	if found != model.NoPID {
		s.filter.broken++
	}
	s.suspect(c.task, s.task(found, now))
	s.addContradiction(c.number, c.seen, now)
	s.vacate(c, c.seen)
}

func (s *scheduler) addContradiction(cpu int32, from, to model.Time) {
	s.emptyQueues(from)
	s.Contradict(model.Gap{CPU: int(cpu), Span: model.Span{First: from, Last: to}, Reason: model.GapContradiction})
}

// vacate ends what is known of who has a CPU.
func (s *scheduler) vacate(c *cpu, at model.Time) {
	at = max(at, c.since)
	if s.writeSlice(c, at); c.task != nil {
		s.enter(c.task, tables.Unknown, at, tables.NoCPU, nil)
	}
	c.known, c.anchored, c.touched, c.task, c.since = false, false, true, nil, at
}

// occupy gives a CPU that nobody has to a task.
func (s *scheduler) occupy(c *cpu, pid model.PID, t *task, priority int, at model.Time) {
	if s.filter.on && !c.known && t != nil {
		s.writeSlice(c, at)
	}
	if t != nil || !s.filter.on || c.known {
		c.since = at
	}
	c.known, c.touched, c.pid, c.task, c.priority, c.seen = true, true, pid, t, priority, at
	if t != nil {
		s.enter(t, tables.Running, at, int(c.number), nil)
		t.priority = priority
	}
}

func (s *scheduler) writeSlice(c *cpu, end model.Time) {
	switch {
	case c.slices == nil:
	case s.filter.on && c.task == nil:
		if end > max(c.since, s.Span.First) {
			s.WriteGap(model.Gap{CPU: int(c.number), Span: model.Span{First: c.since, Last: end}, Reason: model.GapFiltered})
		}
	case c.known && (end > c.since || c.anchored):
		row := tables.CPUSlice{Start: c.since, End: max(end, c.since), PID: c.pid, CPU: int(c.number), Priority: c.priority}
		row.AppendTo(c.slices)
	}
}

// maxSkew is how far two CPUs' clocks may disagree on the order of one task's switches.
const maxSkew = 10_000

func (s *scheduler) switchTasks(r *record.Record) {
	c := s.cpus.At(r.CPU)
	if !c.known || c.pid != r.PID {
		c = s.cpu(r.CPU)
		if c.known && c.leaving == r.PID && c.pid == r.Task && c.byTracer != r.ByTracer {
			return
		}
		if r.PID == model.NoPID {
			// Perfetto's compact switches leave out the task before, so a CPU's first has none.
			s.vacate(c, c.seen)
			s.switchIn(c, r)
			return
		}
		if t := s.tasks.Find(r.PID); !c.known && c.leaving == r.PID && t != nil && t.state == tables.Running && r.Time-t.since <= maxSkew {
			// Its switch in elsewhere came first, and has already taken it from here.
			s.switchIn(c, r)
			return
		}
		s.surprise(c, r)
	}
	if c.priority == tables.NoPriority {
		c.priority = priorityOf(r.A)
	}
	s.writeSlice(c, r.Time)
	if c.task != nil {
		s.switchOut(c, r)
	}
	s.switchIn(c, r)
}

func priorityOf(number int64) int {
	if number <= -tables.NoPriority || number >= tables.NoPriority {
		return tables.NoPriority
	}
	return int(number)
}

func (s *scheduler) switchOut(c *cpu, r *record.Record) {
	t, next := c.task, tables.Sleeping
	t.priority = c.priority
	switch {
	case r.Mode == record.Dies, r.Mode == record.DiesOrSleeps && t.exiting:
		s.die(t, r.Time)
		return
	case r.Mode == record.Preempted:
		s.enter(t, tables.Preempted, r.Time, int(c.number), nil)
		s.joinQueue(t, c, r.Time)
	case r.Mode == record.Blocks:
		next = tables.Blocked
		fallthrough
	default:
		s.enter(t, next, r.Time, tables.NoCPU, nil)
	}
	t.priority, t.seen = priorityOf(r.A), r.Time
}

func (s *scheduler) switchIn(c *cpu, r *record.Record) {
	t := s.task(r.Task, r.Time)
	if t != nil && t.hasState {
		s.endWait(t, c, r)
	}
	if s.filter.searching {
		s.noteSwitch(r.PID, r.Task)
	}
	s.occupy(c, r.Task, t, priorityOf(r.B), r.Time)
	c.anchored, c.leaving, c.switches, c.byTracer = true, r.PID, c.switches+1, r.ByTracer
}

func (s *scheduler) startGap(gap model.Gap) {
	s.emptyQueues(gap.Span.First)
	if gap.CPU != model.AllCPUs {
		s.vacate(s.cpu(int32(gap.CPU)), gap.Span.First)
		return
	}
	for _, lane := range s.Stream.CPUs {
		s.vacate(s.cpu(int32(lane.Number)), gap.Span.First)
	}
}

func (s *scheduler) runningSince(pid model.PID) model.Time {
	if t := s.tasks.Find(pid); t != nil && t.hasState && t.state == tables.Running {
		return t.since
	}
	return model.MaxTime
}
