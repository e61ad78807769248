package perfdata

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tracefin/tracefin/loader/internal/tempfile"
)

const (
	// maxWindow is what zstd's highest level uses.
	maxWindow = 1 << 27
	// maxRatio keeps a small damaged file from filling the disk.
	maxRatio = 2048
	// spoolMemory is how much is unpacked before a temporary file is made.
	spoolMemory = 8 << 20
)

// unpack copies what a part's compressed records hold to the spool. They are
// pieces of one zstd stream, so none can be read without all those before it.
func (f *File) unpack(ctx context.Context, p *part) (*part, error) {
	packed := &packedReader{ctx: ctx}
	packed.walker.begin(f.order, p.data, p.start, p.end)
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()

	name := "the unpacked records"
	if p.name != "" {
		name += " of " + p.name
	}
	start, chunk := f.unpacked.size, make([]byte, 256<<10)
	for err == nil {
		var n int
		n, err = decoder.Read(chunk)
		if err := f.unpacked.write(chunk[:n]); err != nil {
			return nil, fmt.Errorf("unpacking its compressed records: %w", err)
		}
		if f.unpacked.size-start > spoolMemory+maxRatio*packed.walker.offset {
			err = fmt.Errorf("they unpack to over %d times their size", maxRatio)
		}
	}
	// perf flushes the stream and never ends it.
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		f.damage.Note(fmt.Errorf("the compressed records from %s on: %w", p.describe(packed.walker.at), err))
	}
	size := f.unpacked.size - start
	return &part{data: io.NewSectionReader(&f.unpacked, start, size), end: size, name: name}, ctx.Err()
}

// packedReader joins the contents of the compressed records. It passes over
// damage in silence, since the scan has told of that.
type packedReader struct {
	ctx    context.Context
	walker walker
	rest   []byte
}

func (p *packedReader) Read(into []byte) (int, error) {
	for w := &p.walker; len(p.rest) == 0; {
		r, ok := w.next()
		switch {
		case p.ctx.Err() != nil, !ok && !errors.Is(w.err, errNoRecord):
			return 0, io.EOF
		case !ok:
			w.resume(func() bool { return p.ctx.Err() != nil })
		case r.kind == recordCompressed:
			p.rest = r.body()
		case r.kind == recordCompressed2:
			c := cursor{order: w.order, rest: r.body()}
			p.rest = c.take(c.uint64(), 1)
		}
	}
	n := copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// spool holds a little in memory, and more in a temporary file.
type spool struct {
	memory []byte
	file   *tempfile.File
	size   int64
}

func (s *spool) write(data []byte) (err error) {
	s.size += int64(len(data))
	if s.file == nil {
		if s.memory = append(s.memory, data...); s.size <= spoolMemory {
			return nil
		}
		if s.file, err = tempfile.New(); err != nil {
			return err
		}
		data, s.memory = s.memory, nil
	}
	_, err = s.file.Write(data)
	return err
}

func (s *spool) ReadAt(into []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(into, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(into, offset)
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
