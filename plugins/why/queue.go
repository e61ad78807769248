package why

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
)

// inQueue emits a part of a wait for a CPU.
func (w *Walker) inQueue(state, next *tables.StateSpan, from, to model.Time) {
	waiting, left := state, to
	if next.State == tables.Running && next.CPU != state.CPU {
		// It left this CPU's queue at some time, so the CPU's idling shows no throttling.
		if w.lacks(record.Migrate, "sched:sched_migrate_task"); !w.Set.Kinds.Has(record.Migrate) {
			waiting, left = nil, max(w.firstIdling(state, to), from)
		}
	}
	if from < left {
		w.Stays(state.PID, state.CPU, state.Start, from, left, func(cpu int, from, to model.Time) {
			w.Turns(cpu, from, to, func(turn *lookup.Turn) { w.emitTurn(turn, waiting) })
		})
	}
	w.emit(w.start(Unknown, "it had left that CPU's queue", left, to))
}

// firstIdling returns when a CPU first went idle after a task had joined its queue, or else a later time.
func (w *Walker) firstIdling(waiting *tables.StateSpan, otherwise model.Time) model.Time {
	runs := w.cursors.of(w.Set.Series(tables.CPUSlices, int64(waiting.CPU)))
	for row := runs.After(waiting.Start); row != nil && row.Start() < otherwise; row = runs.Next() {
		if row.Start() >= waiting.Start && tables.CPUSliceOf(row).PID == model.Idle {
			return row.Start()
		}
	}
	return otherwise
}

// slowestIdleExit is longer than a CPU that is awake takes to run a task that it may run.
const slowestIdleExit = 1_000_000

// isThrottled reports whether the scheduler chose to idle a CPU that a task was waiting for.
// It did if it went idle after the task had joined its queue, or served interrupts and stayed so.
func (w *Walker) isThrottled(turn *lookup.Turn, waiting *tables.StateSpan) bool {
	if waiting.End-waiting.Start < slowestIdleExit {
		return false
	}
	row := w.cursors.of(w.Set.Series(tables.CPUSlices, int64(turn.CPU))).At(turn.From)
	if row == nil || waiting.CPU != turn.CPU {
		return false
	}
	until := min(row.End(), waiting.End) - slowestIdleExit
	if row.Start() >= waiting.Start || w.Interrupts == nil {
		return row.Start() >= waiting.Start && row.Start() <= until
	}
	// The first brought the news of the task, however late. A host can stall its guest both before and right after that.
	handlers, first := w.cursors.of(w.Interrupts.Series(tables.IRQs, int64(turn.CPU))), model.MaxTime
	for run := handlers.After(waiting.Start); run != nil && run.End() <= until; run = handlers.Next() {
		if first = min(first, run.End()); run.Start() > first+slowestIdleExit/2 {
			return true
		}
	}
	return false
}

// lacksSwitches reports whether, around a wait, a task's state is unknown with no recorded
// gap to say why. A run whose switches were left out would then look like throttling.
func (w *Walker) lacksSwitches(waiting *tables.StateSpan) bool {
	const reach = 8
	states := w.cursors.of(w.Set.Series(tables.States, int64(waiting.PID)))
	states.At(waiting.Start)
	for at, index := states.Index(), max(states.Index()-reach, 0); index <= at+reach; index++ {
		row := states.MoveTo(index)
		if row == nil {
			break
		}
		if state := tables.StateOf(row); state.State == tables.Unknown && state.Life == waiting.Life && state.End-state.Start >= slowestIdleExit {
			if gap := w.gapAt(tables.NoCPU, state.Start, state.End, ""); gap == "" || gap == gapNames[model.GapContradiction] {
				return true
			}
		}
	}
	return false
}
