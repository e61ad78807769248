package stream

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// maxBlockGaps bounds the gaps that are kept of one block, since they stay in
// memory. Beyond it, neighbours are joined.
const maxBlockGaps = 128

// outline is what a [gapFinder] needs to know of a block.
type outline struct {
	keys model.Span
	// earliest is the least time of any row, and longestPause the longest distance
	// from one key to the next.
	earliest, longestPause model.Time
	// gaps start at MinTime if the row before is in an earlier block, and end at
	// MaxTime if the row after is in a later one.
	gaps []laneGap
}

// laneGap is a gap in its stream's own time.
type laneGap struct {
	span model.Span
	// step is how far the clock stepped back from span.First, if nothing in the
	// block explains that. Only outlines have it.
	step          model.Time
	cause         error
	reason        model.GapReason
	vague, listed bool
}

// findGaps takes the error that the block was decoded with.
func (b *Block) findGaps(fault error) (gaps []laneGap) {
	for _, at := range slices.Compact(b.breaks) {
		gaps = append(gaps, laneGap{span: b.spanBefore(at.row), reason: at.reason, listed: at.listed})
	}
	b.holes = slices.Compact(b.holes)
	holes := b.holes
	if fault != nil && len(holes) == 0 {
		gaps = append(gaps, laneGap{span: model.AllTime(), reason: model.GapDamage, cause: fault, vague: b.Len() > 0})
	} else if len(holes) > 1 && fault != nil {
		// A block has one error, which may be that of another of its holes.
		fault = fmt.Errorf("one of %d faults close together, among them: %w", len(holes), fault)
	}
	for _, row := range holes {
		gaps = append(gaps, laneGap{span: b.spanBefore(row), reason: model.GapDamage, cause: fault})
	}
	if b.steps {
		gaps = b.appendClockSteps(gaps)
	}
	return boundGaps(gaps)
}

// spanBefore returns the keys on both sides of the place before a row.
func (b *Block) spanBefore(row int) model.Span {
	span := model.AllTime()
	if row > 0 {
		span.First = b.keys[row-1]
	}
	if row < b.Len() {
		span.Last = b.keys[row]
	}
	return span
}

// appendClockSteps adds a gap for each run of rows that are earlier than one
// before them. See [gapFinder] for where it starts.
func (b *Block) appendClockSteps(gaps []laneGap) []laneGap {
	var pauses pauseStack
	for row := 0; row < b.Len(); {
		floor, earliest := b.keys[row], b.keys[row]
		if row > 0 {
			pauses.push(pause{start: b.keys[row-1], length: floor - b.keys[row-1]})
		}
		for ; row < b.Len() && b.keys[row] == floor; row++ {
			earliest = min(earliest, clampKey(b.times[row]))
		}
		if earliest == floor {
			continue
		}
		found := laneGap{span: b.spanBefore(row), reason: model.GapClockStep}
		if jump, ok := pauses.latest(floor - earliest); ok {
			found.span.First = jump.start
		} else {
			found.step = floor - earliest
		}
		gaps = append(gaps, found)
	}
	return gaps
}

// boundGaps joins neighbours of one reason until few enough are left.
func boundGaps(gaps []laneGap) []laneGap {
	if len(gaps) <= maxBlockGaps {
		return gaps
	}
	slices.SortStableFunc(gaps, func(a, b laneGap) int { return cmp.Compare(a.reason, b.reason) })
	var joined []laneGap
	for group := range slices.Chunk(gaps, (len(gaps)+maxBlockGaps-1)/maxBlockGaps) {
		for i, g := range group {
			if i == 0 || g.reason != group[i-1].reason {
				joined = append(joined, g)
				continue
			}
			last := &joined[len(joined)-1]
			last.span, last.step = last.span.Union(g.span), max(last.step, g.step)
			last.vague, last.listed = true, false
		}
	}
	return joined
}

// pause is the time from one key of a lane to the next.
type pause struct {
	start, length model.Time
	// inBlock is set for the longest pause of a block, whose start is not known.
	// start is then the lane's greatest key before the block.
	inBlock bool
	block   int
}

// pauseStack holds the pauses that no later one is as long as, the longest first.
type pauseStack []pause

func (s *pauseStack) push(p pause) {
	kept := *s
	for len(kept) > 0 && kept[len(kept)-1].length <= p.length {
		kept = kept[:len(kept)-1]
	}
	kept = append(kept, p)
	*s = kept
}

// latest returns the last pause of at least some length.
func (s *pauseStack) latest(length model.Time) (pause, bool) {
	n := sort.Search(len(*s), func(i int) bool { return (*s)[i].length < length })
	if n == 0 {
		return pause{}, false
	}
	return (*s)[n-1], true
}
