package tracedat

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// codec decompresses. It is safe for concurrent use.
type codec interface {
	// unpack appends exactly size bytes to dst, or returns dst and an error.
	unpack(dst, packed []byte, size int) ([]byte, error)
}

// newCodec returns nil for a file that is not compressed.
func newCodec(name string) (codec, error) {
	switch name {
	case "none", "":
		return nil, nil
	case "zlib":
		return &zlibCodec{}, nil
	case "zstd":
		// With no reader the decoder starts no goroutines, and needs no closing.
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderLowmem(false))
		return zstdCodec{decoder}, err
	default:
		return nil, fmt.Errorf("compression %q is not supported, only zstd and zlib", name)
	}
}

type zstdCodec struct {
	decoder *zstd.Decoder
}

func (c zstdCodec) unpack(dst, packed []byte, size int) ([]byte, error) {
	// The decoder copies in wider steps if it has room to overshoot.
	const slack = 64
	dst = slices.Grow(dst, size+slack)
	end := len(dst)
	out, err := c.decoder.DecodeAll(packed, dst[end:end:end+size+slack])
	if err != nil {
		return dst, fmt.Errorf("zstd: %w", err)
	}
	if len(out) != size {
		return dst, fmt.Errorf("it unpacks to %d bytes, not the stated %d", len(out), size)
	}
	if size > 0 && &out[0] != &dst[:end+1][end] {
		return append(dst, out...), nil
	}
	return dst[:end+size], nil
}

type zlibCodec struct {
	readers sync.Pool
}

type zlibReader interface {
	io.Reader
	zlib.Resetter
}

func (c *zlibCodec) unpack(dst, packed []byte, size int) ([]byte, error) {
	reader, err := c.reader(packed)
	if err != nil {
		return dst, err
	}
	defer c.readers.Put(reader)
	dst = slices.Grow(dst, size+1)
	// Asking for one byte too many reads to the end, where the checksum is.
	room := dst[len(dst) : len(dst)+size+1]
	n := 0
	for err == nil && n <= size {
		var more int
		more, err = reader.Read(room[n:])
		n += more
	}
	if err != nil && err != io.EOF {
		return dst, err
	}
	if n != size {
		return dst, fmt.Errorf("it does not unpack to the stated %d bytes", size)
	}
	return dst[:len(dst)+size], nil
}

func (c *zlibCodec) reader(packed []byte) (zlibReader, error) {
	if reader, ok := c.readers.Get().(zlibReader); ok {
		return reader, reader.Reset(bytes.NewReader(packed), nil)
	}
	fresh, err := zlib.NewReader(bytes.NewReader(packed))
	reader, _ := fresh.(zlibReader)
	return reader, err
}
