package why

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/tables"
)

// emitTurn takes a time in which the task on the path has a CPU, or wants it in some state.
func (w *Walker) emitTurn(turn *lookup.Turn, waiting *tables.StateSpan) {
	w.onHost(w.segmentOf(turn, waiting))
}

func (w *Walker) segmentOf(turn *lookup.Turn, waiting *tables.StateSpan) *Segment {
	var s *Segment
	switch {
	case turn.Holder == lookup.IRQ:
		s = w.start(IRQ, w.Interrupts.Text(turn.Name), turn.From, turn.To)
	case turn.Holder == lookup.SoftIRQ:
		s = w.start(SoftIRQ, w.Interrupts.Text(turn.Name), turn.From, turn.To)
	case turn.Holder == lookup.Idle && waiting != nil && w.isThrottled(turn, waiting):
		if s = w.start(Idle, Throttling, turn.From, turn.To); w.lacksSwitches(waiting) {
			s.Kind, s.Name = Unknown, "some of its switches are missing"
		}
	case turn.Holder == lookup.Idle:
		s = w.start(Idle, IdleExit, turn.From, turn.To)
	case turn.Holder == lookup.Unknown:
		s = w.start(Unknown, w.gapAt(turn.CPU, turn.From, turn.To, "who had the CPU is not recorded"), turn.From, turn.To)
	case turn.PID == w.task().PID:
		s = w.start(Running, w.task().Comm, turn.From, turn.To)
		s.Named, s.Priority = turn.PID, turn.Priority
	default:
		s = w.start(Preempted, w.comm(turn.PID, turn.To), turn.From, turn.To)
		s.Named, s.Priority = turn.PID, turn.Priority
	}
	s.CPU = turn.CPU
	return s
}

// onHost emits a segment of a CPU, less the times in which that is a host's thread that is not running.
func (w *Walker) onHost(s *Segment) {
	thread, isGuest := w.Set.HostThreads[s.CPU]
	if w.host == nil || !isGuest {
		w.emit(s)
		return
	}
	own, states := *s, w.cursors.of(w.host.Set.Series(tables.States, int64(thread)))
	for row := states.After(own.From); row != nil && row.Start() < own.To; row = states.Next() {
		state := tables.StateOf(row)
		// A vCPU with nothing to do sleeps, and that is its guest's idleness.
		if state.State <= tables.Running || state.State >= tables.Sleeping && own.Kind == Idle {
			continue
		}
		from, to, before := max(state.Start, own.From), min(state.End, own.To), own
		before.To, own.From = from, to
		w.emit(&before)
		if state.State >= tables.Sleeping {
			s = w.start(Host, "the vCPU's thread slept", from, to)
			s.CPU = own.CPU
			w.emit(s)
			continue
		}
		w.host.Stays(thread, state.CPU, state.Start, from, to, func(cpu int, from, to model.Time) {
			w.host.Turns(cpu, from, to, func(turn *lookup.Turn) {
				s = w.start(Host, w.hostName(turn), turn.From, turn.To)
				s.CPU = own.CPU
				w.emit(s)
			})
		})
	}
	w.emit(&own)
}

func (w *Walker) hostName(turn *lookup.Turn) string {
	switch turn.Holder {
	case lookup.Task:
		return w.host.Set.Comm(turn.PID, turn.To)
	case lookup.IRQ, lookup.SoftIRQ:
		return w.host.Interrupts.Text(turn.Name)
	case lookup.Idle:
		return "idle"
	default:
		return "unknown"
	}
}
