// Package unpack turns packed files and pipes into files that can be read at
// any place. Start with [Detect] or [Drain].
package unpack

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/tracefin/tracefin/loader/internal/tempfile"
)

// Packing is one way in which a file is compressed.
type Packing struct {
	name string
	// start is the length of what comes before the compressed data.
	start int64
	open  func(io.Reader) (io.ReadCloser, error)
}

// atracePreamble is what "atrace -z" prints before its zlib stream.
var atracePreamble = regexp.MustCompile(`^(?:capturing trace\.\.\.\s*done\s*)?TRACE:\n`)

// Detect returns nil for a file that is not packed, given its first 64 bytes.
func Detect(head []byte) *Packing {
	skippableFrame := len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
	switch start := len(atracePreamble.Find(head)); {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return &Packing{name: "gzip", open: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }}
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), skippableFrame:
		return &Packing{name: "zstd", open: openZstd}
	case start > 0 && bytes.HasPrefix(head[start:], []byte("\x78\x9c")):
		return &Packing{name: "zlib", start: int64(start), open: zlib.NewReader}
	}
	return nil
}

func openZstd(r io.Reader) (io.ReadCloser, error) {
	// The zstd program has the same limit, unless it is told another.
	const maxWindow = 128 << 20
	decoder, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// Limit returns the most that a file of some size may unpack to. Real traces
// shrink some 5 to 30 times.
func Limit(packedSize int64) int64 {
	const floor, ratio = 1 << 30, 200
	return max(floor, min(packedSize, 1<<50)*ratio)
}

// Unpacked is the contents of a packed file. The caller closes it.
type Unpacked struct {
	*tempfile.File
	// Damage is why only the start could be unpacked, or nil.
	Damage error
}

// Unpack fails if the contents are larger than a limit.
func (p *Packing) Unpack(ctx context.Context, r io.ReaderAt, size, limit int64) (Unpacked, error) {
	contents, err := p.open(bufio.NewReaderSize(io.NewSectionReader(r, p.start, size-p.start), bufferSize))
	if err != nil {
		return Unpacked{}, p.fault(err)
	}
	defer func() { _ = contents.Close() }() // Reading has reported any fault.
	file, err := tempfile.New()
	if err != nil {
		return Unpacked{}, err
	}
	readErr, err := copyAll(ctx, file, io.LimitReader(contents, limit+1))
	switch {
	case err != nil:
	case file.Size() > limit:
		err = fmt.Errorf("it unpacks to more than %s, far more than a trace of its size would; if you trust it, unpack it first",
			humanize.IBytes(uint64(limit)))
	case readErr == nil:
		return Unpacked{File: file}, nil
	case file.Size() > 0:
		return Unpacked{file, fmt.Errorf("%w, after %s", p.fault(readErr), humanize.IBytes(uint64(file.Size())))}, nil
	default:
		err = p.fault(readErr)
	}
	_ = file.Close() // Nothing in it is wanted.
	return Unpacked{}, err
}

func (p *Packing) fault(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("its %s data is cut short", p.name)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errors.New("its zstd data needs a window of over 128 MiB (unpack it first)")
	}
	return fmt.Errorf("its %s data is damaged (%w)", p.name, err)
}
