package stream

import (
	"sync"

	"github.com/tracefin/tracefin/model"
)

// track is what a view knows of one lane.
type track struct {
	Lane
	position int
	source   Source
	blocks   int
	totals   *tally
	// parent is the same lane in the view that this one was selected from.
	parent *track
	// matcher is nil if every row is shown.
	matcher *matcher

	forest *forest

	mu       sync.Mutex
	numbered numbering
}

// numbering gives row numbers to the blocks indexed without a gap from the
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

func newTrack(lane Lane, source Source, totals *tally) *track {
	blocks := source.Blocks()
	return &track{Lane: lane, source: source, blocks: blocks, totals: totals, forest: newForest(blocks)}
}

func (t *track) numbering() numbering {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.numbered
}

// publish makes a block's summary visible, and returns the bytes that the
// index grew by.
func (t *track) publish(block int, s *summary, scratch *canvas) int64 {
	grown := t.forest.put(block, s, scratch)
	t.mu.Lock()
	defer t.mu.Unlock()
	for n := &t.numbered; len(n.ends) < t.blocks; {
		next := len(n.ends)
		leaf := t.forest.leaf(next)
		if leaf == nil {
			break
		}
		rows, floor := n.rowsBefore(next), n.floor(next)
		n.ends = append(n.ends, rows+int64(leaf.contents.rows))
		n.lasts = append(n.lasts, max(floor, leaf.span.Last))
	}
	return grown
}

// known returns a block's summary from this view or one it was selected from,
// or nil if none has indexed the block.
func (t *track) known(block int) *summary {
	for ; t != nil; t = t.parent {
		if s := t.forest.leaf(block); s != nil {
			return s
		}
	}
	return nil
}

// ruledOut returns a block's summary if it shows that no row can match.
func (t *track) ruledOut(block int) *summary {
	if s := t.known(block); s != nil && t.matcher != nil && !t.matcher.couldMatch(s.contents) {
		return s
	}
	return nil
}

// scratch is the space that one goroutine decodes and summarises a block in.
type scratch struct {
	block  Block
	names  nameLog
	text   []byte
	canvas canvas
	census census
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch {
	s, _ := scratchPool.Get().(*scratch)
	return s
}

func (s *scratch) release() { scratchPool.Put(s) }

// naming says whether a decode gathers the names of tasks.
type naming bool

const (
	withNames    naming = true
	withoutNames naming = false
)

// decode fills the scratch block and marks the rows that the view leaves out.
func (v *View) decode(lane *track, block int, s *scratch, names naming) *Block {
	b := &s.block
	if b.reset(nil); names {
		s.names.reset()
		b.names = &s.names
	}
	if err := lane.source.Decode(block, b); err != nil {
		v.damage.add(lane.Lane, err)
	}
	b.complete()
	if lane.matcher != nil {
		s.text = lane.matcher.hide(b, lane.Stream, s.text)
	}
	return b
}
