package ftracetext

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sync/errgroup"

	"github.com/tracefin/tracefin/internal/tempfile"
)

// spool keeps blocks of records, compressed. A text mixes the lines of all CPUs,
// so a block read from the text itself would cost as much as one of every CPU.
type spool struct {
	packers errgroup.Group

	mu sync.Mutex
	// room is what may still stay in memory. file takes the rest, and is nil until then.
	room int
	file *tempfile.File
	err  error
}

func newSpool(inMemory int) *spool {
	s := &spool{room: inMemory}
	s.packers.SetLimit(min(2*runtime.GOMAXPROCS(0), maxAhead))
	return s
}

// extent locates a block.
type extent struct {
	// packed is the block itself, or nil if it is in the file.
	packed []byte
	offset int64
	size   int
	// fault is the damage that follows the block's last event, or nil.
	fault error
	// startsPiece is set if the events before the block were recorded apart from it.
	startsPiece bool
}

var (
	plainBlocks = sync.Pool{New: func() any {
		// The last record takes a block a little over its size.
		space := make([]byte, 0, blockSize+blockSize/16)
		return &space
	}}
	packedBlocks = sync.Pool{New: func() any { return new([]byte) }}
)

// write stores a block in the background, and returns space for the next. Its extent holds after [spool.wait].
func (s *spool) write(block []byte) (at *extent, space []byte) {
	at = &extent{}
	plain, _ := plainBlocks.Get().(*[]byte)
	// A short block is copied, so that a quiet lane does not hold a long buffer.
	if len(block) < blockSize {
		*plain, space = append((*plain)[:0], block...), block[:0]
	} else {
		*plain, space = block, (*plain)[:0]
	}
	s.packers.Go(func() error {
		packed, _ := packedBlocks.Get().(*[]byte)
		defer packedBlocks.Put(packed)
		defer plainBlocks.Put(plain)
		*packed = s2.Encode((*packed)[:cap(*packed)], *plain)
		s.keep(at, *packed)
		return nil
	})
	return at, space
}

func (s *spool) keep(at *extent, packed []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(packed) <= s.room {
		at.packed, s.room = bytes.Clone(packed), s.room-len(packed)
		return
	}
	if s.file == nil && s.err == nil {
		s.file, s.err = tempfile.New()
	}
	if s.err == nil {
		at.offset, at.size = s.file.Size(), len(packed)
		_, s.err = s.file.Write(packed)
	}
}

// Close frees the temporary file.
func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// wait returns once every block is stored.
func (s *spool) wait() { _ = s.packers.Wait() } // A failure is kept in err.

// failure returns why a block could not be stored, or nil.
func (s *spool) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// read returns a block, in the given space if that is large enough.
func (s *spool) read(at *extent, space []byte) ([]byte, error) {
	if at.packed != nil {
		return s2.Decode(space[:cap(space)], at.packed)
	}
	packed, _ := packedBlocks.Get().(*[]byte)
	defer packedBlocks.Put(packed)
	*packed = slices.Grow((*packed)[:0], at.size)[:at.size]
	if _, err := s.file.ReadAt(*packed, at.offset); err != nil {
		return nil, fmt.Errorf("the temporary copy of the events: %w", err)
	}
	return s2.Decode(space[:cap(space)], *packed)
}
