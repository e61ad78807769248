package findings

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/table"
)

func question(pid model.PID, row table.Row, about string) why.Question {
	return why.Question{PID: pid, From: row.Start(), To: row.End(), About: about}
}

// spread holds the quartiles of some lengths.
type spread struct{ low, median, high model.Time }

// isExceededBy reports whether a length stands out. The longer the excess, the fewer times the median it needs to be.
func (s spread) isExceededBy(length model.Time) bool {
	excess, isOutlier := length-s.median, length-s.high >= 3*(s.high-s.low)
	return length/10 >= s.median || excess >= noticeable && length/4 >= s.median || excess >= long && isOutlier && length/2 >= s.median
}

// waitsByName matches the slices that programs put around their waits for work.
var waitsByName = regexp.MustCompile(`(?i)wait|idle|sleep|poll`)

// slowSlices proposes a program's own slices that took far longer than most of their name.
// System calls are left out: many are meant to wait.
func (s *searcher) slowSlices(ctx context.Context, list *shortlist) error {
	const leastCount = 5
	all, known, least := s.set.Tables[tables.Slices], map[string]spread{}, 2*s.floor
	isMarker := func(slice tables.Slice) bool { return slice.Origin == tables.Marker && slice.Outcome == tables.Whole }
	if s.set.Kinds&record.Of(record.SliceEnd, record.Slice) == 0 {
		return nil
	}
	// Only the names that have a long slice need their median.
	names := map[table.TextID]bool{}
	if err := s.eachLonger(ctx, tables.Slices, least, func(row table.Row) {
		if slice := tables.SliceOf(row); isMarker(slice) && slice.Name.Unique() {
			names[slice.Name] = true
		}
	}); err != nil || len(names) == 0 {
		return err
	}
	named := table.Select(all, model.AllTime(), func() func(table.Row) bool {
		return func(row table.Row) bool { return isMarker(tables.SliceOf(row)) && names[tables.SliceOf(row).Name] }
	})
	groups, err := table.GroupBy(ctx, named, table.Grouping{By: []int{present.Column(all, "name")}, Of: []int{table.Dur}, Percentiles: []float64{25, 50, 75}})
	if err != nil {
		return err
	}
	for _, group := range groups {
		if at := group.Of[0].Percentiles; group.Count >= leastCount {
			known[s.set.Text(table.TextID(group.Key[0]))] = spread{model.Time(at[0]), model.Time(at[1]), model.Time(at[2])}
		}
	}
	return s.eachLonger(ctx, tables.Slices, least, func(row table.Row) {
		slice, length := tables.SliceOf(row), row.End()-row.Start()
		kin, isKnown := known[s.set.Text(slice.Name)]
		if usual := kin.median; isKnown && isMarker(slice) && length-usual >= least && kin.isExceededBy(length) {
			q := why.AboutSlice(s.set, slice)
			list.add(delay{
				Question: q, kind: SlowSlice, cpu: slice.CPU, priority: s.priorityAt(slice.PID, slice.End), cost: length - usual,
				erratic: kin.high > length/2 || waitsByName.MatchString(s.set.Text(slice.Name)),
				what:    fmt.Sprintf("took %s for %s, which usually takes %s", s.duration(length), q.About, s.duration(usual)),
			})
		}
	})
}

func (s *searcher) longWaits(ctx context.Context, list *shortlist) error {
	return s.eachLonger(ctx, tables.Waits, min(s.floor, brief), func(row table.Row) {
		if w, length := tables.WaitOf(row), row.End()-row.Start(); isRealTime(w.Priority) || length >= noticeable {
			list.add(delay{
				Question: question(w.PID, row, "a wait for a CPU"), kind: SlowWakeup, cpu: w.CPU, priority: w.Priority, cost: length,
				what: "waited " + s.duration(length) + " for a CPU after its wakeup",
			})
		}
	})
}

// longStates proposes what is no fault in itself, but can have one as its cause: a
// preemption, an uninterruptible sleep, and a real-time task's sleep that a task ends.
func (s *searcher) longStates(ctx context.Context, list *shortlist) error {
	propose := func(state tables.StateSpan, about, verb string) {
		list.add(delay{
			Question: why.Question{PID: state.PID, From: state.Start, To: state.End, About: about}, cpu: state.CPU, priority: state.Priority,
			cost: state.End - state.Start, what: verb + " " + s.duration(state.End-state.Start), unsure: state.State == tables.Sleeping,
		})
	}
	err := s.eachLonger(ctx, tables.States, noticeable, func(row table.Row) {
		switch state := tables.StateOf(row); state.State {
		case tables.Preempted:
			// Busy tasks take turns all the time.
			if state.End-state.Start >= longestTurn || isRealTime(state.Priority) || s.idlesDuring(state.CPU, state.Start, state.End) > 0 || s.otherIdles(state) {
				propose(state, "a preemption", "was without a CPU for")
			}
		case tables.Blocked:
			propose(state, "an uninterruptible sleep", "was blocked for")
		}
	})
	for _, series := range s.set.Tables[tables.States].All() {
		if !s.wasRealTime(series.Key().ID) || ctx.Err() != nil {
			continue
		}
		for row := range series.Over(*s.Span) {
			if state := tables.StateOf(row); state.State == tables.Sleeping && state.End-state.Start >= min(s.floor, brief) && s.mayBeForALock(state) {
				propose(state, "a sleep", "was held up for")
			}
		}
	}
	return err
}

// wasRealTime looks at a task's first, middle and last waits.
func (s *searcher) wasRealTime(pid int64) bool {
	series := s.set.Series(tables.Waits, pid)
	if series.Whole().End-series.Whole().Start < s.floor {
		return false
	}
	waits := series.Cursor()
	for _, index := range [...]int64{0, series.Len() / 2, series.Len() - 1} {
		if row := waits.MoveTo(index); row != nil && isRealTime(tables.WaitOf(row).Priority) {
			return !isHousekeeping(s.set.Comm(model.PID(pid), row.End()))
		}
	}
	return false
}

// mayBeForALock tells a real-time task's sleep that nothing shows to be just for want of
// work. Its waker was already at work when it began, and has not been lent its priority.
// Where futexes are recorded, the waits for locks are known and no sleep needs guessing at.
func (s *searcher) mayBeForALock(sleep tables.StateSpan) bool {
	const lookBack = 16
	if !isRealTime(sleep.Priority) || sleep.Waker.Context != tables.InTask || s.seesFutexes(sleep.PID) {
		return false
	}
	states := s.set.Series(tables.States, int64(sleep.Waker.PID)).Cursor()
	row := states.At(sleep.Start)
	if row == nil || tables.StateOf(row).State < tables.Running || tables.StateOf(row).State > tables.Preempted {
		return false
	}
	for n := 0; row != nil && n < lookBack; row, n = states.Previous(), n+1 {
		// On PREEMPT_RT the kernel's own locks lend it for moments.
		if state := tables.StateOf(row); state.Priority <= sleep.Priority && state.End-state.Start >= s.floor/5 {
			return false
		}
	}
	return true
}

func (s *searcher) seesFutexes(pid model.PID) bool {
	return slices.ContainsFunc(s.set.Machine, func(set *tables.Set) bool {
		return set.Tables[tables.Locks].Series(table.Key{ID: int64(pid), Lane: tables.Futexes}) != nil
	})
}

// lockWaits proposes long waits for a lock, and the worst wait for a lock whose many short ones add up.
func (s *searcher) lockWaits(ctx context.Context, list *shortlist) error {
	const manyWaits, shareOfTrace = 10, 10
	all := s.set.Tables[tables.Locks]
	isLock := func(row table.Row) bool { return s.set.Text(tables.LockOf(row).Kind) != tables.Futex }
	proposal := func(row table.Row) delay {
		lock, where := tables.LockOf(row), ""
		if lock.Address != 0 {
			where = fmt.Sprintf(" at %#x", lock.Address)
		}
		return delay{
			Question: question(lock.PID, row, "a wait for a lock"), kind: LockContention, cpu: lock.CPU, priority: s.priorityAt(lock.PID, lock.End), cost: lock.End - lock.Start,
			lock: lock.Address, what: fmt.Sprintf("lost %s to a contended %s%s", s.duration(lock.End-lock.Start), s.set.Text(lock.Kind), where),
		}
	}
	err := s.eachLonger(ctx, tables.Locks, min(s.floor, brief), func(row table.Row) {
		if isLock(row) {
			list.add(proposal(row))
		}
	})
	if err != nil {
		return err
	}
	short := table.Select(all, *s.Span, func() func(table.Row) bool {
		return func(row table.Row) bool { return isLock(row) && tables.LockOf(row).Address != 0 }
	})
	groups, err := table.GroupBy(ctx, short, table.Grouping{By: []int{present.Column(all, "number")}, Of: []int{table.Dur}})
	traced := min(s.set.Span.Last, s.Span.Last) - max(s.set.Span.First, s.Span.First)
	for _, group := range groups {
		if total := model.Time(group.Of[0].Sum); group.Count >= manyWaits && total >= max(longestTurn, traced/shareOfTrace) {
			// If its longest few waits are most of the time, they tell more by themselves.
			if d := proposal(group.Of[0].MaxRow); total >= 4*d.cost {
				list.dropLock(d.lock)
				d.cost, d.count = total, int(group.Count)
				list.add(d)
			}
		}
	}
	return err
}

// dropLock forgets the single waits for a lock, but for those of real-time tasks, which may be inversions.
func (l *shortlist) dropLock(address uint64) {
	for pid, delays := range l.byTask {
		l.byTask[pid] = slices.DeleteFunc(delays, func(d delay) bool { return d.lock == address && !isRealTime(d.priority) })
	}
}

// slowRequests proposes those that took far longer than their disk's others. A task that
// is blocked by one is also found by its sleep, even if all the disk's requests are slow.
func (s *searcher) slowRequests(ctx context.Context, list *shortlist) error {
	const timesUsual = 10
	all := s.set.Tables[tables.Requests]
	groups, err := table.GroupBy(ctx, all, table.Grouping{By: []int{present.Column(all, "device")}, Of: []int{table.Dur}, Percentiles: []float64{50}})
	if err != nil {
		return err
	}
	usual := map[table.TextID]model.Time{}
	for _, group := range groups {
		usual[table.TextID(group.Key[0])] = model.Time(group.Of[0].Percentiles[0])
	}
	return s.eachLonger(ctx, tables.Requests, max(noticeable, 2*s.floor), func(row table.Row) {
		q, length := tables.RequestOf(row), row.End()-row.Start()
		// The kernel's own writing back holds nobody up until it is very slow.
		if length/timesUsual < usual[q.Device] && length < 10*long || isHousekeeping(s.set.Comm(q.PID, q.Issued)) && length < 10*long {
			return
		}
		list.add(delay{
			Question: question(q.PID, row, "a disk request"), kind: SlowDisk, cpu: q.CPU, priority: s.priorityAt(q.PID, q.Completed), cost: length, culprit: s.set.Text(q.Device),
			what: fmt.Sprintf("had a request to disk %s that took %s, where its median is %s", s.set.Text(q.Device), s.duration(length), s.duration(usual[q.Device])),
		})
	})
}

// longHandlers proposes the runs of a handler that nothing could preempt. Its victim is the task that it interrupted.
func (s *searcher) longHandlers(ctx context.Context, list *shortlist) error {
	return s.eachLonger(ctx, tables.IRQs, s.floor, func(row table.Row) {
		run, length := tables.IRQOf(row), row.End()-row.Start()
		if run.Handler == tables.Soft && (length < noticeable || why.RunsHandlers(s.set.Comm(run.PID, run.End)) || s.nestedIn(run) > length/2) {
			return
		}
		name := s.set.Text(run.Name)
		d := delay{
			Question: question(run.PID, row, "a run of "+name), kind: LongIRQ, cpu: run.CPU, priority: s.priorityAt(run.PID, run.End), cost: length, culprit: name,
			what: fmt.Sprintf("was interrupted on CPU %d by %s, which ran for %s", run.CPU, name, s.duration(length)),
		}
		if work := s.timersWork(run.CPU, run.Start, run.End); work != "" {
			d.what += ", " + work
		} else if d.doubtful = isRoutine(name); d.doubtful && s.excusesHandler(length, d.priority) {
			return
		}
		list.add(d)
	})
}

func (s *searcher) nestedIn(run tables.IRQ) (total model.Time) {
	for row := range s.set.Tables[tables.IRQs].Series(table.Key{ID: int64(run.CPU), Row: run.Depth + 1}).Over(model.Span{First: run.Start, Last: run.End}) {
		total += row.End() - row.Start()
	}
	return total
}
