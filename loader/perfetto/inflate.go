package perfetto

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/tracefin/tracefin/internal/tempfile"
	"github.com/tracefin/tracefin/loader/internal/unpack"
)

const (
	// maxInflated bounds one compressed packet. Perfetto's hold a few megabytes.
	maxInflated = 256 << 20
	maxNesting  = 2
)

var errInflated = fmt.Errorf("a compressed packet holds over the limit of %d MiB", maxInflated>>20)

// storage is the file, and after it a temporary file for the packets that were
// decompressed or split. One offset addresses both.
type storage struct {
	file io.ReaderAt
	size int64

	mu    sync.Mutex
	spool tempfile.Spool
}

// keep stores data and returns its offset. It is safe for concurrent use, but not during a read.
func (s *storage) keep(data []byte) (offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	offset = s.spoolStart() + s.spool.Size()
	_, err = s.spool.Write(data)
	return offset, err
}

// spoolStart leaves room after the file, so that no read that joins its neighbours spans both.
func (s *storage) spoolStart() int64 { return s.size + 2*maxJoinedGap }

func (s *storage) read(into []byte, offset int64) error {
	from := s.file
	if offset >= s.spoolStart() {
		from, offset = &s.spool, offset-s.spoolStart()
	}
	if n, err := from.ReadAt(into, offset); n < len(into) {
		return err
	}
	return nil
}

// inflate returns what a compressed packet holds, or as much as comes before its damage.
func (s *scanner) inflate(p *packet) (packets []byte, damage error) {
	var inner io.ReadCloser
	if p.kind == zlibField {
		if inner, damage = zlib.NewReader(bytes.NewReader(p.data)); damage != nil {
			return nil, damage
		}
	} else {
		decoder, err := zstd.NewReader(bytes.NewReader(p.data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxInflated/2))
		if err != nil {
			return nil, err
		}
		inner = decoder.IOReadCloser()
	}
	defer func() { _ = inner.Close() }() // Reading has reported any fault.
	out := bytes.NewBuffer(make([]byte, 0, min(8*len(p.data), chunkSize)))
	_, damage = out.ReadFrom(io.LimitReader(inner, maxInflated+1))
	switch {
	case unpack.IsBomb(s.chunkEnd, s.inflated.Add(int64(out.Len()))):
		s.refusal = unpack.ErrBomb
	case out.Len() > maxInflated:
		s.refusal = errInflated
	}
	return out.Bytes(), damage
}
