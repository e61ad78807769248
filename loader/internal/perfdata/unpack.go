package perfdata

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxWindow is what zstd's highest level uses.
	maxWindow = 1 << 27
	// maxRatio keeps a small damaged file from filling the disk.
	maxRatio = 2048
	// anyRatioBytes is how much is unpacked whatever the ratio.
	anyRatioBytes = 8 << 20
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
	start, chunk := f.unpacked.Size(), make([]byte, 256<<10)
	for err == nil {
		var n int
		n, err = decoder.Read(chunk)
		if _, err := f.unpacked.Write(chunk[:n]); err != nil {
			return nil, fmt.Errorf("unpacking its compressed records: %w", err)
		}
		if f.unpacked.Size()-start > anyRatioBytes+maxRatio*packed.walker.offset {
			err = fmt.Errorf("they unpack to over %d times their size", maxRatio)
		}
	}
	// perf flushes the stream and never ends it.
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		f.damage.Note(fmt.Errorf("the compressed records from %s on: %w", p.describe(packed.walker.at), err))
	}
	size := f.unpacked.Size() - start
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
