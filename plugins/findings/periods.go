package findings

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/table"
)

// leastCycles is the fewest that show a period, and sampledCycles as many as are needed to.
const leastCycles, sampledCycles = 8, 256

// longestOrdinary is the longest period of a task that is not real-time. Beyond it the task polls, and has no deadline.
const longestOrdinary = 1_000_000_000

// missedPeriods proposes the cycles in which a task that a timer wakes at a steady rate was not done in time.
func (s *searcher) missedPeriods(ctx context.Context, list *shortlist) error {
	for _, waits := range s.set.Tables[tables.Waits].All() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if waits.Len() <= leastCycles {
			continue
		}
		for row := range s.set.Series(tables.Threads, waits.Key().ID).Over(*s.Span) {
			life := tables.ThreadOf(row)
			times := model.Span{First: life.Start, Last: life.End}
			// The timerlat tracer's threads have measures of their own.
			if comm := s.set.Comm(life.PID, life.End); life.End-life.Start >= s.floor && !s.keepsHouse(comm) && !strings.HasPrefix(comm, "timerlat") {
				if period, jitter := periodOf(waits, times); period > 0 {
					s.missedCycles(ctx, list, waits, times, period, jitter)
				}
			}
		}
	}
	return nil
}

// eachCycle visits the pairs of a task's successive wakeups that no task is known to have made, until visit reports false.
func eachCycle(waits *table.Series, times model.Span, visit func(first, next *tables.Wait) bool) {
	var first, next tables.Wait
	for row := range waits.Over(times) {
		if next = tables.WaitOf(row); next.Waker.Known() && next.Waker.Context != tables.InTask {
			if first.PID != 0 && !visit(&first, &next) {
				return
			}
			first = next
		}
	}
}

// periodOf returns the median time between wakeups, if most are near it, and the distance from it that nine in ten keep within.
func periodOf(waits *table.Series, times model.Span) (period, jitter model.Time) {
	var cycles []model.Time
	eachCycle(waits, times, func(first, next *tables.Wait) bool {
		cycles = append(cycles, next.Waker.Time-first.Waker.Time)
		return len(cycles) < sampledCycles
	})
	if len(cycles) < leastCycles {
		return 0, 0
	}
	slices.Sort(cycles)
	period = cycles[len(cycles)/2]
	for i, cycle := range cycles {
		cycles[i] = max(cycle-period, period-cycle)
	}
	slices.Sort(cycles)
	// Frequent misses, and the quick cycles that catch up after them, leave fewer that are near.
	near, _ := slices.BinarySearch(cycles, period/5)
	veryNear, _ := slices.BinarySearch(cycles, period/10)
	if near*10 < len(cycles)*7 && veryNear*2 < len(cycles) {
		return 0, 0
	}
	return period, cycles[(near-1)*9/10]
}

func (s *searcher) missedCycles(ctx context.Context, list *shortlist, waits *table.Series, times model.Span, period, jitter model.Time) {
	states := s.set.Series(tables.States, waits.Key().ID).Cursor()
	eachCycle(waits, times, func(first, next *tables.Wait) bool {
		if next.Waker.Time-first.Waker.Time < period+max(period/4, min(s.floor, brief)) || period > longestOrdinary && !isRealTime(first.Priority) {
			return true
		}
		// The cycle is done when the task goes to sleep for the next. A longer sleep than usual is its own choice.
		row := states.At(next.Woken - 1)
		if row == nil || tables.StateOf(row).State < tables.Sleeping {
			return true
		}
		q := why.Question{PID: first.PID, From: first.Waker.Time, To: row.Start(), About: "one cycle"}
		if over := q.To - q.From - period; over > 0 && s.isTimerDriven(ctx, first) && s.isTimerDriven(ctx, next) {
			missed := (q.To - q.From) / period
			// Android's binder lends a thread its caller's priority just for the wakeup.
			priority := first.Priority
			if last := s.priorityAt(q.PID, q.To); last != tables.NoPriority {
				priority = max(priority, last)
			}
			list.add(delay{
				Question: q, kind: MissedPeriod, cpu: first.CPU, priority: priority, cost: q.To - q.From,
				what: fmt.Sprintf("missed %s of %s (jitter %s) in a cycle that took %s", periods(missed), s.duration(period), s.duration(jitter), s.duration(q.To-q.From)),
			})
		}
		return ctx.Err() == nil
	})
}

func periods(n model.Time) string {
	if n == 1 {
		return "its period"
	}
	return fmt.Sprint(int64(n), " periods")
}

// isTimerDriven reports whether nothing shows that a wakeup came from a device or a task, whose pace is not the task's own.
func (s *searcher) isTimerDriven(ctx context.Context, w *tables.Wait) bool {
	driven := true
	// The only error is the context's, which the caller meets again.
	_ = s.walker(s.set).Walk(ctx, why.Question{PID: w.PID, From: w.Waker.Time - 1, To: w.Waker.Time}, func(part *why.Segment, chain []why.Link) {
		switch {
		case len(chain) > 1:
			driven = why.RunsHandlers(chain[1].Comm)
		case part.Kind == why.Unknown:
			// A softirq in an ordinary task is as a rule that task's packet on loopback.
			driven = w.Waker.Context != tables.InSoftIRQ || w.Waker.PID == model.Idle || why.RunsHandlers(s.set.Comm(w.Waker.PID, w.Waker.Time))
		default:
			driven = part.Kind != why.Disk && part.Kind != why.Network
		}
	})
	return driven
}
