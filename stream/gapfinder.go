package stream

import (
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// gapFinder joins the outlines of one lane's blocks, in order, into its gaps.
// Whoever reaches a block first gives it the outline: an index or a scan.
//
// Where the clock steps back, the rows are in doubt until it has caught up. If an
// earlier pause is as long as the step, the clock may instead have jumped ahead
// there and now returned, so the gap starts at the last such pause. If it steps
// to before the lane's first row, nothing before it is trusted.
type gapFinder struct {
	mu sync.Mutex
	gapState
}

type gapState struct {
	// next is the block to add next.
	next int
	// keys runs from the first key to the greatest, and is empty before any row.
	keys   model.Span
	pauses pauseStack
	// found is only appended to. open holds the gaps that no row has ended yet.
	found, open []laneGap
	// deepest is the longest step that the open gap of the clock accounts for.
	deepest model.Time
}

func newGapFinder() *gapFinder { return &gapFinder{gapState: gapState{keys: model.NoTime()}} }

// add takes a block's outline, unless it is not the next one.
func (f *gapFinder) add(t *track, block int, o *outline) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if block == f.next {
		f.advance(t, o)
	}
}

// catchUp adds the blocks that follow in a row and are indexed.
func (f *gapFinder) catchUp(t *track) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.addIndexed(t)
}

func (s *gapState) addIndexed(t *track) {
	for known := t.known(s.next); known != nil; known = t.known(s.next) {
		s.advance(t, &known.contents.outline)
	}
}

func (f *gapFinder) position() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.next
}

// snapshot returns the state, less its pauses.
func (f *gapFinder) snapshot() gapState {
	f.mu.Lock()
	defer f.mu.Unlock()
	return gapState{next: f.next, keys: f.keys, found: slices.Clip(f.found), open: slices.Clone(f.open)}
}

// floor returns the greatest key so far, or MinTime.
func (s *gapState) floor() model.Time { return s.keys.Last }

func (s *gapState) advance(t *track, o *outline) {
	block, floor := s.next, s.floor()
	s.next++
	resumes, deepest, known := o.keys.First, s.deepest, len(s.found)
	if !o.keys.Empty() && o.keys.First <= floor {
		o, resumes = s.raised(t, block, o)
	}
	if !o.keys.Empty() {
		s.join(o.keys.First, resumes)
	}
	ended := len(s.found)
	for _, g := range o.gaps {
		g.span = model.Span{First: max(g.span.First, floor), Last: max(g.span.Last, floor)}
		if g.step > 0 && g.step <= deepest && g.span.First == floor {
			continue // The clock is catching up.
		} else if g.step > 0 {
			if g.span.Last == model.MaxTime {
				s.deepest = g.step
			}
			g.span.First, g.step = min(g.span.First, s.stepStart(t, g.span.First, g.step)), 0
		}
		// A gap on both sides of a block's edge is one.
		same := slices.IndexFunc(s.found[known:ended], func(open laneGap) bool { return open.reason == g.reason && open.span.Last == g.span.Last })
		if same >= 0 && !g.listed {
			s.found[known+same].span = s.found[known+same].span.Union(g.span)
		} else {
			s.record(g)
		}
	}
	if o.keys.Last > floor {
		s.pauses.push(pause{start: floor, length: o.longestPause, inBlock: true, block: block})
		s.keys.Last = o.keys.Last
	}
}

// raised returns the outline of a block that starts at or before the floor, with
// no key below that, and its first key above the floor, or MaxTime.
func (s *gapState) raised(t *track, block int, o *outline) (_ *outline, resumes model.Time) {
	floor := s.floor()
	if o.keys.Last > floor && o.earliest == floor && !slices.ContainsFunc(s.open, laneGap.isClockStep) {
		return o, model.MaxTime
	}
	raised := &outline{keys: model.Span{First: floor, Last: max(o.keys.Last, floor)}, gaps: slices.DeleteFunc(slices.Clone(o.gaps), laneGap.isClockStep)}
	if o.keys.Last <= floor {
		if step := floor - o.earliest; step > 0 {
			raised.gaps = append(raised.gaps, laneGap{span: model.Span{First: floor, Last: model.MaxTime}, step: step, reason: model.GapClockStep})
		}
		return raised, model.MaxTime
	}
	space := borrowScratch()
	defer space.release()
	b := t.read(block, space, nil)
	b.raiseKeys(floor)
	resumes = o.keys.Last
	for row := b.Len() - 1; row > 0 && b.keys[row] > floor; row-- {
		resumes, raised.longestPause = b.keys[row], max(raised.longestPause, b.keys[row]-b.keys[row-1])
	}
	raised.gaps = boundGaps(b.appendClockSteps(raised.gaps))
	return raised, resumes
}

// join ends the open gaps at a block's first key, or for the clock's where it resumes.
func (s *gapState) join(first, resumes model.Time) {
	if floor := s.floor(); s.keys.Empty() {
		s.keys.First = first
	} else if first > floor {
		s.pauses.push(pause{start: floor, length: first - floor})
	}
	if resumes != model.MaxTime {
		s.deepest = 0
	}
	open := s.open
	s.open = nil
	for _, g := range open {
		if g.span.Last = first; g.isClockStep() {
			g.span.Last = resumes
		}
		s.record(g)
	}
}

// record keeps a gap. A run of blocks without rows makes one, under its first cause.
func (s *gapState) record(g laneGap) {
	if g.span.Last != model.MaxTime {
		s.found = append(s.found, g)
	} else if i := slices.IndexFunc(s.open, func(open laneGap) bool { return open.reason == g.reason }); i >= 0 {
		s.open[i].span.First = min(s.open[i].span.First, g.span.First)
	} else {
		s.open = append(s.open, g)
	}
}

// stepStart returns where the gap starts for a clock that steps back from a key.
func (s *gapState) stepStart(t *track, from, step model.Time) model.Time {
	jump, found := s.pauses.latest(step)
	switch {
	case found && jump.inBlock:
		return t.lastPause(jump, step)
	case found:
		return jump.start
	case from-step < s.keys.First:
		return model.MinTime
	}
	return from
}

// lastPause decodes a block, for the start of its last pause of at least some length.
func (t *track) lastPause(in pause, length model.Time) model.Time {
	s := borrowScratch()
	defer s.release()
	b := t.read(in.block, s, nil)
	b.raiseKeys(in.start)
	for row := b.Len() - 1; row > 0; row-- {
		if b.keys[row]-b.keys[row-1] >= length {
			return b.keys[row-1]
		}
	}
	return in.start
}

func (g laneGap) isClockStep() bool { return g.reason == model.GapClockStep }

// atEnd returns an open gap as it is if no row ever follows.
func (g laneGap) atEnd() laneGap {
	if g.reason == model.GapDamage && !g.vague {
		g.reason = model.GapCutShort
	}
	return g
}
