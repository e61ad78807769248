package perfdata

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/stream"
)

// lane is the [stream.Source] of one CPU, or of the records that tell none.
type lane struct {
	*File
	cpu    int
	pieces []piece
	blocks []block
	types  *typeTable
}

// row is a record that has been copied to a block's data.
type row struct {
	stamp
	position     int64
	offset, size int
}

type laneScratch struct {
	walker walker
	rows   []row
}

var laneScratchPool = sync.Pool{New: func() any { return new(laneScratch) }}

func (l *lane) Blocks() int { return len(l.blocks) }

func (l *lane) Decode(number int, into *stream.Block) (fault error) {
	scratch, _ := laneScratchPool.Get().(*laneScratch)
	defer laneScratchPool.Put(scratch)
	scratch.rows = scratch.rows[:0]
	b := &l.blocks[number]
	for _, i := range b.pieces {
		if err := l.gather(&l.pieces[i], b, scratch, into); err != nil && fault == nil {
			fault = err
		}
	}
	byKey := func(a, b row) int { return key{a.time, a.position}.compare(key{b.time, b.position}) }
	if !slices.IsSortedFunc(scratch.rows, byKey) {
		slices.SortFunc(scratch.rows, byKey)
	}
	fill := filler{File: l.File, types: l.types, into: into}
	for i := range scratch.rows {
		fill.add(&scratch.rows[i])
	}
	return fault
}

// gather copies those of a piece's records that belong to a block.
func (l *lane) gather(p *piece, b *block, scratch *laneScratch, into *stream.Block) (fault error) {
	w := &scratch.walker
	w.begin(l.order, p.part.data, p.offset, p.offset+int64(p.size))
	for r, more := w.next(); more; r, more = w.next() {
		if !r.kind.isRow() {
			continue
		}
		at, ok := l.stampOf(r)
		k := key{at.time, p.part.base + w.at}
		if !ok || at.cpu != l.cpu || k.before(b.from) || !k.before(b.to) || !r.isPlaced(at) {
			continue
		}
		kept := r.bytes
		if r.kind == recordSample {
			// What follows, such as a copy of the user's stack, is large and not shown.
			if s := at.attr.split(l.order, kept); !s.short {
				kept = kept[:s.size]
			} else if fault == nil {
				fault = fmt.Errorf("the sample at %s is too short for what it holds", p.part.describe(w.at))
			}
		}
		scratch.rows = append(scratch.rows, row{at, k.position, len(into.Data), len(kept)})
		into.Data = append(into.Data, kept...)
	}
	if w.err != nil {
		return fmt.Errorf("%s: %w", p.part.describe(w.at), w.err)
	}
	return fault
}
