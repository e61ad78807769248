package stacks

import (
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
}

type stacks struct {
	*fold.Context
	cpus   fold.PerCPU[[record.InIRQ + 1]owner]
	nodes  map[node]tables.StackID
	whole  map[table.TextID]tables.StackID
	lastID tables.StackID
	// owned counts the stacks of each sort that found an event, less those that did not.
	owned [2]int64
}

// Fold fills the tables sample and stack, and marks each event that has a stack.
func Fold(c *fold.Context) {
	s := &stacks{Context: c, nodes: map[node]tables.StackID{}, whole: map[table.TextID]tables.StackID{}}
	c.On(s.noteOwner, record.Owner)
	c.On(s.noteStack, record.Stack)
	c.On(func(r *record.Record) {
		row := tables.Sample{Time: r.Time, PID: r.PID, CPU: int(r.CPU), Event: r.Track, Weight: r.A, Stack: s.idOf(r.Name)}
		row.AppendTo(c.Series(tables.Samples, int64(r.PID)))
	}, record.Sample)
	c.Tail(func(model.Time) {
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

func (s *stacks) idOf(frames table.TextID) tables.StackID {
	id, known := s.whole[frames]
	if known {
		return id
	}
	if len(s.nodes) >= maxFrames || len(s.whole) >= maxFrames {
		clear(s.nodes)
		clear(s.whole)
	}
	for frame := range record.Frames(s.Texts.Text(frames)) {
		key := node{id, frame}
		if id = s.nodes[key]; id == 0 {
			s.lastID++
			id, s.nodes[key] = s.lastID, s.lastID
			tables.AppendFrame(s.Series(tables.Stacks, 0), id, key.parent, frame)
		}
	}
	s.whole[frames] = id
	return id
}

func (s *stacks) noteOwner(r *record.Record) {
	if latest := &s.cpus.At(r.CPU)[r.Context]; latest.time != model.Time(r.A) || latest.digest != r.B {
		*latest = owner{model.Time(r.A), r.PID, r.B, [2]bool{true, true}}
	}
}

func (s *stacks) noteStack(r *record.Record) {
	latest := &s.cpus.At(r.CPU)[r.Context]
	if !latest.lacks[r.Mode] || latest.pid != r.PID || s.Gaps.On(r.CPU, latest.time, r.Time) < r.Time {
		s.owned[r.Mode]--
		return
	}
	s.owned[r.Mode]++
	if latest.lacks[r.Mode] = false; r.Name != 0 {
		mark := tables.Mark{Time: latest.time, PID: r.PID, Context: r.Context, Kind: tables.KernelStack + tables.MarkKind(r.Mode), A: latest.digest, B: int64(s.idOf(r.Name))}
		mark.AppendTo(s.Marks(tables.StackMarks, int64(r.CPU)))
	}
}
