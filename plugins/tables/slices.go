package tables

import (
	"cmp"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Origin says which analysis made a slice.
type Origin uint8

// The origins.
const (
	// Marker is an atrace marker or a track event on a thread's own stack, and Async one on any other track.
	Marker Origin = iota
	Async
	Syscall
	Function
)

// Outcome says how a slice ended.
type Outcome uint8

// The outcomes.
const (
	Whole Outcome = iota
	// Partial lacks its start or its end.
	Partial
	// Failed is a system call that returned an error.
	Failed
	// Instant has no length.
	Instant
)

// Slice is a marker, a system call, a function call or a track event. Its series is a row of a [Lane].
type Slice struct {
	Start, End     model.Time
	PID            model.PID
	Category, Name table.TextID
	Depth          int
	// CPU is the one that it ended on.
	CPU int
	// Inner is the time of the slices directly within it, and Recursed of those with its own name.
	Inner, Recursed model.Time
	// Error is a failed system call's, and Label, if set, is drawn in place of the name.
	Error, Label table.TextID
	Origin       Origin
	Outcome      Outcome
}

func (n namer) slices() *table.Schema {
	return &table.Schema{
		Name: "slice", About: "a marker, system call, function call or track event; an instant has no length", Key: "pid",
		Columns: []table.Column{
			tsColumn, durColumn, pidColumn, n.comm(), text("category", "marker, syscall, function, or a track event's own"), text("name", "what it is"),
			number("depth", "the number of slices of its sort around it"), number("cpu", "the CPU that it ends on"), hidden("inner"), hidden("recursed"),
			computed(length("self", "dur, less the slices of its sort within it"), func(r table.Row) int64 { return max(r[table.Dur]-r[7], 0) }),
			text("error", "a failed system call's"), hidden("label"), hidden("origin"), hidden("outcome"),
			// The sum of total over a name counts recursion once.
			computed(hidden("total"), func(r table.Row) int64 { return r[table.Dur] - r[8] }),
			computed(hidden("failed"), func(r table.Row) int64 { return flagCell(Outcome(r[12]) == Failed) }),
		},
		Partial: func(r table.Row) bool { return Outcome(r[12]) == Partial },
		Look: func(r table.Row) table.Look {
			return table.Look{Kind: uint32(r[12]), Label: table.TextID(cmp.Or(r[10], r[4]))}
		},
	}
}

// AppendTo adds the row to a series.
func (s *Slice) AppendTo(to *table.Appender) {
	to.Append(int64(s.Start), int64(s.End-s.Start), orNull(s.PID), int64(s.Category), int64(s.Name), int64(s.Depth), orNull(s.CPU),
		int64(s.Inner), int64(s.Recursed), cmp.Or(int64(s.Error), table.Null), int64(s.Label), int64(s.Origin), int64(s.Outcome))
}

// SliceOf unpacks a row.
func SliceOf(r table.Row) Slice {
	return Slice{
		r.Start(), r.End(), pidOf(r[2]), table.TextID(r[3]), table.TextID(r[4]), int(r[5]), cpuOf(r[6]),
		model.Time(r[7]), model.Time(r[8]), table.TextID(max(r[9], 0)), table.TextID(r[10]), Origin(r[11]), Outcome(r[12]),
	}
}

// Lane names some series that are drawn together. All are in one series, and a
// row's ts is the [table.Key.Lane] of those that it names.
type Lane struct {
	Number int64
	// In is their table, and ID the [table.Key.ID] of each.
	In                 ID
	ID                 int64
	Plugin, Name, Unit table.TextID
	// At most one of PID and CPU owns it.
	PID       model.PID
	CPU       int
	Prominent bool
}

var lanes = &table.Schema{Name: "lane", Columns: []table.Column{
	hidden("number"), hidden("dur"), hidden("in"), hidden("id"), hidden("plugin"), hidden("name"), hidden("unit"), hidden("pid"), hidden("cpu"), hidden("prominent"),
}}

// AppendTo adds the row to a series.
func (l *Lane) AppendTo(to *table.Appender) {
	to.Append(l.Number, 0, int64(l.In), l.ID, int64(l.Plugin), int64(l.Name), int64(l.Unit), orNull(l.PID), orNull(l.CPU), flagCell(l.Prominent))
}

// LaneOf unpacks a row.
func LaneOf(r table.Row) Lane {
	return Lane{r[0], ID(r[2]), r[3], table.TextID(r[4]), table.TextID(r[5]), table.TextID(r[6]), pidOf(r[7]), cpuOf(r[8]), r[9] != 0}
}
