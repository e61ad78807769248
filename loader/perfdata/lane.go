package perfdata

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// lane is the [stream.Source] of one CPU, or of the records that tell none.
type lane struct {
	*File
	cpu       int
	pieces    []piece
	baselines []baseline
	faults    []fault
	blocks    []block
	types     *typeTable
	// firstKept is the time of the oldest record from a ring that overwrites, and last that of the latest of all.
	firstKept, last model.Time
	// previous is the time of the record scanned last, and faultsSeen counts the faults before that.
	previous   model.Time
	faultsSeen int
}

var gathererPool = sync.Pool{New: func() any { return new(gatherer) }}

func (l *lane) Blocks() int { return len(l.blocks) }

func (l *lane) Decode(number int, into *stream.Block) error {
	g, _ := gathererPool.Get().(*gatherer)
	defer gathererPool.Put(g)
	g.lane, g.block, g.into, g.fault, g.rows = l, &l.blocks[number], into, nil, g.rows[:0]
	for _, i := range g.block.pieces {
		g.gather(&l.pieces[i])
	}
	for i := 1; i < len(g.rows); i++ {
		if g.rows[i].key().before(g.rows[i-1].key()) {
			// The events of one group share a key, and are in the order of their payloads.
			slices.SortFunc(g.rows, func(a, b row) int { return cmp.Or(a.key().compare(b.key()), a.offset-b.offset) })
			break
		}
	}
	fill := filler{File: l.File, types: l.types, into: into}
	holes, fault := l.faultsAmong(g.rows)
	for i := range len(g.rows) + 1 {
		if len(holes) > 0 && holes[0] == i {
			into.AddHole()
			holes = holes[1:]
		}
		if i < len(g.rows) {
			fill.add(&g.rows[i])
		}
	}
	return cmp.Or(fault, g.fault)
}
