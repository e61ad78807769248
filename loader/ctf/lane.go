package ctf

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// lane is the [stream.Source] of one CPU. It has a block for each piece of its
// channels: the rows of all of them from the start of that piece to the next start.
type lane struct {
	cpu      int
	channels []*channel
	blocks   int
	// handovers is set if tasks are worked out from switches, and has an entry a block.
	handovers []atomic.Pointer[handover]
}

func newLane(cpu int, channels []*channel) *lane {
	l, hasSwitches := &lane{cpu: cpu, channels: channels}, false
	for _, c := range channels {
		l.blocks, hasSwitches = l.blocks+c.pieces, hasSwitches || c.events.switches[c.stream]
	}
	if hasSwitches && cpu != noCPU {
		l.handovers = make([]atomic.Pointer[handover], l.blocks)
	}
	return l
}

// Blocks implements [stream.Source].
func (l *lane) Blocks() int { return l.blocks }

var batchPool = sync.Pool{New: func() any { return new(batch) }}

// Decode implements [stream.Source].
func (l *lane) Decode(block int, into *stream.Block) error {
	b, _ := batchPool.Get().(*batch)
	defer batchPool.Put(b)
	b.data = into.Data
	err := l.read(block, b)
	into.Data, b.data = b.data, nil
	if l.handovers != nil {
		l.inferTasks(block, b.rows)
	}
	for i := range b.rows {
		r := &b.rows[i]
		if r.role == nil {
			if r.hole {
				into.AddHole()
			} else if !r.unshown {
				into.AddLoss(r.time, r.lost)
			}
			continue
		}
		if into.Add(r.time, r.role.index, r.pid, r.start, r.end-r.start); r.next != model.NoPID {
			into.SwitchTo(r.next)
		}
		if into.WantsNames() {
			r.role.tellNames(into, r, into.Data[r.start:r.end])
		}
	}
	return err
}

// read fills a batch with a block's rows, and the tasks that they state.
func (l *lane) read(block int, b *batch) (err error) {
	b.rows, b.cpu = b.rows[:0], l.cpu
	if len(l.channels) == 1 {
		err = l.channels[0].read(block, model.AllTime(), b)
	} else {
		err = l.merge(block, b)
	}
	for i := range b.rows {
		r := &b.rows[i]
		if r.pid, r.next = model.NoPID, model.NoPID; r.role != nil {
			r.pid, r.next = r.role.tasksOf(b.data[r.start:r.end])
		}
	}
	return err
}

// cut is the start of a piece, as a point among all of a lane's rows. They are
// ordered by key, then channel, then piece.
type cut struct {
	time           model.Time
	channel, piece int
}

// cutAt returns where a block starts. It reads a few large packets the first time.
func (l *lane) cutAt(block int) cut {
	if block == l.blocks {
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
		if middle := low + model.Time(uint64(high-low)/2); startedBy(middle) > block {
			high = middle
		} else {
			low = middle + 1
		}
	}
	// Several pieces may start at that time.
	at, skip := cut{time: low}, block-startedBy(low-1)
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
	from, to := l.cutAt(block), l.cutAt(block+1)
	for i, c := range l.channels {
		// Only one piece of a channel reaches from one cut to the next.
		piece := c.startedBy(from.firstKey(i, 0)-1) - 1
		if i == from.channel {
			piece = from.piece
		}
		wanted := model.Span{First: from.firstKey(i, piece), Last: to.firstKey(i, piece) - 1}
		if piece >= 0 && !wanted.Empty() {
			fault = both(fault, c.read(piece, wanted, b))
		}
	}
	slices.SortStableFunc(b.rows, func(x, y row) int { return cmp.Compare(x.key, y.key) })
	return fault
}
