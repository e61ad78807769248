package ctf

import (
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// lane is the [stream.Source] of one CPU. The starts of its channels' pieces cut it,
// and a block is the rows of all channels from one cut to a later one.
type lane struct {
	cpu            int
	channels       []*channel
	pieces, blocks int
	// stride is the pieces that start within a block.
	stride int
	// handovers is set if tasks are worked out from switches, and has an entry a block.
	handovers []atomic.Pointer[handover]
}

func newLane(cpu int, channels []*channel) *lane {
	// A block also reads the piece of each channel that reaches into it. With a stride
	// in proportion, a piece is read three times on average, however many channels there are.
	l, hasSwitches := &lane{cpu: cpu, channels: channels, stride: max(len(channels)/2, 1)}, false
	for _, c := range channels {
		l.pieces, hasSwitches = l.pieces+c.pieces, hasSwitches || c.events.switches[c.stream]
	}
	l.blocks = (l.pieces + l.stride - 1) / l.stride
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
	events := l.channels[0].events
	processes := processLog{tasks: events.processes, owner: events.owner}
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
		doubted := b.doubts != nil && slices.ContainsFunc(b.doubts, func(s model.Span) bool { return s.Contains(r.key) })
		if doubted {
			into.AddGap(model.GapDamage)
		}
		if into.Add(r.time, r.role.index, r.pid, r.start, r.end-r.start); r.next != model.NoPID {
			into.SwitchTo(r.next)
		}
		if doubted {
			into.AddGap(model.GapDamage)
		}
		if into.WantsNames() {
			r.role.tellNames(into, r, into.Data[r.start:r.end])
			if processes.tasks != nil {
				processes.add(r, into.Data[r.start:r.end])
			}
		}
	}
	return err
}

// read fills a batch with a block's rows, and the tasks that they state.
func (l *lane) read(block int, b *batch) (err error) {
	b.rows, b.cpu, b.doubts = b.rows[:0], l.cpu, nil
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

// events yields the events of the first blocks with their payloads, which hold
// until the next. Faults are left for when the events are shown.
func (l *lane) events(blocks int) iter.Seq2[*row, []byte] {
	return func(yield func(*row, []byte) bool) {
		var b batch
		for block := range blocks {
			b.data = b.data[:0]
			_ = l.read(block, &b)
			for i := range b.rows {
				if r := &b.rows[i]; r.role != nil && !yield(r, b.data[r.start:r.end]) {
					return
				}
			}
		}
	}
}
