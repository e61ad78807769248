package stream

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// unclaimed is a run of a lane's blocks that nobody has claimed. A block's times are
// unknown until it is decoded, so a run has only the bounds that its neighbours
// give, and a span inside it is found by bisection.
type unclaimed struct {
	from, to int
	bounds   model.Span
}

func (g unclaimed) overlaps(span model.Span) bool {
	// Bounds cross where time stepped backwards: the run may then be anywhere between.
	return span.Overlaps(model.Span{First: min(g.bounds.First, g.bounds.Last), Last: max(g.bounds.First, g.bounds.Last)})
}

func (t *track) setFocus(span model.Span) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.focus = span
}

// nextRange returns the position of the run to take from, or -1, and the span
// that it is wanted for. The caller holds the lock.
func (t *track) nextRange() (position int, wanted model.Span) {
	if i := slices.IndexFunc(t.backlog, func(g unclaimed) bool { return g.overlaps(t.focus) }); i >= 0 {
		return i, t.focus
	}
	return min(len(t.backlog)-1, 0), model.AllTime()
}

func (t *track) needsLimit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.isLimited && t.index.span() != model.AllTime()
}

// limit leaves only a range of blocks to be indexed. Nothing has been claimed yet.
func (t *track) limit(from, to int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isLimited || t.index.span() == model.AllTime() || len(t.backlog) == 0 {
		t.isLimited = true
		return
	}
	end := t.backlog[0].to
	from, to = min(from, end), min(to, end)
	t.isLimited, t.named, t.backlog = true, from, nil
	if from < to {
		t.backlog = []unclaimed{{from, to, model.AllTime()}}
	}
	t.index.skipped.Add(int64(end - (to - from)))
}

// settled returns the key before which all the names in the lane have been learned.
func (t *track) settled() model.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.backlog) == 0 && t.claimed == 0 {
		return model.MaxTime
	}
	for s := t.forest.leaf(t.named); s != nil; s = t.forest.leaf(t.named) {
		t.named, t.namedTo = t.named+1, max(t.namedTo, s.span.Last)
	}
	return t.namedTo
}

// peek tells where the block that claim would return starts, as far as is known.
func (t *track) peek() (start model.Time, inFocus, waiting bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, wanted := t.nextRange()
	if i < 0 {
		return 0, false, false
	}
	return t.backlog[i].bounds.First, wanted == t.focus, true
}

// claim takes up to so many blocks in a row, or one alone to bisect with or to
// start the lane.
func (t *track) claim(limit int) (from, to int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, wanted := t.nextRange()
	if i < 0 {
		return 0, 0
	}
	found := t.backlog[i]
	switch from, to = found.from, min(found.from+limit, found.to); {
	case found.bounds.First == model.MinTime:
		to = from + 1
	case found.bounds.First < wanted.First:
		from = (found.from + found.to) / 2
		to = from + 1
	}
	t.take(i, from, to)
	return from, to
}

func (t *track) claimLast() (block int, claimed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := len(t.backlog) - 1
	if i < 0 || t.backlog[i].to != t.blocks() || t.index.span().Last != model.MaxTime {
		return 0, false
	}
	block = t.blocks() - 1
	t.take(i, block, block+1)
	return block, true
}

// take removes some blocks from a run.
func (t *track) take(i, from, to int) {
	whole := t.backlog[i]
	rest := make([]unclaimed, 0, 2)
	for _, side := range [...]unclaimed{{whole.from, from, whole.bounds}, {to, whole.to, whole.bounds}} {
		if side.from < side.to {
			rest = append(rest, side)
		}
	}
	t.backlog = slices.Replace(t.backlog, i, i+1, rest...)
	t.claimed += to - from
}

// finish narrows the bounds of the runs by the keys of a block that is now indexed.
func (t *track) finish(block int, keys model.Span) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.extendNumbering()
	for i := 0; i < len(t.backlog) && !keys.Empty(); i++ {
		if bounds := &t.backlog[i].bounds; t.backlog[i].from > block {
			bounds.First = max(bounds.First, keys.Last)
		} else {
			bounds.Last = min(bounds.Last, keys.First)
		}
	}
	t.index.waiting.Add(-1)
	if t.claimed--; t.claimed == 0 {
		t.idle.Broadcast()
	}
}

// awaitClaimed waits for the blocks that another view's workers are indexing.
func (t *track) awaitClaimed() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.claimed > 0 {
		t.idle.Wait()
	}
}

// claimBlock takes one block, unless somebody has.
func (t *track) claimBlock(block int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.backlog, func(g unclaimed) bool { return g.from <= block && block < g.to })
	if i >= 0 {
		t.take(i, block, block+1)
	}
	return i >= 0
}

// awaitsFocus reports whether blocks are wanted for a focus that starts after a time.
func (t *track) awaitsFocus(after model.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.focus.First > after && slices.ContainsFunc(t.backlog, func(g unclaimed) bool { return g.overlaps(t.focus) })
}
