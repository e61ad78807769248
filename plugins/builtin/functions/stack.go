package functions

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/tally"
)

// deepest is the first depth whose calls are left out.
const deepest = 1024

// mostOpen bounds the open calls of all threads together. Further ones are left out.
const mostOpen = 1 << 20

// stack is one thread's open calls.
type stack struct {
	lane           plugins.Lane
	whole, partial plugins.Kind
	last           lost.Mark
	frames         []frame
	tooDeep        int
	// open counts the frames of all stacks.
	open *int
	// ends holds how far each row is drawn.
	ends []model.Time
}

type frame struct {
	function *tally.Sum
	depth    int
	entered  model.Time
	// inCalls is the time of the calls that it has made, and counted the time that
	// calls of the same function within it have added to the total.
	inCalls, counted model.Time
}

func (s *stack) top() *frame {
	if len(s.frames) == 0 {
		return nil
	}
	return &s.frames[len(s.frames)-1]
}

// innermost returns the last open call of a function, or nil.
func (s *stack) innermost(function *tally.Sum) *frame {
	for i := len(s.frames) - 1; i >= 0; i-- {
		if s.frames[i].function == function {
			return &s.frames[i]
		}
	}
	return nil
}

// depthOf returns that of the call that an exit ends, or -1. A nil function stands for any.
func (s *stack) depthOf(function *tally.Sum) int {
	if s.tooDeep > 0 {
		return deepest
	}
	if function == nil {
		return len(s.frames) - 1
	}
	if f := s.innermost(function); f != nil {
		return f.depth
	}
	return -1
}

func (s *stack) push(function *tally.Sum, depth int, t model.Time) {
	s.frames = append(s.frames, frame{function: function, depth: depth, entered: t})
	*s.open++
}

func (s *stack) take() frame {
	f := *s.top()
	s.frames = s.frames[:len(s.frames)-1]
	*s.open--
	return f
}

// pop ends the last call at its exit.
func (s *stack) pop(e *plugins.Event) {
	f := s.take()
	length := max(e.Time-f.entered, 0)
	s.draw(f.function, f.depth, f.entered, e.Time, s.whole)
	f.function.Add(f.entered, e, length)
	f.function.Total -= f.counted
	f.function.Extra += int64(max(length-f.inCalls, 0))
	s.handUp(f.function, length, length)
}

// abandon ends the calls from a depth on, whose exits are missing, at the thread's last event.
func (s *stack) abandon(depth int) {
	for s.tooDeep = 0; s.top() != nil && s.top().depth >= depth; {
		f := s.take()
		s.draw(f.function, f.depth, f.entered, s.last.Time, s.partial)
		s.handUp(f.function, f.inCalls, f.counted)
	}
}

// handUp tells the open calls of the time that one within them has accounted for.
func (s *stack) handUp(function *tally.Sum, inCalls, counted model.Time) {
	if caller := s.top(); caller != nil {
		caller.inCalls += inCalls
	}
	if outer := s.innermost(function); outer != nil {
		outer.counted += counted
	}
}

func (s *stack) draw(function *tally.Sum, depth int, start, end model.Time, kind plugins.Kind) {
	for len(s.ends) <= depth {
		s.ends = append(s.ends, model.MinTime)
	}
	s.lane.Add(plugins.Span{Start: max(start, s.ends[depth]), End: end, Row: depth, Kind: kind, Label: function.Name})
	s.ends[depth] = max(s.ends[depth], end)
}
