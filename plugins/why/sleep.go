package why

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// sleep emits a part of a sleep: whatever led to its waking, and from then on the way to its CPU.
func (w *Walker) sleep(state, next *tables.StateSpan, from, to model.Time) {
	if !state.Waker.Known() {
		if w.lacks(record.Waking, "sched:sched_waking"); state.End >= w.Set.Span.Last {
			w.unknown("still asleep at the end", from, to)
		} else {
			w.unknown("its waker is not recorded", from, to)
		}
		return
	}
	waking := min(max(state.Waker.Time, from), to)
	if lock, set := w.lockAt(state.PID, state.End); set != nil && set.Text(lock.Kind) != tables.Futex {
		w.task().Lock, w.task().Address = set.Text(lock.Kind), lock.Address
		w.handOffs(state.Waker, lock.Address, set, from, waking)
		w.task().Lock, w.task().Address = "", 0
	} else {
		w.trace(state.Waker, state.State == tables.Blocked, from, waking)
	}
	w.Turns(next.CPU, waking, to, func(turn *lookup.Turn) { w.emitTurn(turn, nil) })
}

// lockAt returns the lock that a task is waiting for at a time, and the set that tells of it, or nil.
func (w *Walker) lockAt(pid model.PID, t model.Time) (tables.Lock, *tables.Set) {
	for _, set := range w.Set.Machine {
		if waits := set.Tables[tables.Locks]; len(waits.All()) > 0 {
			for _, lane := range [...]int64{tables.KernelLocks, tables.Futexes} {
				if series := waits.Series(table.Key{ID: int64(pid), Lane: lane}); series != nil {
					if row := w.cursors.of(series).At(t); row != nil {
						return tables.LockOf(row), set
					}
				}
			}
		}
	}
	return tables.Lock{}, nil
}

// handOffs emits a wait for a lock. The waker is its last holder. If that one
// came later and had to wait too, the time before belongs to the holder that woke it.
func (w *Walker) handOffs(by tables.Waker, address uint64, set *tables.Set, from, to model.Time) {
	if address != 0 && by.Context == tables.InTask && by.PID > model.Idle && from < to && w.proceeds() {
		if since, earlier := w.ownWait(by, address, set, from); earlier.Known() && earlier.Time < by.Time {
			since = min(since, to)
			w.handOffs(earlier, address, set, from, since)
			from = since
		}
	}
	w.trace(by, false, from, to)
}

// ownWait returns when a lock's holder began its own wait for it, and who ended that, if it began after a time.
func (w *Walker) ownWait(holder tables.Waker, address uint64, set *tables.Set, after model.Time) (since model.Time, by tables.Waker) {
	by = tables.NoWaker
	for _, waits := range set.Tables[tables.Locks].Of(int64(holder.PID)) {
		for row := range waits.Over(model.Span{First: after, Last: holder.Time}) {
			lock := tables.LockOf(row)
			if lock.Address != address || lock.Start <= after || lock.End > holder.Time {
				continue
			}
			for row := range w.Set.Series(tables.States, int64(holder.PID)).Over(model.Span{First: lock.Start, Last: lock.End}) {
				if state := tables.StateOf(row); state.State >= tables.Sleeping && state.Waker.Known() && state.End <= lock.End && state.End > lock.Start {
					since, by = lock.Start, state.Waker
				}
			}
		}
	}
	return since, by
}

// trace emits what led to a wakeup, or to a work item's being queued.
func (w *Walker) trace(by tables.Waker, blocked bool, from, to model.Time) {
	if from >= to {
		return
	}
	run, inHandler := w.handlerOf(&by)
	switch {
	case by.Context == tables.UnknownContext:
		// The task that had the CPU may only have been interrupted.
		w.lacksHandlers()
		w.unknown("an interrupt may have woken it", from, to)
	case by.Context == tables.InTask && by.PID > model.Idle:
		w.fromTask(by, blocked, from, to)
	case by.Context == tables.InTask:
		w.unknown("its waker is not recorded", from, to)
	case inHandler:
		w.fromHandler(by, &run, blocked, from, to)
	default:
		w.fromHandler(by, nil, blocked, from, to)
	}
}

// fromTask follows a waker. A worker is followed back to whoever queued its item, and a
// thread that serves a device back to the device.
func (w *Walker) fromTask(by tables.Waker, blocked bool, from, to model.Time) {
	if item, set := w.workAt(by); set != nil {
		if item.Queuer.Known() && item.Queuer.Time < by.Time && w.proceeds() {
			queued := min(max(item.Queuer.Time, from), to)
			w.trace(item.Queuer, blocked, from, queued)
			from = queued
		}
		w.task().Work = set.Text(w.longestItem(set, item, from).Function)
		w.follow(by.PID, by.Time, from, to)
		w.task().Work = ""
		return
	}
	if servesDevice(w.comm(by.PID, by.Time)) {
		if mark, _ := w.markBefore(by, w.awakeSince(by)); mark != nil {
			w.fromHandler(by, nil, blocked, from, to)
			return
		}
	}
	w.follow(by.PID, by.Time, from, to)
}

// workAt returns the item that a waker is running, and the set that tells of it, or nil.
func (w *Walker) workAt(by tables.Waker) (tables.WorkItem, *tables.Set) {
	if set := w.Set.With(1 << record.WorkEnd); set != nil {
		if items := set.Series(tables.WorkItems, int64(by.PID)); items != nil {
			if row := w.cursors.of(items).After(by.Time - 1); row != nil && row.Start() <= by.Time {
				return tables.WorkItemOf(row), set
			}
		}
	}
	return tables.WorkItem{}, nil
}

// longestItem returns the one that took most of a worker's time from a time up to its last. That
// last is often just the barrier by which a task waits for the one before.
func (w *Walker) longestItem(set *tables.Set, last tables.WorkItem, from model.Time) tables.WorkItem {
	items := w.cursors.of(set.Series(tables.WorkItems, int64(last.PID)))
	longest := last
	for row := items.After(from); row != nil && row.Start() < last.Start; row = items.Next() {
		if row.End()-max(row.Start(), from) > longest.End-max(longest.Start, from) || set.Text(longest.Function) == "wq_barrier_func" {
			longest = tables.WorkItemOf(row)
		}
	}
	return longest
}

// awakeSince returns when the wakeup was set off that a waker is running by.
func (w *Walker) awakeSince(by tables.Waker) model.Time {
	// A thread that has had no rest for this many turns is simply busy.
	const maxStates = 256
	states, since := w.cursors.of(w.Set.Series(tables.States, int64(by.PID))), by.Time
	for row, n := states.At(by.Time-1), 0; row != nil && n < maxStates; row, n = states.Previous(), n+1 {
		state := tables.StateOf(row)
		if state.Waker.Known() {
			return state.Waker.Time
		} else if state.State == tables.Unknown || state.State >= tables.Sleeping {
			break
		}
		since = state.Start
	}
	return since
}
