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

// unpacker is shared by the parts of a folder, so that many parts cost no more than one of their size.
type unpacker struct {
	packed  packedReader
	decoder *zstd.Decoder
}

func (u *unpacker) begin(ctx context.Context, order byteOrder, p *part) (err error) {
	u.packed.ctx, u.packed.rest = ctx, nil
	u.packed.walker.begin(order, p.data, p.start, p.end)
	if u.decoder != nil {
		return u.decoder.Reset(&u.packed)
	}
	u.decoder, err = zstd.NewReader(&u.packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false))
	return err
}

func (u *unpacker) close() {
	if u.decoder != nil {
		u.decoder.Close()
	}
}

// unpack copies what a part's compressed records hold to the spool. They are
// pieces of one zstd stream, so none can be read without all those before it.
func (s *scanner) unpack(ctx context.Context, p *part) (*part, error) {
	err := s.unpacker.begin(ctx, s.order, p)
	if err != nil {
		return nil, err
	}
	packed, decoder := &s.unpacker.packed, s.unpacker.decoder
	name := "the unpacked records"
	if p.name != "" {
		name += " of " + p.name
	}
	start, chunk := s.unpacked.Size(), make([]byte, 256<<10)
	for err == nil {
		var n int
		n, err = decoder.Read(chunk)
		if _, err := s.unpacked.Write(chunk[:n]); err != nil {
			return nil, fmt.Errorf("unpacking its compressed records: %w", err)
		}
		if s.unpacked.Size() > anyRatioBytes+maxRatio*packed.given {
			err = fmt.Errorf("they unpack to over the limit of %d times their size", maxRatio)
		}
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = fmt.Errorf("they are damaged, or their zstd window is over the limit of %d MiB", maxWindow>>20)
	}
	// perf flushes the stream and never ends it.
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.damage.Note(fmt.Errorf("the compressed records from %s on: %w", p.describe(packed.walker.at), err))
	}
	size := s.unpacked.Size() - start
	return &part{data: io.NewSectionReader(&s.unpacked, start, size), end: size, name: name}, ctx.Err()
}

// packedReader joins the contents of the compressed records. It passes over
// damage in silence, since the scan has told of that.
type packedReader struct {
	ctx    context.Context
	walker walker
	rest   []byte
	// given counts the bytes of all parts.
	given int64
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
	p.rest, p.given = p.rest[n:], p.given+int64(n)
	return n, nil
}
