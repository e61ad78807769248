package shmring

import (
	"fmt"
	"io"
)

// Ring is what a ring buffer still holds.
type Ring struct {
	// SubBuffers are those with something committed, oldest first.
	SubBuffers []SubBuffer
	// Earlier is the number of bytes written before them. They were overwritten
	// if Overwrites is set, and otherwise taken by the consumer.
	Earlier    uint64
	Overwrites bool
	// Uncommitted is the number of bytes that were reserved, and whose writing
	// is not known to have finished.
	Uncommitted uint64
	// Overflow is how many more sub-buffers the positions span than the ring has.
	Overflow uint64
}

// SubBuffer locates one packet in the file.
type SubBuffer struct {
	Offset, Size int64
	// Partial is set if it was still being written. Size is then what was
	// committed, and the header's sizes, end time and count of losses are stale.
	Partial bool
}

// Read goes from the consumer's position to the writer's. Beside an error, it
// returns the sub-buffers that it could locate.
func Read(data *io.SectionReader) (Ring, error) {
	f, err := open(data)
	if err != nil {
		return Ring{}, err
	}
	// Positions count bytes from the start of tracing, and wrap with the word.
	mask, size := uint64(1)<<(8*uint64(f.WordSize))-1, f.SubBufferSize
	position := f.number(uint64(f.At.Consumed), f.Size.Consumed) &^ (size - 1)
	left := (f.number(uint64(f.At.Written), f.Size.Written) - position) & mask
	if f.err != nil {
		return Ring{}, f.err
	}
	ring := Ring{Overwrites: f.Mode == overwriteMode}
	if left > f.RingSize {
		ring.Overflow = (left - f.RingSize + size - 1) / size
		position, left = (position+ring.Overflow*size)&mask, left-ring.Overflow*size
	}
	starts, held := map[int64]bool{}, int64(0)
	for ring.Earlier = position; left > 0; position = (position + size) & mask {
		reserved := min(left, size)
		left -= reserved
		committed := min(f.committed(position, mask), reserved)
		if committed > 0 {
			found := SubBuffer{Offset: f.locate(position), Size: int64(committed), Partial: committed < size}
			// Sub-buffers that share their bytes would repeat events without end.
			if f.err == nil && (starts[found.Offset] || held > data.Size()) {
				f.err = fmt.Errorf("the sub-buffer at byte %d overlaps another", found.Offset)
			}
			if f.err == nil {
				starts[found.Offset], held = true, held+min(found.Size, data.Size()-found.Offset)
				ring.SubBuffers = append(ring.SubBuffers, found)
			}
		}
		if f.err != nil && err == nil {
			err = f.err
		}
		ring.Uncommitted, f.err = ring.Uncommitted+reserved-committed, nil
	}
	return ring, err
}

func (f *file) slot(position uint64) uint64 { return position / f.SubBufferSize % f.SubBuffers }

// committed returns how much of the sub-buffer at a position was written with
// no gap. Its count goes on rising over the laps of the ring.
func (f *file) committed(position, mask uint64) uint64 {
	count := f.entry(f.At.Commits, f.Stride.Commits, f.slot(position), f.At.Commit, f.Size.Commit)
	thisLap := (count - position/f.RingSize*f.SubBufferSize) & (mask / f.SubBuffers)
	if thisLap > f.SubBufferSize {
		return 0
	}
	return thisLap
}

// locate returns the offset of the data of the sub-buffer at a position.
func (f *file) locate(position uint64) int64 {
	index := f.entry(f.At.Owners, f.Stride.Owners, f.slot(position), f.At.Owner, f.Size.Owner)
	if f.Mode == overwriteMode || f.Major > 0 {
		// The upper half of the word is for swapping sub-buffers with the reader,
		// which since LTTng 2.15 has one of its own in either mode.
		index &= 1<<(4*f.WordSize) - 1
	}
	pages := f.entry(f.At.Backends, f.Stride.Backends, index, f.At.Backend, f.Size.Backend)
	offset := f.number(pages+uint64(f.At.Data), f.Size.Data)
	if f.err == nil && offset >= uint64(f.data.Size()) {
		f.err = fmt.Errorf("a sub-buffer lies at byte %d, past the end: the file is cut short or damaged", offset)
	}
	return int64(offset)
}
