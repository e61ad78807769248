package ftracetext

import (
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/tracefin/tracefin/internal/tempfile"
)

// spool keeps blocks of records, compressed. A text mixes the lines of all CPUs,
// so a block read from the text itself would cost as much as one of every CPU.
type spool struct {
	tempfile.Spool
	packed []byte
	err    error
}

// extent locates a block.
type extent struct {
	offset int64
	size   int
	// fault is the damage that follows the block's last event, or nil.
	fault error
}

func (s *spool) write(block []byte) extent {
	s.packed = s2.Encode(s.packed[:cap(s.packed)], block)
	at := extent{offset: s.Size(), size: len(s.packed)}
	if s.err == nil {
		_, s.err = s.Write(s.packed)
	}
	return at
}

var packedPool = sync.Pool{New: func() any { return new([]byte) }}

// read returns a block, in the given space if that is large enough.
func (s *spool) read(at extent, space []byte) ([]byte, error) {
	packed, _ := packedPool.Get().(*[]byte)
	defer packedPool.Put(packed)
	*packed = slices.Grow((*packed)[:0], at.size)[:at.size]
	if _, err := s.ReadAt(*packed, at.offset); err != nil {
		return nil, fmt.Errorf("the temporary copy of the events: %w", err)
	}
	return s2.Decode(space[:cap(space)], *packed)
}
