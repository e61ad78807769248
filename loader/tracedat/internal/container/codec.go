package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Codec decompresses. It is safe for concurrent use.
type Codec interface {
	// Decompress appends exactly size bytes to dst, or returns dst and an error.
	Decompress(dst, compressed []byte, size int) ([]byte, error)
	// starts reports whether compressed data can start with these signatureSize bytes.
	starts(signature []byte) bool
}

const signatureSize = 4

// partlyDecompressed is an error with what had been decompressed before it.
type partlyDecompressed struct {
	error
	start []byte
}

// A stated size may be damaged, so beyond trustedSize a codec makes room only as
// the data proves to need it.
const (
	trustedSize = 4 << 20
	roomGrowth  = 4
)

// NewCodec returns nil for a file that is not compressed.
func NewCodec(name string) (Codec, error) {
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
		return nil, fmt.Errorf("compression %.20q is not supported, only zstd and zlib", name)
	}
}

type zstdCodec struct {
	decoder *zstd.Decoder
}

func (zstdCodec) starts(signature []byte) bool { return string(signature) == "\x28\xb5\x2f\xfd" }

func (c zstdCodec) Decompress(dst, compressed []byte, size int) ([]byte, error) {
	// The decoder copies in wider steps if it has room to overshoot a whole zstd
	// block, and trace-cmd's frames do not tell it that theirs are smaller.
	const slack = 128<<10 + 64
	var (
		out []byte
		err error
	)
	end := len(dst)
	for room := min(size, trustedSize); ; room = min(size, roomGrowth*room) {
		dst = slices.Grow(dst, room+slack)
		out, err = c.decoder.DecodeAll(compressed, dst[end:end:end+room+slack])
		// A frame that does not tell its size runs out of room with any error.
		cramped := errors.Is(err, zstd.ErrDecoderSizeExceeded) || err != nil && len(out) > room/2
		if room == size || !cramped {
			break
		}
	}
	if err != nil {
		return dst, &partlyDecompressed{fmt.Errorf("zstd: %w", err), out}
	}
	if len(out) != size {
		return dst, &partlyDecompressed{fmt.Errorf("it decompresses to %d bytes, not the stated %d", len(out), size), out}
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

// starts checks the method, the window and the check bits of RFC 1950.
func (*zlibCodec) starts(signature []byte) bool {
	return signature[0]&0x8f == 8 && (int(signature[0])<<8|int(signature[1]))%31 == 0
}

func (c *zlibCodec) Decompress(dst, compressed []byte, size int) ([]byte, error) {
	reader, err := c.reader(compressed)
	if err != nil {
		return dst, err
	}
	defer c.readers.Put(reader)
	// Asking for one byte too many reads to the end, where the checksum is.
	out, limit := dst, len(dst)+size+1
	for err == nil && len(out) < limit {
		out = slices.Grow(out, min(limit-len(out), trustedSize))
		var n int
		n, err = reader.Read(out[len(out):min(cap(out), limit)])
		out = out[:len(out)+n]
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return dst, &partlyDecompressed{err, out[len(dst):]}
	}
	if len(out)-len(dst) != size {
		return dst, &partlyDecompressed{fmt.Errorf("it does not decompress to the stated %d bytes", size), out[len(dst):]}
	}
	return out, nil
}

func (c *zlibCodec) reader(compressed []byte) (zlibReader, error) {
	if reader, ok := c.readers.Get().(zlibReader); ok {
		return reader, reader.Reset(bytes.NewReader(compressed), nil)
	}
	fresh, err := zlib.NewReader(bytes.NewReader(compressed))
	reader, _ := fresh.(zlibReader)
	return reader, err
}
