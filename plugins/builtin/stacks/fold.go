package stacks

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// maxFrames bounds the frames that are remembered. Beyond it, a stack can get a second id.
const maxFrames = 1 << 19

type node struct {
	parent tables.StackID
	record.Frame
}

// owner is the last event of one context on a CPU, since an interrupt can come between an event and its stack.
type owner struct {
	time   model.Time
	pid    model.PID
	digest int64
	lacks  [2]bool
	// kind is set for a switch, and for a wakeup of the task woken.
	kind  record.Kind
	woken model.PID
}

type stack struct {
	id tables.StackID
	// inKernel is set if its innermost frame is the kernel's.
	inKernel bool
}

type unfinishedSample struct {
	tables.Sample
	kernelFrames table.TextID
}

type stacks struct {
	*fold.Context
	cpus   fold.PerCPU[[record.InIRQ + 1]owner]
	nodes  map[node]tables.StackID
	whole  map[table.TextID]stack
	lastID tables.StackID
	// owned counts the stacks of each sort that found an event, less those that did not.
	owned [2]int64
	// unfinished holds the samples that wait for their stack events, which have the same time.
	unfinished []unfinishedSample
}

// Fold fills the tables sample and stack, and marks each event and each wait that has a stack.
func Fold(c *fold.Context) {
	s := &stacks{Context: c, nodes: map[node]tables.StackID{}, whole: map[table.TextID]stack{}}
	c.On(s.noteOwner, record.Owner)
	c.On(s.noteStack, record.Stack)
	c.On(s.noteSample, record.Sample)
	c.On(s.noteOwnStack, record.Switch, record.Waking, record.Wakeup, record.WakeupNew)
	c.Tail(func(model.Time) {
		for i := range s.unfinished {
			s.write(&s.unfinished[i].Sample)
		}
		for sort, owned := range s.owned {
			if owned > 0 {
				mark := tables.Mark{Kind: tables.KernelStack + tables.MarkKind(sort)}
				mark.AppendTo(c.Marks(tables.StackMarks, mostlyOwned))
			}
		}
	})
}

// mostlyOwned is the ID of the marks that say which sorts of stack mostly follow an event. No CPU has it.
const mostlyOwned = -2

func (s *stacks) stackOf(frames table.TextID) stack {
	made, known := s.whole[frames]
	if known {
		return made
	}
	if len(s.nodes) >= maxFrames || len(s.whole) >= maxFrames {
		clear(s.nodes)
		clear(s.whole)
	}
	made = s.extend(made, frames)
	s.whole[frames] = made
	return made
}

// extend returns a stack with some frames called from it.
func (s *stacks) extend(made stack, frames table.TextID) stack {
	for frame := range record.Frames(s.Texts.Text(frames)) {
		key := node{made.id, frame}
		if made = (stack{s.nodes[key], frame.Flags&record.KernelFrame != 0}); made.id == 0 {
			s.lastID++
			made.id, s.nodes[key] = s.lastID, s.lastID
			tables.AppendFrame(s.Series(tables.Stacks, 0), made.id, key.parent, frame)
		}
	}
	return made
}

func (s *stacks) write(row *tables.Sample) { row.AppendTo(s.Series(tables.Samples, int64(row.PID))) }

func (s *stacks) noteSample(r *record.Record) {
	made := s.stackOf(r.Name)
	if r.Mode == 0 || r.Mode == record.Unfinished {
		s.unfinished = slices.DeleteFunc(s.unfinished, func(held unfinishedSample) bool {
			isOver := held.Time < r.Time || held.PID == r.PID || held.CPU == int(r.CPU)
			if isOver {
				s.write(&held.Sample)
			}
			return isOver
		})
		row := tables.Sample{Time: r.Time, PID: r.PID, CPU: int(r.CPU), Event: r.Track, Weight: r.A, Stack: made.id, Kernel: made.inKernel}
		if r.Mode == record.Unfinished {
			s.unfinished = append(s.unfinished, unfinishedSample{Sample: row})
		} else {
			s.write(&row)
		}
		return
	}
	lane := int64(tables.OffCPUStacks)
	if r.Mode == record.OffCPUTotal {
		lane = tables.OffCPUTotals
	}
	mark := tables.Mark{Time: r.Time, PID: r.PID, Kind: tables.KernelStack, A: r.A, B: int64(made.id)}
	mark.AppendTo(s.Marks(lane, int64(r.PID)))
}

func (s *stacks) noteOwnStack(r *record.Record) {
	if r.Name != 0 {
		s.markTask(r.Kind, r.Task, &tables.Mark{Time: r.Time, PID: r.PID, Context: r.Context, Kind: tables.KernelStack, B: int64(s.stackOf(r.Name).id)})
	}
}

// markTask files the stack of a switch or a wakeup under the task that waits.
func (s *stacks) markTask(event record.Kind, woken model.PID, mark *tables.Mark) {
	if event == record.Switch && mark.PID > model.Idle {
		mark.AppendTo(s.Marks(tables.SwitchStacks, int64(mark.PID)))
	} else if record.Wakes.Has(event) {
		mark.AppendTo(s.Marks(tables.WakerStacks, int64(woken)))
	}
}

func (s *stacks) noteOwner(r *record.Record) {
	if latest := &s.cpus.At(r.CPU)[r.Context]; latest.time != model.Time(r.A) || latest.digest != r.B {
		*latest = owner{model.Time(r.A), r.PID, r.B, [2]bool{true, true}, record.Kind(r.Mode), r.Task}
	}
}

// finishSample adds a stack event to the sample that waits for it, if one does. The kernel's comes first.
func (s *stacks) finishSample(r *record.Record) {
	for i := range s.unfinished {
		held := &s.unfinished[i]
		if held.CPU != int(r.CPU) || held.PID != r.PID || held.Time != r.Time {
			continue
		}
		made := s.stackOf(r.Name)
		if r.Mode == 0 {
			held.kernelFrames = r.Name
		} else {
			made = s.extend(made, held.kernelFrames)
		}
		held.Stack, held.Kernel = made.id, made.inKernel
	}
}

func (s *stacks) noteStack(r *record.Record) {
	s.finishSample(r)
	latest := &s.cpus.At(r.CPU)[r.Context]
	if !latest.lacks[r.Mode] || latest.pid != r.PID || s.Gaps.On(r.CPU, latest.time, r.Time) < r.Time {
		s.owned[r.Mode]--
		return
	}
	s.owned[r.Mode]++
	if latest.lacks[r.Mode] = false; r.Name != 0 {
		mark := tables.Mark{Time: latest.time, PID: r.PID, Context: r.Context, Kind: tables.KernelStack + tables.MarkKind(r.Mode), A: latest.digest, B: int64(s.stackOf(r.Name).id)}
		mark.AppendTo(s.Marks(tables.StackMarks, int64(r.CPU)))
		mark.A = 0
		s.markTask(latest.kind, latest.woken, &mark)
	}
}
