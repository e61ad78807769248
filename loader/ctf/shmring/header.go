// Package shmring finds the packets in a ring buffer that LTTng-UST kept in a
// file, under a session's --shm-path. It only ever reads the file.
package shmring

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// Magic starts a ring buffer's file.
const Magic = "\x17\x7b\xf1\x77\xbf\x17\x7b\xf1\x77\xbf\x17\x7b\xf1\x77\xbf\x17"

// header is how the file describes itself, in versions 0.0 and 1.0.
type header struct {
	Magic                   [len(Magic)]byte
	FileSize                uint64
	OrderMark, Major, Minor uint16
	WordSize, Tracer        uint8

	// At holds offsets: in the file for the positions and the tables, and
	// otherwise within one entry. A sub-buffer has an entry in Commits and in
	// Owners. The latter gives an index in Backends, whose entry leads to a
	// description of the sub-buffer's pages, and that to its data.
	At struct {
		Written, Consumed       uint32
		Commits, Commit         uint32
		Owners, Owner           uint32
		Backends, Backend, Data uint32
		_, _                    uint32
	}
	Size struct {
		Written, Consumed, Commit, Owner, Backend, Data uint8
		_, _                                            uint8
	}
	Stride struct{ Commits, Owners, Backends uint32 }

	RingSize, SubBufferSize, SubBuffers uint64
	Mode                                uint32
}

const (
	orderMarkOffset = len(Magic) + 8
	userSpaceTracer = 0
	overwriteMode   = 0
	maxSubBuffers   = 1 << 20
)

// file is a ring buffer's file. Its first error sticks.
type file struct {
	header
	data  *io.SectionReader
	order binary.ByteOrder
	err   error
}

func open(data *io.SectionReader) (*file, error) {
	raw := make([]byte, binary.Size(header{}))
	if _, err := data.ReadAt(raw, 0); err != nil {
		return nil, fmt.Errorf("the ring buffer's header is cut short: %w", err)
	}
	f := &file{data: data, order: binary.LittleEndian}
	if raw[orderMarkOffset] == 0x12 {
		f.order = binary.BigEndian
	}
	if _, err := binary.Decode(raw, f.order, &f.header); err != nil {
		return nil, err
	}
	switch {
	case string(f.Magic[:]) != Magic || f.OrderMark != 0x1234:
		return nil, errors.New("the ring buffer's header is damaged")
	case f.Major > 1 || f.Minor != 0 || f.Tracer != userSpaceTracer:
		return nil, fmt.Errorf("the ring buffer's layout, version %d.%d of tracer %d, is not known", f.Major, f.Minor, f.Tracer)
	case f.WordSize != 4 && f.WordSize != 8:
		return nil, fmt.Errorf("the ring buffer has words of %d bytes", f.WordSize)
	case bits.OnesCount64(f.SubBufferSize) != 1 || bits.OnesCount64(f.SubBuffers) != 1 || f.SubBuffers > maxSubBuffers ||
		f.SubBufferSize > 1<<40 || f.RingSize != f.SubBuffers*f.SubBufferSize:
		return nil, fmt.Errorf("a ring buffer of %d bytes cannot be %d sub-buffers of %d", f.RingSize, f.SubBuffers, f.SubBufferSize)
	case f.SubBuffers > uint64(data.Size())/uint64(f.WordSize):
		return nil, fmt.Errorf("a file of %d bytes cannot list %d sub-buffers", data.Size(), f.SubBuffers)
	}
	return f, nil
}

func (f *file) number(offset uint64, size uint8) uint64 {
	var b [8]byte
	if f.err != nil {
		return 0
	}
	if size == 0 || size > 8 || offset > uint64(f.data.Size()) {
		f.err = fmt.Errorf("the ring buffer has no number of %d bytes at byte %d", size, offset)
		return 0
	}
	into := b[:size]
	if f.order == binary.BigEndian {
		into = b[8-size:]
	}
	if _, err := f.data.ReadAt(into, int64(offset)); err != nil {
		f.err = fmt.Errorf("the ring buffer is cut short at byte %d: %w", offset, err)
	}
	return f.order.Uint64(b[:])
}

// entry reads a field of one entry in a table.
func (f *file) entry(table, stride uint32, index uint64, field uint32, size uint8) uint64 {
	return f.number(uint64(table)+index*uint64(stride)+uint64(field), size)
}
