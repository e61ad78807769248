package unpack

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// packing is one way in which a file is compressed.
type packing struct {
	name string
	// start is the length of what comes before the compressed data.
	start int
	open  func(io.Reader) (io.ReadCloser, error)
}

// headSize is how much of a file its packing is told by.
const headSize = 64

// atracePreamble is what "atrace -z" prints before its zlib stream.
var atracePreamble = regexp.MustCompile(`^(?:capturing trace\.\.\.\s*done\s*)?TRACE:\n`)

var bzip2Start = regexp.MustCompile(`^BZh[1-9]1AY&SY`)

// IsPacked reports whether a file that starts so is compressed.
func IsPacked(head []byte) bool { return packingOf(head[:min(len(head), headSize)]) != nil }

func packingOf(head []byte) *packing {
	skippableFrame := len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
	switch start := len(atracePreamble.Find(head)); {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return &packing{name: "gzip", open: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }}
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), skippableFrame:
		return &packing{name: "zstd", open: openZstd}
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return &packing{name: "xz", open: openXz}
	case bzip2Start.Match(head):
		return &packing{name: "bzip2", open: func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }}
	case start > 0 && bytes.HasPrefix(head[start:], []byte("\x78\x9c")):
		return &packing{name: "zlib", start: start, open: zlib.NewReader}
	}
	return nil
}

// maxWindow is the zstd program's limit too, unless it is told another.
const maxWindow = 128 << 20

func openZstd(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func openXz(r io.Reader) (io.ReadCloser, error) {
	decoder, err := xz.NewReader(r, maxWindow)
	return io.NopCloser(decoder), err
}

func (p *packing) fault(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, xz.ErrBuf):
		return fmt.Errorf("its %s data is cut short", p.name)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, xz.ErrMemlimit):
		return fmt.Errorf("its %s data needs a window over the limit of %d MiB (unpack it first)", p.name, maxWindow>>20)
	}
	return fmt.Errorf("its %s data is damaged (%w)", p.name, err)
}
