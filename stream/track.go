package stream

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// track is one lane's part of a [streamIndex].
type track struct {
	Lane
	index *streamIndex
	// position is the track's among those of its index.
	position int
	source   Source
	// parent is the same lane in the index that this one narrows.
	parent *track
	forest *forest
	// finder is shared with the tracks that narrow this one.
	finder *gapFinder
	// published counts the blocks that have a summary.
	published  atomic.Int64
	gaps       atomic.Pointer[laneGaps]
	unknownSet atomic.Pointer[unknownTimes]

	mu       sync.Mutex
	numbered numbering
	backlog  []unclaimed
	focus    model.Span
	// isLimited is set once the blocks that the index's span rules out have left the backlog.
	isLimited bool
	// named is the first block still to be indexed, and namedTo the last key before it.
	named   int
	namedTo model.Time
	// claimed counts the blocks being indexed, and idle signals that there are none.
	claimed int
	idle    sync.Cond
}

// numbering gives row numbers to the blocks indexed in a row from the
// start of a lane. It only grows, so a copy stays valid.
type numbering struct {
	// ends holds, for each block, the number of rows up to its end.
	ends []int64
	// lasts holds, for each block, the greatest key up to its end.
	lasts []model.Time
}

func (n numbering) rowsBefore(block int) int64 {
	if block == 0 {
		return 0
	}
	return n.ends[block-1]
}

// floor returns the key below which no row of a block lies.
func (n numbering) floor(block int) model.Time {
	if block == 0 {
		return minKey
	}
	return n.lasts[block-1]
}

func (t *track) blocks() int { return t.forest.len() }

// snapshot also reports whether the numbering covers the whole lane.
func (t *track) snapshot() (n numbering, complete bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.numbered, len(t.numbered.ends) == t.blocks()
}

// extendNumbering takes in the blocks that now follow the numbered ones. The
// caller holds the lock.
func (t *track) extendNumbering() {
	for n := &t.numbered; len(n.ends) < t.blocks(); {
		next := len(n.ends)
		leaf := t.forest.leaf(next)
		if leaf == nil {
			break
		}
		rows, floor := n.rowsBefore(next), n.floor(next)
		n.ends = append(n.ends, rows+int64(leaf.contents.rows))
		n.lasts = append(n.lasts, max(floor, leaf.span.Last))
	}
}

// known returns a block's summary from this index or the nearest one that it
// narrows, or nil if none has reached the block.
func (t *track) known(block int) *summary {
	for ; t != nil; t = t.parent {
		if s := t.forest.leaf(block); s != nil {
			return s
		}
	}
	return nil
}

// root returns the same lane in the index that hides nothing.
func (t *track) root() *track {
	for t.parent != nil {
		t = t.parent
	}
	return t
}

// ruledOut returns a block's summary if it shows that no row can match.
func (t *track) ruledOut(block int) *summary {
	if s := t.known(block); s != nil && t.index.matcher != nil && !t.index.matcher.couldMatch(t.Lane, s.contents) {
		return s
	}
	return nil
}

// inherit returns a block's summary if it can be had without decoding.
func (t *track) inherit(block int) *summary {
	known, drawn := t.ruledOut(block), t.index.drawn
	switch {
	case known == nil:
		return nil
	case !drawn.limited:
		return known.withoutEvents()
	case drawn.only == model.NoPID:
		return known.blank()
	}
	// A task can have run in a block though its events are hidden, so ask the
	// index that hides none.
	if whole := t.root().forest.leaf(block); whole != nil && !whole.contents.manyTasks && !slices.Contains(whole.contents.pids, drawn.only) {
		return whole.blank()
	}
	return nil
}

// scratch is the space that one goroutine decodes and summarises a block in.
type scratch struct {
	block  Block
	filter rowFilter
	canvas canvas
	stats  blockStats
	names  nameLog
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch {
	s, _ := scratchPool.Get().(*scratch)
	return s
}

func (s *scratch) release() { scratchPool.Put(s) }

// read fills the scratch block with all the rows of a block. names may be nil.
func (t *track) read(block int, s *scratch, names *nameLog) *Block {
	b := &s.block
	b.reset()
	b.number = block
	// Whoever indexed the block has learned its names already.
	known := t.known(block)
	if known == nil {
		b.names = names
	}
	err := t.source.Decode(block, b)
	b.complete(err)
	b.changed = known != nil && (known.contents.allRows != b.Len() || known.span != b.keySpan())
	if err == nil && b.changed {
		err = errChanged
	}
	if err != nil {
		t.index.damage.add(t.Lane, block, b, known, err)
	}
	return b
}

// decode is read, and marks the rows that the index leaves out.
func (t *track) decode(block int, s *scratch, names *nameLog) *Block {
	b := t.read(block, s, names)
	if m := t.index.matcher; m != nil {
		s.filter.hide(m, b, t.Lane)
	}
	return b
}
