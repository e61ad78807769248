// Package causes notes what wakes tasks besides other tasks: timers, packets and
// work items. It draws nothing; the critical path looks them up.
package causes

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

type causes struct {
	*fold.Context
	marks fold.PerCPU[*table.Appender]
	// These are by the address of the timer, the packet or the work item.
	timers   fold.Pending[int64, timer]
	packets  fold.Pending[int64, tables.Waker]
	queued   fold.Pending[int64, tables.Waker]
	workers  fold.PerTask[item]
	loopback table.TextID
}

type timer struct {
	set model.Time
	due int64
}

// item is the one that a worker is running, if address is not 0.
type item struct {
	tables.WorkItem
	address int64
	cpu     int32
}

// Fold fills the table work, and marks timers, packets, binder transactions and the reasons for blocking.
func Fold(c *fold.Context) {
	s := &causes{Context: c, loopback: c.Texts.Intern("lo")}
	c.On(func(r *record.Record) { s.timers.Put(r.A, timer{r.Time, r.B}) }, record.TimerStart)
	c.On(s.fire, record.TimerEnter)
	c.On(func(r *record.Record) { s.mark(r, tables.NetRaised, table.Null, table.Null) }, record.NetRaise)
	c.On(s.send, record.NetSend)
	c.On(s.receive, record.NetReceive)
	c.On(func(r *record.Record) { s.queued.Put(r.A, s.placeOf(r)) }, record.WorkQueue)
	c.On(s.startWork, record.WorkStart)
	c.On(s.endWork, record.WorkEnd)
	c.On(func(r *record.Record) { s.markTask(r, r.PID, tables.BinderSent, int64(r.Task), int64(r.Mode)) }, record.BinderSend)
	c.On(func(r *record.Record) { s.markTask(r, r.Task, tables.WasBlocked, int64(r.Mode), table.Null) }, record.BlockedIn)
	c.OnDeath(func(pid model.PID, at model.Time) {
		if open := s.workers.Find(pid); open != nil {
			s.writeWork(open, fold.Mark{Time: at, CPU: open.cpu}, false)
			s.workers.Put(pid, nil)
		}
	})
	c.Tail(func(end model.Time) {
		for open := range s.workers.All() {
			s.writeWork(open, fold.Mark{Time: end, CPU: open.cpu}, false)
		}
	})
}

func (s *causes) placeOf(r *record.Record) tables.Waker {
	return tables.Waker{Time: r.Time, CPU: int(r.CPU), PID: r.PID, Context: s.ContextOf(r)}
}

// unbroken reports whether every CPU's events are whole from a time to a record.
func (s *causes) unbroken(from model.Time, r *record.Record) bool {
	return s.Gaps.Anywhere(from, r.Time) == r.Time && !s.ByTask()
}

func (s *causes) mark(r *record.Record, kind tables.MarkKind, a, b int64) {
	series := s.marks.At(r.CPU)
	if *series == nil {
		*series = s.Marks(tables.CauseMarks, int64(r.CPU))
	}
	mark := tables.Mark{Time: r.Time, PID: r.PID, Context: s.ContextOf(r), Kind: kind, Name: r.Name, A: a, B: b}
	mark.AppendTo(*series)
}

func (s *causes) markTask(r *record.Record, pid model.PID, kind tables.MarkKind, a, b int64) {
	if pid > model.Idle {
		mark := tables.Mark{Time: r.Time, PID: r.PID, Kind: kind, Name: r.Name, A: a, B: b}
		mark.AppendTo(s.Marks(tables.TaskMarks, int64(pid)))
	}
}

func (s *causes) fire(r *record.Record) {
	late := int64(table.Null)
	if t, found := s.timers.Take(r.A); found && r.B != table.Null && t.due != table.Null && s.unbroken(t.set, r) {
		// A timer that was set for the past is late only from when it was set.
		late = min(r.B-t.due, int64(r.Time-t.set))
	}
	s.mark(r, tables.TimerFired, late, table.Null)
}

func (s *causes) send(r *record.Record) {
	if r.Name == s.loopback {
		s.packets.Put(r.A, s.placeOf(r))
	}
}

func (s *causes) receive(r *record.Record) {
	if sent, found := s.packets.Take(r.A); found && r.Name == s.loopback && sent.Context == record.InTask && s.unbroken(sent.Time, r) {
		s.mark(r, tables.PacketReceived, int64(r.Time-sent.Time), int64(sent.PID))
	} else {
		s.mark(r, tables.PacketReceived, table.Null, table.Null)
	}
}

func (s *causes) startWork(r *record.Record) {
	if r.PID <= model.Idle {
		return
	}
	queuer, found := s.queued.Take(r.A)
	if !found || !s.unbroken(queuer.Time, r) {
		queuer = tables.NoWaker
	}
	if s.workers.Find(r.PID) == nil {
		s.workers.Put(r.PID, new(item))
	}
	s.writeWork(s.workers.Find(r.PID), fold.At(r), false)
	*s.workers.Find(r.PID) = item{tables.WorkItem{Start: r.Time, PID: r.PID, Function: r.Name, Queuer: queuer}, r.A, r.CPU}
}

func (s *causes) endWork(r *record.Record) {
	if open := s.workers.Find(r.PID); open != nil {
		s.writeWork(open, fold.At(r), open.address == r.A)
		open.address = 0
	}
}

// writeWork writes a worker's item, if it has one, as far as that is known to last.
func (s *causes) writeWork(open *item, until fold.Mark, ends bool) {
	if open.address == 0 {
		return
	}
	row := open.WorkItem
	end, crossed := s.Doubt(row.PID, fold.Mark{Time: row.Start, CPU: open.cpu}, until)
	row.End, row.Partial = max(end, row.Start), crossed || !ends
	row.AppendTo(s.Series(tables.WorkItems, int64(row.PID)))
}
