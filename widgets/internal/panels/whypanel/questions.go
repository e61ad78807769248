package whypanel

import (
	"context"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// The functions here read tables, which may be on disk, so they belong off the UI thread.
// Their times are the stream's own.

// AboutSpan returns the question about exactly a span of one of a task's lanes.
func AboutSpan(set *tables.Set, pid model.PID, start, end model.Time) why.Question {
	if slice, found := sliceAt(set, pid, start, func(s tables.Slice) bool { return s.Start == start && s.End == end }); found {
		return why.AboutSlice(set, slice)
	}
	if q, found := why.AboutState(set, pid, start); found && q.From == start && q.To == end {
		return q
	}
	return why.Question{PID: pid, From: start, To: end}
}

func sliceAt(set *tables.Set, pid model.PID, t model.Time, wanted func(tables.Slice) bool) (tables.Slice, bool) {
	for _, series := range set.Tables[tables.Slices].Of(int64(pid)) {
		for row := range series.Over(model.Span{First: t, Last: t}) {
			if slice := tables.SliceOf(row); slice.Start < slice.End && slice.PID == pid && wanted(slice) {
				return slice, true
			}
		}
	}
	return tables.Slice{}, false
}

// AboutEvent returns the question about the wait or the slice that an event starts or
// ends, or else about the state that its task is in.
func AboutEvent(set *tables.Set, e *stream.Row) (why.Question, bool) {
	if slices.ContainsFunc(strings.Fields(sched.Events), e.Type.Matches) {
		for _, other := range set.Machine {
			if wait, found := sched.NewFinder(other).WaitAt(e); found && wait.Woken < wait.Ran {
				return why.Question{PID: wait.PID, From: wait.Woken, To: wait.Ran, About: "a wait for a CPU"}, true
			}
		}
	}
	if slice, found := sliceAt(set, e.PID, e.Time, func(s tables.Slice) bool { return s.Start == e.Time || s.End == e.Time }); found {
		return why.AboutSlice(set, slice), true
	}
	return why.AboutState(set, e.HostPID(), e.Time)
}

// WakerOf returns the wakeup that belongs to a question, and the set that has it. That is
// the one that ends the longest sleep within it, or else the last before it.
func WakerOf(set *tables.Set, q why.Question) (waker tables.Waker, in *tables.Set) {
	for _, in = range set.Machine {
		states := in.Series(tables.States, int64(q.PID))
		var longest tables.StateSpan
		for row := range states.Over(model.Span{First: q.From, Last: q.To}) {
			if s := tables.StateOf(row); s.State >= tables.Sleeping && s.End > q.From && s.Start < q.To && s.End-s.Start >= longest.End-longest.Start {
				longest = s
			}
		}
		if longest.State >= tables.Sleeping {
			return longest.Waker, in
		}
		cursor := states.Cursor()
		row := cursor.At(q.From)
		for row != nil && tables.StateOf(row).State != tables.Unknown && tables.StateOf(row).State < tables.Sleeping {
			if tables.StateOf(row).State == tables.Runnable {
				for wait := range in.Series(tables.Waits, int64(q.PID)).Over(model.Span{First: row.Start(), Last: row.Start()}) {
					if wait.Start() == row.Start() {
						return tables.WaitOf(wait).Waker, in
					}
				}
			}
			row = cursor.Previous()
		}
		if row != nil {
			return tables.StateOf(row).Waker, in
		}
	}
	return tables.NoWaker, set
}

// SlowestSlice returns the question about the longest whole slice of some threads, and its set,
// which is nil if they have none. Markers and track events go before calls.
func SlowestSlice(ctx context.Context, set *tables.Set, threads []model.PID) (q why.Question, in *tables.Set) {
	var best tables.Slice
	isBetter := func(s tables.Slice) bool {
		if isMarker := s.Origin == tables.Marker; in != nil && isMarker != (best.Origin == tables.Marker) {
			return isMarker
		}
		return s.End-s.Start > best.End-best.Start
	}
	for _, other := range set.Machine {
		for _, pid := range threads {
			// It fails only if cancelled, or with a fault that the status bar shows.
			_ = other.Tables[tables.Slices].Only(int64(pid)).Scan(ctx, model.AllTime(), func() func(table.Row) {
				return func(row table.Row) {
					if s := tables.SliceOf(row); s.Origin != tables.Async && s.PID == pid && s.Start < s.End && isBetter(s) {
						best, in = s, other
					}
				}
			})
		}
	}
	if in == nil {
		return q, nil
	}
	return why.AboutSlice(in, best), in
}
