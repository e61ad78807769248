package tables

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

// StackID names a stack by the row of its innermost frame. Zero is the empty stack.
type StackID int64

func (id StackID) cell() int64 {
	if id == 0 {
		return table.Null
	}
	return int64(id)
}

// Sample is a sample of a profile. Its series is its task's.
type Sample struct {
	Time   model.Time
	PID    model.PID
	CPU    int
	Event  table.TextID
	Weight int64
	Stack  StackID
}

func (n namer) samples() *table.Schema {
	return &table.Schema{Name: "sample", About: "a sample of a profile", Key: "pid", Columns: []table.Column{
		tsColumn, hidden("dur"), pidColumn, n.comm(), number("cpu", "the CPU"), text("event", "what was counted, such as cpu-clock"),
		number("weight", "how much of that it stands for"), number("stack", "the id of its innermost frame"),
	}}
}

// AppendTo adds the row to a series.
func (s *Sample) AppendTo(to *table.Appender) {
	to.Append(int64(s.Time), 0, orNull(s.PID), orNull(s.CPU), int64(s.Event), s.Weight, s.Stack.cell())
}

// SampleOf unpacks a row.
func SampleOf(r table.Row) Sample {
	return Sample{r.Start(), pidOf(r[2]), cpuOf(r[3]), table.TextID(r[4]), r[5], StackID(max(r[6], 0))}
}

// The frames are in one series. A row's ts is its id and its dur 1, so that it is found as a time is.
var stacks = &table.Schema{Name: "stack", About: "a frame, under those that called it", Columns: []table.Column{
	hidden("ts"), hidden("dur"), computed(number("id", "its number"), func(r table.Row) int64 { return r[table.TS] }),
	number("parent", "the id of its caller"), text("function", "its name, if known"), text("module", "the mapped file or the kernel module"),
	hidden("address"), hidden("offset"), hidden("build_id"), hidden("flags"),
}}

// AppendFrame adds a frame's row to a series.
func AppendFrame(to *table.Appender, id, parent StackID, f record.Frame) {
	to.Append(int64(id), 1, parent.cell(), int64(f.Function), int64(f.Module), int64(f.Address), int64(f.Offset), int64(f.BuildID), int64(f.Flags))
}

// AppendStack appends a stack's frames, the innermost first.
func (s *Set) AppendStack(dst []model.Frame, id StackID) []model.Frame {
	for frames := s.Series(Stacks, 0).Cursor(); id > 0; {
		r := frames.At(model.Time(id))
		if r == nil {
			break
		}
		dst = append(dst, model.Frame{
			Function: s.Text(table.TextID(r[3])), Module: s.Text(table.TextID(r[4])), Address: uint64(r[5]), Offset: uint64(r[6]), BuildID: s.Text(table.TextID(r[7])),
			Kernel: r[8]&record.KernelFrame != 0, Caller: r[8]&record.CallerFrame != 0, Linked: r[8]&record.LinkedFrame != 0,
		})
		id = StackID(max(r[2], 0))
	}
	return dst
}
