package flame

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// callsPlugin owns the lanes of function calls, one for each thread.
const callsPlugin = "functions"

func (s *scope) readCalls() {
	// LTTng's calls are a program's, and function_graph's the kernel's.
	class, frames := Kernel, map[table.TextID]int32{}
	if slices.ContainsFunc(s.set.Stream.Types, func(t *model.EventType) bool { return t.Matches(extract.UserCalls) }) {
		class = User
	}
	frameOf := func(name table.TextID) int32 {
		if frames[name] == 0 {
			frames[name] = s.frameID(Frame{Function: Function{Name: s.set.Text(name), Class: class}})
		}
		return frames[name]
	}
	for row := range s.set.Series(tables.Lanes, 0).Over(model.AllTime()) {
		if lane := tables.LaneOf(row); s.set.Text(lane.Plugin) == callsPlugin && s.picksTask(model.PID(lane.ID)) {
			s.readThreadCalls(s.set.Tables[lane.In].Tiers(lane.ID, lane.Number), frameOf)
		}
	}
}

// openCall is one whose end is still to come.
type openCall struct {
	subject
	node  int32
	depth int
	end   model.Time
}

// readThreadCalls gives each moment to the innermost call that it lies in.
func (s *scope) readThreadCalls(tiers []*table.Series, frameOf func(table.TextID) int32) {
	var open []openCall
	now := model.MinTime
	advance := func(to model.Time) {
		if top := &open[len(open)-1]; to > now && s.picks(&top.subject) {
			s.emitSpan(top.node, &top.subject, now, to)
		}
		now = max(now, to)
	}
	leave := func(until model.Time, depth int) {
		for ; len(open) > 0 && (open[len(open)-1].end <= until || open[len(open)-1].depth >= depth); open = open[:len(open)-1] {
			advance(min(open[len(open)-1].end, until))
		}
	}
	for call := range callsInOrder(tiers, s.times) {
		if !s.proceeds() {
			return
		}
		made := openCall{subject: subject{event: "function", time: call.Start, pid: call.PID, cpu: call.CPU}, depth: call.Depth, end: call.End}
		if leave(call.Start, call.Depth); len(open) > 0 {
			advance(call.Start)
			caller := &open[len(open)-1]
			made.node, made.end, made.comm = caller.node, min(call.End, caller.end), caller.comm
		} else {
			made.comm = s.names.Name(call.PID, call.End)
			made.node, now = s.root(made.comm), max(now, call.Start)
		}
		made.node = s.child(made.node, frameOf(call.Name))
		open = append(open, made)
	}
	leave(model.MaxTime, 0)
}

func callerFirst(a, b tables.Slice) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Depth, b.Depth))
}

// callsInOrder yields the calls that last for some of some times, each after its caller.
func callsInOrder(tiers []*table.Series, times model.Span) iter.Seq[tables.Slice] {
	type head struct {
		call tables.Slice
		next func() (tables.Slice, bool)
	}
	return func(yield func(tables.Slice) bool) {
		// heads has the earliest last. The next call is mostly in the same tier or the one below, so it stays near there.
		var heads []head
		insert := func(next func() (tables.Slice, bool)) {
			call, found := next()
			for found && call.End == call.Start {
				call, found = next()
			}
			if found {
				at := len(heads)
				for at > 0 && callerFirst(heads[at-1].call, call) < 0 {
					at--
				}
				heads = slices.Insert(heads, at, head{call, next})
			}
		}
		for _, tier := range tiers {
			insert(callsOf(tier, times))
		}
		for len(heads) > 0 {
			first := heads[len(heads)-1]
			if heads = heads[:len(heads)-1]; !yield(first.call) {
				return
			}
			insert(first.next)
		}
	}
}

// callsOf returns what gives a tier's calls in order.
func callsOf(tier *table.Series, times model.Span) func() (tables.Slice, bool) {
	if tier.Ordered() {
		cursor := tier.Cursor()
		row := cursor.After(times.First)
		return func() (call tables.Slice, found bool) {
			if found = row != nil && row.Start() <= times.Last; found {
				call = tables.SliceOf(row)
				row = cursor.Next()
			}
			return call, found
		}
	}
	// The last tier holds all the deeper calls, in the order that they returned in.
	var calls []tables.Slice
	for row := range tier.Over(times) {
		calls = append(calls, tables.SliceOf(row))
	}
	slices.SortFunc(calls, callerFirst)
	return func() (call tables.Slice, found bool) {
		if found = len(calls) > 0; found {
			call, calls = calls[0], calls[1:]
		}
		return call, found
	}
}
