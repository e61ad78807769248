package ftracetext

import (
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/tracefin/tracefin/loader/internal/tempfile"
)

// spool keeps blocks of records, compressed. A text mixes the lines of all CPUs,
// so a block read from the text itself would cost as much as one of every CPU.
type spool struct {
	// memory holds the first blocks, up to a limit, and file the rest.
	memory      []byte
	memoryLimit int
	file        *tempfile.File
	packed      []byte
	err         error
}

// extent locates a block. Offsets in the file follow those in memory.
type extent struct {
	offset int64
	size   int
}

func (s *spool) write(block []byte) extent {
	s.packed = s2.Encode(s.packed[:cap(s.packed)], block)
	at := extent{int64(len(s.memory)), len(s.packed)}
	if s.err != nil {
		return at
	}
	if s.file == nil {
		if len(s.packed) <= s.memoryLimit-len(s.memory) {
			s.memory = append(s.memory, s.packed...)
			return at
		}
		if s.file, s.err = tempfile.New(); s.err != nil {
			return at
		}
	}
	at.offset += s.file.Size()
	_, s.err = s.file.Write(s.packed)
	return at
}

var packedPool = sync.Pool{New: func() any { return new([]byte) }}

// read returns a block, in the given space if that is large enough.
func (s *spool) read(at extent, space []byte) ([]byte, error) {
	space = space[:cap(space)]
	if at.offset < int64(len(s.memory)) {
		return s2.Decode(space, s.memory[at.offset:][:at.size])
	}
	packed, _ := packedPool.Get().(*[]byte)
	defer packedPool.Put(packed)
	*packed = slices.Grow((*packed)[:0], at.size)[:at.size]
	if _, err := s.file.ReadAt(*packed, at.offset-int64(len(s.memory))); err != nil {
		return nil, fmt.Errorf("the temporary copy of the events: %w", err)
	}
	return s2.Decode(space, *packed)
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
