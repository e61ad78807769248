package stream

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

func (b *Block) shows(row int) bool { return len(b.hidden) == 0 || !b.hidden[row] }

// shownAmong counts the rows from one up to another that are not hidden.
func (b *Block) shownAmong(from, to int) int {
	shown := to - from
	if len(b.hidden) > 0 {
		for _, hidden := range b.hidden[from:to] {
			if hidden {
				shown--
			}
		}
	}
	return shown
}

// dropHidden removes the rows that the selection leaves out. Who was running
// between the rest can no longer be told from the block.
func (b *Block) dropHidden() {
	if !slices.Contains(b.hidden, true) {
		b.hidden = b.hidden[:0]
		return
	}
	n := 0
	for i, hidden := range b.hidden {
		if !hidden {
			b.times[n], b.keys[n], b.types[n] = b.times[i], b.keys[i], b.types[i]
			b.pids[n], b.payloads[n] = b.pids[i], b.payloads[i]
			b.origins = append(b.origins, int32(i))
			n++
		}
	}
	b.times, b.keys, b.types, b.pids, b.payloads = b.times[:n], b.keys[:n], b.types[:n], b.pids[:n], b.payloads[:n]
	b.successors, b.unsettled, b.settled, b.hidden = b.successors[:0], b.unsettled[:0], b.settled[:0], b.hidden[:0]
}

func (b *Block) origin(row int) int {
	if len(b.origins) == 0 {
		return row
	}
	return int(b.origins[row])
}

// cloneRows copies what [Block.event] needs of those rows in a range that exist.
func (b *Block) cloneRows(from, to int) *Block {
	from, to = min(from, b.Len()), min(to, b.Len())
	clone := &Block{
		times: slices.Clone(b.times[from:to]), types: slices.Clone(b.types[from:to]),
		pids: slices.Clone(b.pids[from:to]), payloads: slices.Clone(b.payloads[from:to]),
	}
	size := 0
	for row := from; row < to; row++ {
		if b.types[row] != LossType {
			size += int(b.payloads[row].Size)
		}
	}
	clone.Data = make([]byte, 0, size)
	for row := from; row < to; row++ {
		if b.types[row] != LossType {
			clone.payloads[row-from].Offset = uint32(len(clone.Data))
			clone.Data = append(clone.Data, b.Payload(row)...)
		}
	}
	return clone
}

// cloneActivity copies what [canvas.drawRows] needs.
func (b *Block) cloneActivity() *Block {
	return &Block{
		keys: slices.Clone(b.keys), types: slices.Clone(b.types), pids: slices.Clone(b.holders()),
		successors: slices.Clone(b.successors), hidden: slices.Clone(b.hidden),
	}
}

func (b *Block) footprint() int64 {
	return int64(cap(b.Data) + 8*(cap(b.times)+cap(b.keys)+cap(b.payloads)) +
		4*(cap(b.origins)+cap(b.pids)+cap(b.successors)) + 2*cap(b.types) + cap(b.hidden))
}

func (b *Block) lossCount(row int) uint64 {
	return uint64(b.payloads[row].Offset)<<32 | uint64(b.payloads[row].Size)
}

func (b *Block) event(row int, lane Lane) model.Event {
	if b.types[row] == LossType {
		return model.Loss(b.times[row], lane.CPU, b.lossCount(row))
	}
	return model.Event{
		Time: b.times[row], CPU: lane.CPU, PID: b.pids[row],
		Type: lane.Stream.Types[b.types[row]], Payload: b.Payload(row),
	}
}
