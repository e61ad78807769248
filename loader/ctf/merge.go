package ctf

import (
	"cmp"
	"container/heap"

	"github.com/tracefin/tracefin/model"
)

// cut is the start of a piece, as a point among all of a lane's rows. They are
// ordered by key, then channel, then piece.
type cut struct {
	time           model.Time
	channel, piece int
}

func (at cut) before(other cut) bool {
	return cmp.Or(cmp.Compare(at.time, other.time), at.channel-other.channel, at.piece-other.piece) < 0
}

// cutAt returns the cut that has so many before it. It reads a few large packets the first time.
func (l *lane) cutAt(rank int) cut {
	if rank >= l.pieces {
		return cut{time: model.MaxTime, channel: len(l.channels)}
	}
	startedBy := func(t model.Time) (pieces int) {
		for _, c := range l.channels {
			pieces += c.startedBy(t)
		}
		return pieces
	}
	low, high := model.MaxTime, model.MaxTime
	for _, c := range l.channels {
		low = min(low, c.runs[0].begin)
	}
	for low < high {
		if middle := low + model.Time(uint64(high-low)/2); startedBy(middle) > rank {
			high = middle
		} else {
			low = middle + 1
		}
	}
	// Several pieces may start at that time.
	at, skip := cut{time: low}, rank-startedBy(low-1)
	for ; ; at.channel++ {
		c := l.channels[at.channel]
		first, end := c.startedBy(low-1), c.startedBy(low)
		if at.piece = first + skip; at.piece < end {
			return at
		}
		skip -= end - first
	}
}

// firstKey returns the least key that a piece's rows have at or after the cut.
func (at cut) firstKey(channel, piece int) model.Time {
	if channel < at.channel || channel == at.channel && piece < at.piece {
		return at.time + 1
	}
	return at.time
}

func (l *lane) merge(block int, b *batch) (fault error) {
	const maxFaults = 3
	from, to, faults := l.cutAt(block*l.stride), l.cutAt((block+1)*l.stride), 0
	var sorted rowHeap
	for i, c := range l.channels {
		piece, first := max(c.startedBy(from.firstKey(i, 0)-1)-1, 0), len(b.rows)
		if i == from.channel {
			piece = from.piece
		}
		for ; piece < c.pieces && (cut{c.start(piece), i, piece}).before(to); piece++ {
			wanted := model.Span{First: from.firstKey(i, piece), Last: to.firstKey(i, piece) - 1}
			if wanted.Empty() {
				continue
			}
			if err := c.read(piece, wanted, b); err != nil && faults < maxFaults {
				fault, faults = both(fault, err), faults+1
			}
		}
		if first < len(b.rows) {
			sorted = append(sorted, rowRange{b.rows[first].key, first, len(b.rows)})
		}
	}
	b.rows, b.spare = sorted.drain(b.spare[:0], b.rows), b.rows
	return fault
}

// rowRange is the rows of one channel that are yet to be merged. key is the next one's.
type rowRange struct {
	key       model.Time
	next, end int
}

// rowHeap has the earliest row at its top, and of tied ones that of the first channel.
type rowHeap []rowRange

func (h rowHeap) Len() int      { return len(h) }
func (h rowHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h rowHeap) Less(i, j int) bool {
	return h[i].key < h[j].key || h[i].key == h[j].key && h[i].next < h[j].next
}
func (h *rowHeap) Push(any) { panic("ranges are only taken from the heap") }
func (h *rowHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func (h *rowHeap) drain(dst, rows []row) []row {
	for heap.Init(h); len(*h) > 0; {
		top := &(*h)[0]
		dst = append(dst, rows[top.next])
		if top.next++; top.next == top.end {
			heap.Pop(h)
		} else {
			top.key = rows[top.next].key
			heap.Fix(h, 0)
		}
	}
	return dst
}
