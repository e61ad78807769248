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
	// Kernel is set if its innermost frame is the kernel's.
	Kernel bool
}

func (n namer) samples() *table.Schema {
	return &table.Schema{Name: "sample", About: "a sample of a profile", Key: "pid", Columns: []table.Column{
		tsColumn, hidden("dur"), pidColumn, n.comm(), number("cpu", "the CPU"), text("event", "what was counted, such as cpu-clock"),
		number("weight", "how much of that it stands for"), number("stack", "the id of its innermost frame"), hidden("kernel"),
	}, Look: func(r table.Row) table.Look { return table.Look{Kind: uint32(r[7])} }}
}

// AppendTo adds the row to a series.
func (s *Sample) AppendTo(to *table.Appender) {
	to.Append(int64(s.Time), 0, orNull(s.PID), orNull(s.CPU), int64(s.Event), s.Weight, s.Stack.cell(), flagCell(s.Kernel))
}

// SampleOf unpacks a row.
func SampleOf(r table.Row) Sample {
	return Sample{r.Start(), pidOf(r[2]), cpuOf(r[3]), table.TextID(r[4]), r[5], StackID(max(r[6], 0)), r[7] != 0}
}

// stacks has its frames in one series. A row's ts is its id and its dur 1, so that it is
// found as a time is. Names are not stored: finding them reads files, which the user can change.
func stacks(symbols model.Symbolizer, texts *table.Texts) *table.Schema {
	function := computed(text("function", "its name, if known"), func(r table.Row) int64 {
		_, frame := FrameOf(r)
		if symbols != nil {
			if found := symbols.Resolve(frame.Model(texts)); len(found) > 0 {
				return int64(texts.Intern(found[len(found)-1].Function))
			}
		}
		return int64(frame.Function)
	})
	return &table.Schema{Name: "stack", About: "a frame, under those that called it", Columns: []table.Column{
		hidden("ts"), hidden("dur"), computed(number("id", "its number"), func(r table.Row) int64 { return r[table.TS] }),
		number("parent", "the id of its caller"), function, hidden("told"), text("module", "the mapped file or the kernel module"),
		hidden("address"), hidden("offset"), hidden("build_id"), hidden("flags"),
	}}
}

// AppendFrame adds a frame's row to a series. Ids count up from 1.
func AppendFrame(to *table.Appender, id, parent StackID, f record.Frame) {
	to.Append(int64(id), 1, parent.cell(), int64(f.Function), int64(f.Module), int64(f.Address), int64(f.Offset), int64(f.BuildID), int64(f.Flags))
}

// FrameOf unpacks a row.
func FrameOf(r table.Row) (parent StackID, f record.Frame) {
	return StackID(max(r[2], 0)), record.Frame{
		Function: table.TextID(r[3]), Module: table.TextID(r[4]), Address: uint64(r[5]), Offset: uint64(r[6]), BuildID: table.TextID(r[7]), Flags: uint8(r[8]),
	}
}

// AppendStack appends a stack's frames as the trace has them, the innermost first.
func (s *Set) AppendStack(dst []model.Frame, id StackID) []model.Frame {
	for frames := s.Series(Stacks, 0).Cursor(); id > 0; {
		r := frames.At(model.Time(id))
		if r == nil {
			break
		}
		var frame record.Frame
		id, frame = FrameOf(r)
		dst = append(dst, frame.Model(s.Tables[Stacks].Texts()))
	}
	return dst
}

// Further lanes of marks, whose ID is a task. Each is a [KernelStack] or a [UserStack] with
// the stack B. An event that carries both in one has only the former.
const (
	// SwitchStacks are at the task's switches out.
	SwitchStacks = 1<<8 + iota
	// WakerStacks are its wakers', at their wakeups of it.
	WakerStacks
	// OffCPUStacks are perf's own measures of its time A off the CPU, up to the mark.
	OffCPUStacks
	// OffCPUTotals are those that are sums over the whole recording.
	OffCPUTotals
)
