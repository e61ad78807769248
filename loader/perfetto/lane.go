package perfetto

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// occupant is who has a CPU. Compact events leave that out, so it is carried from one
// switch to the next, and forgotten where events are missing.
type occupant struct {
	since timecut.Key
	comm  [commSize]byte
	pid   model.PID
	prio  int32
	told  bool
}

func newOccupant(since model.Time, pid model.PID, prio int32, comm []byte) occupant {
	o := occupant{since: timecut.Key{Time: since}, pid: pid, prio: prio, told: true}
	copy(o.comm[:], comm)
	return o
}

// replaceWith keeps the later of two.
func (o *occupant) replaceWith(other occupant, in *piece) {
	if other.since = in.key(other.since.Time); other.told && (!o.told || other.since.Compare(o.since) >= 0) {
		*o = other
	}
}

// lane is the [stream.Source] of one CPU's ftrace events.
type lane struct {
	machine *machine
	pieces  []*piece
	blocks  []timecut.Block
	// entering holds who has the CPU as each block starts, by the pieces that have ended by then.
	entering []occupant
	// head and tail hold the gaps at the lane's ends.
	head, tail []model.GapReason
	endsLost   bool
}

func (l *lane) cut() (err error) {
	slices.SortFunc(l.pieces, func(a, b *piece) int { return a.bounds().First.Compare(b.bounds().First) })
	if l.blocks, err = timecut.Cut(len(l.pieces), func(i int) timecut.Bounds { return l.pieces[i].bounds() }); err != nil {
		return err
	}
	last, renamed := occupant{pid: model.NoPID}, occupant{}
	for _, block := range l.blocks {
		entering := last
		if renamed.told && renamed.pid == last.pid && renamed.since.Compare(last.since) >= 0 {
			entering.comm = renamed.comm
		}
		l.entering = append(l.entering, entering)
		for _, i := range block.Pieces {
			if p := l.pieces[i]; p.bounds().Last.Compare(block.To) < 0 {
				if p.lost || p.damaged {
					last.replaceWith(newOccupant(p.span.First, model.NoPID, 0, nil), p)
				}
				last.replaceWith(p.last, p)
				renamed.replaceWith(p.renamed, p)
			}
		}
	}
	return nil
}

// gatherer holds the bundles and rows of the block that is being decoded.
type gatherer struct {
	rowReader
	data    []byte
	bundles []extent
	runEnds []int
}

var gathererPool = sync.Pool{New: func() any { return new(gatherer) }}

func (l *lane) Blocks() int { return len(l.blocks) }

func (l *lane) Decode(number int, into *stream.Block) (fault error) {
	g, _ := gathererPool.Get().(*gatherer)
	defer gathererPool.Put(g)
	g.data, g.rows = g.data[:0], g.rows[:0]
	block := &l.blocks[number]
	for _, i := range block.Pieces {
		fault = cmp.Or(fault, g.gather(l, i))
	}
	g.sort(l)
	if number == 0 {
		addGaps(into, l.head)
	}
	f := filler{lane: l, data: g.data, into: into, running: l.entering[number], wantsNames: into.WantsNames()}
	position := func(key timecut.Key) int {
		at, _ := slices.BinarySearchFunc(g.rows, key, func(r row, key timecut.Key) int { return l.keyOf(&r).Compare(key) })
		return at
	}
	from, to := position(block.From), position(block.To)
	for i := range from {
		if !f.running.told || l.keyOf(&g.rows[i]).Compare(l.entering[number].since) >= 0 {
			f.pass(&g.rows[i])
		}
	}
	for i := from; i < to; i++ {
		f.add(&g.rows[i])
	}
	if number == len(l.blocks)-1 {
		if l.endsLost && to > 0 {
			into.AddLoss(l.machine.ftraceTime(g.rows[to-1].time), 0)
		}
		addGaps(into, l.tail)
	}
	if !f.holed {
		return nil // The fault lies in another block's share of a piece.
	}
	return cmp.Or(fault, errEvent)
}

func addGaps(into *stream.Block, reasons []model.GapReason) {
	for _, reason := range reasons {
		into.AddGap(reason)
	}
}

func (l *lane) keyOf(r *row) timecut.Key { return l.pieces[r.piece].key(r.time) }

// sort merges the runs of rows that are in order, which are few, and keeps equal rows as they are.
func (g *gatherer) sort(l *lane) {
	isBefore := func(a, b *row) bool {
		return a.time < b.time || a.time == b.time && l.pieces[a.piece].order < l.pieces[b.piece].order
	}
	ends := g.runEnds[:0]
	for i := 1; i < len(g.rows); i++ {
		if isBefore(&g.rows[i], &g.rows[i-1]) {
			ends = append(ends, i)
		}
	}
	ends = append(ends, len(g.rows))
	for g.runEnds = ends; len(ends) > 1; {
		merged, start := g.full[:0], 0
		for i := 0; i < len(ends); i += 2 {
			end := ends[min(i+1, len(ends)-1)]
			a, b := g.rows[start:ends[i]], g.rows[ends[i]:end]
			for len(a) > 0 && len(b) > 0 {
				if isBefore(&b[0], &a[0]) {
					merged, b = append(merged, b[0]), b[1:]
				} else {
					merged, a = append(merged, a[0]), a[1:]
				}
			}
			merged, start, ends[i/2] = append(append(merged, a...), b...), end, end
		}
		g.rows, g.full, ends = merged, g.rows, ends[:(len(ends)+1)/2]
	}
}

// gather appends the rows of a piece.
func (g *gatherer) gather(l *lane, index int32) (fault error) {
	p := l.pieces[index]
	if p.damaged {
		g.rows = append(g.rows, row{time: p.span.First, kind: damageRow, piece: index})
	}
	if p.lost {
		g.rows = append(g.rows, row{time: p.span.First, kind: lossRow, piece: index})
	}
	g.bundles = g.bundles[:0]
	for list, end := p.bundles, int64(0); len(list) > 0; {
		gap, n := binary.Varint(list)
		size, m := binary.Uvarint(list[n:])
		g.bundles, list, end = append(g.bundles, extent{end + gap, int(size)}), list[n+m:], end+gap+int64(size)
	}
	for rest := g.bundles; len(rest) > 0; {
		offset, joined := rest[0].offset, 1
		end := offset + int64(rest[0].size)
		for ; joined < len(rest) && rest[joined].offset >= end && rest[joined].offset-end <= maxJoinedGap; joined++ {
			end = rest[joined].offset + int64(rest[joined].size)
		}
		base := len(g.data)
		g.data = slices.Grow(g.data, int(end-offset))[:base+int(end-offset)]
		if err := l.machine.storage.read(g.data[base:], offset); err != nil {
			g.rows = append(g.rows, row{time: p.span.Last, kind: holeRow, piece: index})
			return err
		}
		for _, b := range rest[:joined] {
			start := base + int(b.offset-offset)
			if err := g.read(g.data, start, start+b.size, index); err != nil && fault == nil {
				fault = fmt.Errorf("in %s, %w", l.machine.storage.place(b.offset), err)
			}
		}
		rest = rest[joined:]
	}
	return fault
}

func (s *storage) place(offset int64) string {
	if offset > s.size {
		return "a compressed bundle"
	}
	return fmt.Sprintf("the bundle at byte %d", offset)
}
