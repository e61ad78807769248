package plugins

import (
	"image/color"
	"iter"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Owner is the task or the CPU that a lane is about. The zero Owner is neither.
type Owner struct {
	isTask, isCPU bool
	number        int
}

// OfTask returns the owner of lanes that show under a task's lane.
func OfTask(pid model.PID) Owner { return Owner{isTask: true, number: int(pid)} }

// OfCPU returns the owner of lanes that show under a CPU's lane.
func OfCPU(cpu int) Owner { return Owner{isCPU: true, number: cpu} }

// Task returns the task, if the owner is one.
func (o Owner) Task() (model.PID, bool) { return model.PID(o.number), o.isTask }

// CPU returns the CPU, if the owner is one.
func (o Owner) CPU() (int, bool) { return o.number, o.isCPU }

// Display says when a lane shows.
type Display uint8

// The ways to show a lane. One with no owner shows on its own unless it is Hidden.
const (
	// WithOwner shows it under its owner's lane, while that shows.
	WithOwner Display = iota
	// Prominent shows it even while its owner's lane does not.
	Prominent
	// AsBars draws its first row in place of the bars of its task's lane.
	AsBars
	// Hidden never shows it: it is for the plugin's own look-ups.
	Hidden
)

// LaneSpec describes a lane or a counter.
type LaneSpec struct {
	Name    string
	Owner   Owner
	Display Display
	// Unit follows a counter's levels. With "ns" they read as durations.
	Unit string
}

// Style is how spans of one kind look.
type Style struct {
	// Name says what such a span is, such as "sleeping". It is the label of one that has none.
	Name string
	// Color should be light, since labels are dark. If it is transparent, each label has its own.
	Color color.RGBA
	// Faint spans tell of nothing going on. They are thin, and give way to others.
	Faint bool
	// Hatched spans are striped, which tells them apart without their colour.
	Hatched bool
	// ValueName, if set, is shown with each span's value, as in "CPU 3".
	ValueName string
}

// Kind is a declared [Style]. The zero Kind is the zero Style.
type Kind uint32

// Span is a stretch of a lane, from Start up to End.
type Span struct {
	Start, End model.Time
	// Row counts from the top of the lane.
	Row   int
	Kind  Kind
	Label string
	Value int64
}

// Point is a moment on a CPU, and the task that had it then.
type Point struct {
	Time model.Time
	CPU  int
	PID  model.PID
}

// Lane holds spans in up to 128 rows.
type Lane interface {
	// Add puts a span in the first row, from its own on, in which it comes after all others.
	Add(span Span)
	// Begin opens a span, one row below those that are open. Any that is open at
	// the end is closed there.
	Begin(t model.Time, kind Kind, label string)
	// End closes the span that was opened last, and reports false if none is open.
	End(t model.Time) (Span, bool)
	// Depth returns the number of open spans.
	Depth() int
	// Arrow points from somewhere at a time on this lane. Add them in order of that time.
	Arrow(from Point, to model.Time)
	// Over yields the closed spans that touch some times, row by row.
	Over(times model.Span) iter.Seq[Span]
}

// Drawing is a lane or a counter whose spans are a table's rows, as its schema has them look.
type Drawing struct {
	LaneSpec
	// Rows holds a series for each row of the lane, from the top.
	Rows []*table.Series
	// Styles is indexed by the kinds of their looks.
	Styles []Style
	// Arrows, if set, yields the tail and the time of the head of each arrow whose head is in a span.
	Arrows func(heads model.Span) iter.Seq2[Point, model.Time]
}

// Counter is a level that changes over time.
type Counter interface {
	// Set gives it a level from a time on. NaN leaves it without one.
	Set(t model.Time, level float64)
}
