package stream

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
)

// Hole is the place on a lane of one of [View.Damage]'s faults.
type Hole struct {
	Lane
	// Span runs from the lane's event before to the one after, or else to the
	// stream's own ends.
	Span model.Span
	// Final is set if nothing of the lane follows, as when the file is cut short.
	Final bool
	// Vague is set if the fault lies somewhere within Span, among intact events.
	Vague bool
	// Cause says what is wrong, and where in the file.
	Cause error
}

// Holes returns the places of the damage that indexing has met so far, lane by
// lane and in order. It decodes nothing.
func (v *View) Holes() (holes []Hole) {
	for _, p := range v.parts {
		faults := p.damage.list()
		for _, t := range p.tracks {
			for len(faults) > 0 && faults[0].CPU < t.CPU {
				faults = faults[1:]
			}
			for passed := 0; len(faults) > 0 && faults[0].CPU == t.CPU; faults = faults[1:] {
				// A run of blocks without rows is one hole, under its first fault.
				if f := faults[0]; f.block >= passed || t.hasRows(f.block) {
					var found []Hole
					found, passed = t.place(f)
					holes = appendHoles(holes, found, p.offset)
				}
			}
		}
	}
	return holes
}

func appendHoles(holes, found []Hole, offset model.Time) []Hole {
	for _, hole := range found {
		hole.Span = hole.Span.Shift(offset)
		if last := len(holes) - 1; last < 0 || holes[last].Lane != hole.Lane || holes[last].Span != hole.Span {
			holes = append(holes, hole)
		}
	}
	return holes
}

func (t *track) hasRows(block int) bool {
	s := t.known(block)
	return s != nil && !s.span.Empty()
}

// neighbour steps from a block over those known to have no rows. Its summary is
// nil if it is not indexed yet, or beyond the lane.
func (t *track) neighbour(block, step int) (int, *summary) {
	for block += step; block >= 0 && block < t.blocks(); block += step {
		if s := t.known(block); s == nil || !s.span.Empty() {
			return block, s
		}
	}
	return block, nil
}

// place returns a fault's holes, and the first block that they do not cover.
func (t *track) place(f fault) (holes []Hole, next int) {
	own := t.known(f.block)
	if own == nil || f.holes == nil && own.span.Empty() {
		return nil, 0
	}
	if f.holes == nil {
		return []Hole{{Lane: t.Lane, Span: own.span, Vague: true, Cause: f.cause}}, 0
	}
	_, recorded := t.index.tally.read()
	previous, before := t.neighbour(f.block, -1)
	following, after := t.neighbour(f.block, 1)
	if len(f.holes) > 1 {
		// A block has one error, which may be that of another of its holes.
		f.cause = fmt.Errorf("one of %d faults close together, among them: %w", len(f.holes), f.cause)
	}
	for _, span := range f.holes {
		hole := Hole{Lane: t.Lane, Span: span, Cause: f.cause}
		if span.First == model.MinTime && before != nil {
			hole.Span.First = before.span.Last
		} else if span.First == model.MinTime && previous < 0 && !recorded.Empty() {
			hole.Span.First = recorded.First
		}
		if span.Last == model.MaxTime {
			if next, hole.Final = following, following == t.blocks(); after != nil {
				hole.Span.Last = after.span.First
			} else if hole.Final && !recorded.Empty() {
				hole.Span.Last = recorded.Last
			}
		}
		// A side that is not indexed yet leaves a mark at the other.
		switch {
		case hole.Span == model.AllTime():
			continue
		case hole.Span.First == model.MinTime:
			hole.Span.First = hole.Span.Last
		case hole.Span.Last == model.MaxTime || hole.Span.Empty():
			hole.Span.Last = hole.Span.First
		}
		holes = append(holes, hole)
	}
	return holes, next
}
