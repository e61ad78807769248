package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// AboutState returns the question about the state that a task is in at a time.
func AboutState(set *tables.Set, pid model.PID, t model.Time) (q Question, found bool) {
	states := cmp.Or(set.With(1<<record.Switch), set).Series(tables.States, int64(pid)).Cursor()
	row := states.At(t)
	if row == nil {
		return q, false
	}
	state := tables.StateOf(row)
	about := [...]string{
		tables.Unknown: "an unknown state", tables.Running: "one turn on a CPU", tables.Runnable: "a wait for a CPU",
		tables.Preempted: "a preemption", tables.Sleeping: "a sleep", tables.Blocked: "an uninterruptible sleep",
	}
	return Question{PID: pid, From: state.Start, To: state.End, About: about[state.State]}, true
}

// AboutSlice returns the question about a slice, a system call or a function call.
func AboutSlice(set *tables.Set, slice tables.Slice) Question {
	what := [...]string{tables.Marker: "slice", tables.Async: "slice", tables.Syscall: "system call", tables.Function: "function"}
	return Question{PID: slice.PID, From: slice.Start, To: slice.End, About: what[slice.Origin] + ` "` + set.Text(slice.Name) + `"`}
}

// MaxSlices bounds the slices that are asked about together.
const MaxSlices = 1 << 22

// Slices returns the questions about a stream's slices of one name that lie within some
// times and pass a test, in order: all of them, or else just the longest. A slice on a
// track of its own has no thread to follow, and is none of them.
func Slices(ctx context.Context, set *tables.Set, name string, within model.Span, passes func(tables.Slice) bool, all bool) (questions []Question, err error) {
	named := table.Select(set.Tables[tables.Slices], within, func() func(table.Row) bool {
		return func(row table.Row) bool {
			slice := tables.SliceOf(row)
			return slice.Origin != tables.Async && slice.PID > model.Idle && within.Contains(slice.Start) && within.Contains(slice.End) &&
				set.Text(slice.Name) == name && passes(slice)
		}
	})
	rows, count, err := table.Top(ctx, named, 1, table.Greatest(named, table.Dur))
	if err != nil || count == 0 {
		return nil, err
	}
	longest := AboutSlice(set, tables.SliceOf(rows[0]))
	if !all {
		return []Question{longest}, nil
	} else if count > MaxSlices {
		return nil, fmt.Errorf("%d slices have that name, and at most %d can be summed", count, MaxSlices)
	}
	var mu sync.Mutex
	err = named.Scan(ctx, within, func() func(table.Row) {
		return func(row table.Row) {
			mu.Lock()
			defer mu.Unlock()
			questions = append(questions, Question{PID: tables.SliceOf(row).PID, From: row.Start(), To: row.End(), About: longest.About})
		}
	})
	slices.SortFunc(questions, func(a, b Question) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.PID, b.PID))
	})
	return questions, err
}

// Life is one life of a pid that a question could be about.
type Life struct {
	tables.Thread
	Comm string
	// Busy is for how long it was not asleep, within the times asked about.
	Busy model.Time
}

// Lives returns those that pass a test, the busiest within some times first.
func Lives(set *tables.Set, within model.Span, passes func(pid model.PID, comm string) bool) (lives []Life) {
	for _, series := range set.Tables[tables.Threads].All() {
		for row := range series.Over(model.AllTime()) {
			life := Life{Thread: tables.ThreadOf(row)}
			life.Comm = set.Comm(life.PID, life.End)
			times := model.Span{First: max(life.Start, within.First), Last: min(life.End, within.Last)}
			if !passes(life.PID, life.Comm) && (times.Empty() || !passes(life.PID, set.Comm(life.PID, times.Last))) {
				continue
			}
			if life.Busy = -1; !times.Empty() {
				life.Busy = busyWithin(set.Series(tables.States, int64(life.PID)), times)
			}
			lives = append(lives, life)
		}
	}
	slices.SortFunc(lives, func(a, b Life) int {
		return cmp.Or(cmp.Compare(b.Busy, a.Busy), cmp.Compare(a.Start, b.Start), cmp.Compare(a.PID, b.PID))
	})
	return lives
}

func busyWithin(states *table.Series, times model.Span) (busy model.Time) {
	for row := range states.Search(times, func(run *table.Summary) bool {
		within := times.Contains(run.Start) && times.Contains(run.End)
		if within {
			busy += run.Busy
		}
		return !within
	}) {
		if state := tables.StateOf(row).State; state != tables.Sleeping && state != tables.Unknown {
			busy += min(row.End(), times.Last) - max(row.Start(), times.First)
		}
	}
	return busy
}

// Scheduling returns the set that has a thread's states, for a question that comes from another. An
// application's own trace has no switches, but a kernel's trace of the same run has the same threads.
func Scheduling(sets []*tables.Set, own *tables.Set, q Question) *tables.Set {
	if set := own.With(1 << record.Switch); set != nil {
		return set
	}
	for _, set := range sets {
		if set.Stream.Unit == own.Stream.Unit && set.Host == nil && set.Series(tables.States, int64(q.PID)).Cursor().At(q.From) != nil {
			return set
		}
	}
	return own
}
