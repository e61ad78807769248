package perfdata

import (
	"encoding/binary"
	"fmt"
	"sort"

	"github.com/tracefin/tracefin/stream"
)

// gatherer copies the records of one block out of its pieces.
type gatherer struct {
	lane  *lane
	block *block
	into  *stream.Block
	// fault is the first that was met.
	fault error

	walker walker
	totals totals
	rows   []row
}

// row is a record that has been copied to a block's data.
type row struct {
	stamp
	position     int64
	offset, size int
	// index is the type of a sample.
	index stream.TypeIndex
}

func (r *row) key() key { return key{r.time, r.position} }

func (b *block) holds(k key) bool { return !k.before(b.from) && k.before(b.to) }

func (g *gatherer) fail(p *piece, cause error) {
	if g.fault == nil {
		g.fault = fmt.Errorf("the record at %s: %w", p.part.describe(g.walker.at), cause)
	}
}

func (g *gatherer) gather(p *piece) {
	l, w := g.lane, &g.walker
	w.begin(l.order, p.part.data, p.offset, p.offset+int64(p.size))
	first := sort.Search(len(l.baselines), func(i int) bool { return l.baselines[i].position >= p.position })
	g.totals = totals{baselines: l.baselines[first:]}
	for r, more := w.next(); more; r, more = w.next() {
		if !r.kind.isRow() {
			continue
		}
		at, ok := l.stampOf(r)
		if !ok || at.cpu != l.cpu || !r.isPlaced(at) {
			continue
		}
		found := row{stamp: at, position: p.position + w.at - p.offset, index: at.attr.index}
		if r.kind != recordSample {
			g.keep(found, r.bytes)
			continue
		}
		s := at.attr.split(l.order, r.bytes)
		if s.short {
			g.fail(p, errCutShort)
		}
		// The rest, such as a hardware trace, may be large and is not shown.
		if shown := r.bytes[:len(r.bytes)-len(s.rest)]; at.attr.readsCounters() && !s.short {
			g.keepGroup(found, shown, s.counts)
		} else {
			g.keep(found, shown)
		}
	}
	if w.err != nil {
		g.fail(p, w.err)
	}
}

// keep reports false for a record that belongs to another block.
func (g *gatherer) keep(r row, payload []byte) bool {
	if !g.block.holds(r.key()) {
		return false
	}
	r.offset, r.size = len(g.into.Data), len(payload)
	g.rows, g.into.Data = append(g.rows, r), append(g.into.Data, payload...)
	return true
}

func (g *gatherer) keepGroup(r row, record, counts []byte) {
	l, leaderShown := g.lane, false
	l.eachCounter(counts, r.stamp, func(c counter, total uint64) {
		rise, counted := g.totals.rise(r.position, c, total), l.attrs.byID[c.id]
		shown := r
		switch number, listed := l.members[member{r.attr, counted}]; {
		case counted == r.attr && !leaderShown:
			leaderShown = true
		case listed && rise > 0:
			shown.index = l.types.firstMember + stream.TypeIndex(number)
		default:
			return
		}
		if g.keep(shown, record) {
			g.into.Data = binary.LittleEndian.AppendUint64(g.into.Data, rise)
			g.rows[len(g.rows)-1].size += 8
		}
	})
	if !leaderShown {
		g.keep(r, record)
	}
}
