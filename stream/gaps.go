package stream

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Gap is a stretch of a CPU whose events may not be whole, in its view's time.
type Gap struct {
	Stream *Stream
	model.Gap
	// Cause says what is wrong with the file, and where. It is nil if nothing is.
	Cause error
	// Vague is set if events are missing somewhere within Span, among intact ones.
	Vague bool
	// Listed is set if a row of the view stands for the gap: a loss, at its end.
	Listed bool
}

// IsDamage reports whether the gap is a fault of the file.
func (g Gap) IsDamage() bool { return g.Cause != nil }

// Covers reports whether the gap is on a CPU.
func (g Gap) Covers(cpu int) bool { return g.CPU == cpu || g.CPU == model.AllCPUs }

// Gaps returns, by their start, the gaps of the view's lanes that indexing has met
// so far and all those of [Stream.Omits], whichever events the view selects. They
// can overlap. It decodes a block only beside a clock step.
func (v *View) Gaps() []Gap { return v.gaps(true) }

// UnlistedGaps is [View.Gaps] less the losses that have rows, which [Pixel.Lost]
// shows at a cost that does not grow with their number.
func (v *View) UnlistedGaps() []Gap { return v.gaps(false) }

func (v *View) gaps(listed bool) (all []Gap) {
	for _, p := range v.parts {
		for _, g := range p.stream.Omits.Gaps {
			g.Span = g.Span.Shift(p.offset)
			all = append(all, Gap{Stream: p.stream, Gap: g})
		}
	}
	for _, t := range v.lanes {
		known := t.knownGaps()
		gaps := known.unlisted
		if listed {
			gaps = slices.Concat(gaps, known.listed)
		}
		for _, g := range gaps {
			placed := model.Gap{CPU: t.CPU, Span: g.span.Shift(t.offset), Reason: g.reason}
			all = append(all, Gap{Stream: t.Stream, Gap: placed, Cause: g.cause, Vague: g.vague, Listed: g.listed})
		}
	}
	slices.SortStableFunc(all, func(a, b Gap) int { return cmp.Compare(a.Span.First, b.Span.First) })
	return all
}

// VisitWithGaps is [View.Visit], and also passes each gap to visitGap at its start:
// after the rows that it follows, and before any that it affects. It first indexes
// all the rows of the view's lanes, unless that is done.
func (v *View) VisitWithGaps(ctx context.Context, choose func(*Stream, *model.EventType) Visitor, visitGap func(Gap), progress Progress) error {
	if err := v.unfiltered().Index(ctx); err != nil {
		return err
	}
	gaps := v.Gaps()
	visitUpTo := func(t model.Time) {
		for ; len(gaps) > 0 && gaps[0].Span.First <= t; gaps = gaps[1:] {
			visitGap(gaps[0])
		}
	}
	err := v.Visit(ctx, func(s *Stream, t *model.EventType) Visitor {
		visit, offset := choose(s, t), v.Offset(s)
		if visit == nil {
			return nil
		}
		return func(row *Row) {
			if row.key > row.recorded || row.IsLoss() {
				visitUpTo(row.key + offset)
			} else {
				visitUpTo(row.key + offset - 1)
			}
			visit(row)
		}
	}, progress)
	if err == nil {
		visitUpTo(model.MaxTime)
	}
	return err
}

// laneGaps is a lane's gaps, as of one state of its index.
type laneGaps struct {
	asOf             indexState
	listed, unlisted []laneGap
}

// indexState changes whenever more is known of a lane.
type indexState struct {
	indexed, scanned, faults int
}

func (t *track) state() indexState {
	state := indexState{scanned: t.finder.position(), faults: len(t.index.damage.list())}
	for at := t; at != nil; at = at.parent {
		state.indexed += int(at.published.Load())
	}
	return state
}

func (t *track) knownGaps() *laneGaps {
	t.finder.catchUp(t)
	made := &laneGaps{asOf: t.state()}
	if cached := t.gaps.Load(); cached != nil && cached.asOf == made.asOf {
		return cached
	}
	for _, g := range slices.Concat(t.indexedGaps(), t.changedBlocks()) {
		if g.listed {
			made.listed = append(made.listed, g)
		} else {
			made.unlisted = append(made.unlisted, g)
		}
	}
	t.gaps.Store(made)
	return made
}

// indexedGaps goes on past the blocks that are not indexed. A gap that reaches
// into those is cut at the last row that is known.
func (t *track) indexedGaps() (gaps []laneGap) {
	state, isFirst := t.finder.snapshot(), true
	for {
		for _, g := range slices.Concat(state.found, state.open) {
			if g.span.Last == model.MaxTime && state.next >= t.blocks() {
				g = g.atEnd()
			} else if g.span.Last == model.MaxTime {
				g.span.Last = state.floor()
			}
			if g.span.First == model.MinTime && !isFirst {
				g.span.First = state.keys.First
			}
			if !g.span.Empty() && g.span.Last != model.MinTime && g.span.First != model.MaxTime {
				gaps = append(gaps, g)
			}
		}
		state, isFirst = gapState{next: state.next + 1, keys: model.NoTime()}, false
		for state.next < t.blocks() && t.known(state.next) == nil {
			state.next++
		}
		if state.next >= t.blocks() {
			return gaps
		}
		state.addIndexed(t)
	}
}

// changedBlocks returns a gap for each block that no longer reads as it was indexed.
func (t *track) changedBlocks() (gaps []laneGap) {
	for _, f := range t.index.damage.list() {
		if f.CPU == t.CPU && !f.lost.Empty() {
			gaps = append(gaps, laneGap{span: f.lost, reason: model.GapDamage, cause: f.cause, vague: true})
		}
	}
	return gaps
}

// unknownTimes is the times at which a lane has no bars, as of some gaps and overlaps.
type unknownTimes struct {
	gaps     *laneGaps
	overlaps *overlaps
	set      timeSet
}

// unknown returns the times at which it is not known who ran, beyond those that
// a block's own rows tell of. It reports false if ctx ended before all were found.
func (t *track) unknown(ctx context.Context) (set timeSet, complete bool) {
	made := &unknownTimes{gaps: t.knownGaps()}
	made.overlaps, complete = t.index.overlaps(ctx)
	if cached := t.unknownSet.Load(); cached != nil && cached.gaps == made.gaps && cached.overlaps == made.overlaps {
		return cached.set, complete
	}
	spans := slices.Clone(made.overlaps.on(t.CPU))
	for _, g := range made.gaps.unlisted {
		spans = append(spans, g.span)
	}
	for _, g := range t.Stream.Omits.Gaps {
		if (Gap{Gap: g}).Covers(t.CPU) {
			spans = append(spans, g.Span)
		}
	}
	made.set = newTimeSet(spans)
	t.unknownSet.Store(made)
	return made.set, complete
}
