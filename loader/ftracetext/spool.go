package ftracetext

import (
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
	tempfile.Spool
	packers errgroup.Group

	mu  sync.Mutex
	err error
}

func newSpool(inMemory int) *spool {
	s := &spool{Spool: tempfile.Spool{InMemory: inMemory}}
	s.packers.SetLimit(min(2*runtime.GOMAXPROCS(0), maxAhead))
	return s
}

// extent locates a block.
type extent struct {
	offset int64
	size   int
	// fault is the damage that follows the block's last event, or nil.
	fault error
	// startsPiece is set if the events before the block were recorded apart from it.
	startsPiece bool
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// write stores a copy of a block in the background. Its extent holds after [spool.wait].
func (s *spool) write(block []byte) *extent {
	at := &extent{}
	plain, _ := buffers.Get().(*[]byte)
	*plain = append((*plain)[:0], block...)
	s.packers.Go(func() error {
		packed, _ := buffers.Get().(*[]byte)
		defer buffers.Put(packed)
		defer buffers.Put(plain)
		*packed = s2.Encode((*packed)[:cap(*packed)], *plain)
		s.mu.Lock()
		defer s.mu.Unlock()
		if at.offset, at.size = s.Size(), len(*packed); s.err == nil {
			_, s.err = s.Write(*packed)
		}
		return nil
	})
	return at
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
	packed, _ := buffers.Get().(*[]byte)
	defer buffers.Put(packed)
	*packed = slices.Grow((*packed)[:0], at.size)[:at.size]
	if _, err := s.ReadAt(*packed, at.offset); err != nil {
		return nil, fmt.Errorf("the temporary copy of the events: %w", err)
	}
	return s2.Decode(space[:cap(space)], *packed)
}
