package functions

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

const (
	// MaxDepth is the first depth whose calls are left out.
	MaxDepth = 1024
	// maxOpen bounds the open calls of all threads together. Further ones are left out.
	maxOpen = 1 << 20
)

// stack is one thread's open calls.
type stack struct {
	lane *table.Tiers
	pid  model.PID
	last fold.Mark
	// doubted is the last time that it may have run unseen, on a CPU with a gap.
	doubted model.Time
	frames  []tables.Slice
	tooDeep int
	// ends holds how far each depth is written, and orphans the time there of the calls with no entry.
	ends    []model.Time
	orphans []orphan
}

// orphan is a call that only its exit tells of, and whose caller has not ended yet.
type orphan struct {
	depth         int
	start, length model.Time
}

type calls struct {
	*fold.Context
	stacks   fold.PerThread[stack]
	category table.TextID
	open     int
}

// Fold adds the function calls to the table slice.
func Fold(c *fold.Context) {
	f := &calls{Context: c, category: c.Texts.Intern("function")}
	f.stacks.Start = func(r *record.Record, owner fold.Owner) *stack {
		lane := c.Lane(fold.LaneSpec{In: tables.Slices, ID: int64(r.PID), Plugin: name, Name: name, Owner: owner, Prominent: true})
		return &stack{lane: lane, pid: r.PID, last: fold.At(r), doubted: model.MinTime}
	}
	c.On(f.enter, record.FuncEnter)
	c.On(f.exit, record.FuncExit)
	c.OnDeath(func(pid model.PID, _ model.Time) {
		if s := f.stacks.Find(pid); s != nil {
			f.abandon(s, 0)
			s.lane.Rest()
		}
	})
	c.Tail(func(model.Time) {
		for s := range f.stacks.All() {
			for _, frame := range s.frames {
				frame.End, frame.Outcome = max(s.last.Time, frame.Start), tables.Partial
				frame.AppendTo(s.lane.Free(frame.Depth, frame.Start))
			}
		}
	})
}

// reach returns a record's stack, without the calls that a gap has put in doubt.
func (f *calls) reach(r *record.Record) *stack {
	s := f.stacks.Of(r)
	if _, crossed := f.Doubt(r.PID, s.last, fold.At(r)); crossed {
		if s.doubted = r.Time; r.A == table.Null {
			f.abandon(s, 0)
		} else if _, own := f.Gaps.Between(s.last, fold.At(r)); own {
			f.abandon(s, 0)
		}
	}
	return s
}

func depthIn(r *record.Record) int { return int(min(max(r.A, 0), MaxDepth)) }

func (f *calls) enter(r *record.Record) {
	s := f.reach(r)
	// LTTng's events tell no depth.
	depth := len(s.frames)
	if r.A != table.Null {
		depth = depthIn(r)
		f.abandon(s, depth)
	}
	if s.last = fold.At(r); depth == MaxDepth || f.open >= maxOpen {
		s.tooDeep++
	} else if r.Name != 0 {
		s.frames, f.open = append(s.frames, f.call(r, depth, r.Time)), f.open+1
	}
}

func (f *calls) call(r *record.Record, depth int, start model.Time) tables.Slice {
	return tables.Slice{Start: start, PID: r.PID, Category: f.category, Name: r.Name, Depth: depth, CPU: int(r.CPU), Origin: tables.Function}
}

func (f *calls) exit(r *record.Record) {
	s, depth := f.reach(r), depthIn(r)
	if r.A == table.Null {
		depth = s.depthOf(r.Name)
	}
	if depth == MaxDepth {
		s.tooDeep--
	} else if depth >= 0 {
		f.abandon(s, depth+1)
		if top := s.top(); top != nil && top.Depth == depth && (r.Name == 0 || r.Name == top.Name) && s.confirms(top, r) {
			f.pop(s, r)
		} else if f.abandon(s, depth); r.Name != 0 {
			f.writeOrphan(s, r, depth)
		}
	}
	s.last = fold.At(r)
}

// confirms reports whether an exit is that of an open call. If the thread may have
// run unseen since, only the tracer's own measure shows that it is the same call.
func (s *stack) confirms(call *tables.Slice, exit *record.Record) bool {
	const tracerWork = 100_000
	return s.doubted <= call.Start || exit.B != table.Null &&
		(exit.Time-call.Start-model.Time(exit.B) < tracerWork || uint32(call.Start)-uint32(exit.Track) < tracerWork)
}

// writeOrphan takes an exit whose entry is lost, or was left out by tracing_thresh.
func (f *calls) writeOrphan(s *stack, r *record.Record, depth int) {
	measured := r.Time.Add(-model.Time(max(r.B, 0)))
	call := f.call(r, depth, measured)
	if call.End = r.Time; r.B == table.Null || f.Facts.Has(1<<record.FuncEnter) {
		call.Start, call.Outcome = max(measured, f.Span.First, f.Gaps.WholeSince(r.CPU, r.Time)), tables.Partial
		s.write(&call)
		return
	}
	// With a threshold there are no entries, and the tracer's own measure is the call's length.
	for len(s.orphans) > 0 && s.orphans[len(s.orphans)-1].depth >= depth {
		inner := s.orphans[len(s.orphans)-1]
		if inner.depth == depth && len(s.orphans) < MaxDepth {
			break
		}
		if s.orphans = s.orphans[:len(s.orphans)-1]; inner.start >= call.Start {
			call.Inner += inner.length
		}
	}
	s.orphans = append(s.orphans, orphan{depth, call.Start, call.End - call.Start})
	call.AppendTo(s.lane.Free(depth, call.Start))
}

func (s *stack) top() *tables.Slice {
	if len(s.frames) == 0 {
		return nil
	}
	return &s.frames[len(s.frames)-1]
}

// innermost returns the last open call of a function, or nil.
func (s *stack) innermost(function table.TextID) *tables.Slice {
	for i := len(s.frames) - 1; i >= 0; i-- {
		if s.frames[i].Name == function {
			return &s.frames[i]
		}
	}
	return nil
}

// depthOf returns that of the call that an exit ends, or -1. No function stands for any.
func (s *stack) depthOf(function table.TextID) int {
	if s.tooDeep > 0 {
		return MaxDepth
	}
	if function == 0 {
		return len(s.frames) - 1
	}
	if call := s.innermost(function); call != nil {
		return call.Depth
	}
	return -1
}

func (f *calls) take(s *stack) tables.Slice {
	call := *s.top()
	s.frames, f.open = s.frames[:len(s.frames)-1], f.open-1
	return call
}

// pop ends the last call at its exit.
func (f *calls) pop(s *stack, r *record.Record) {
	call := f.take(s)
	call.End, call.CPU = max(r.Time, call.Start), int(r.CPU)
	s.write(&call)
	s.handUp(call.Name, call.End-call.Start, call.End-call.Start)
}

// abandon ends the calls from a depth on, whose exits are missing, at the thread's last event.
func (f *calls) abandon(s *stack, depth int) {
	for s.tooDeep = 0; s.top() != nil && s.top().Depth >= depth; {
		call := f.take(s)
		call.End, call.Outcome = s.last.Time, tables.Partial
		s.write(&call)
		s.handUp(call.Name, call.Inner, call.Recursed)
	}
}

// handUp tells the open calls of the time that one within them has accounted for.
func (s *stack) handUp(function table.TextID, inner, recursed model.Time) {
	if caller := s.top(); caller != nil {
		caller.Inner += inner
	}
	if outer := s.innermost(function); outer != nil {
		outer.Recursed += recursed
	}
}

func (s *stack) write(call *tables.Slice) {
	for len(s.ends) <= call.Depth {
		s.ends = append(s.ends, model.MinTime)
	}
	if call.Outcome == tables.Partial {
		call.Start = max(call.Start, s.ends[call.Depth])
	}
	call.End = max(call.End, call.Start)
	call.AppendTo(s.lane.Free(call.Depth, call.Start))
	s.ends[call.Depth] = max(s.ends[call.Depth], call.End)
}
