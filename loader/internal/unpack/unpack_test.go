package unpack_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/internal/unpack"
)

func unpackedSize(data []byte) (int64, error) {
	contents, err := unpack.Open(bytes.NewReader(data))
	if err != nil {
		return 0, err
	}
	defer contents.Close()
	return io.Copy(io.Discard, struct{ io.Reader }{contents})
}

func TestTheLimitGrowsWithWhatHasBeenRead(t *testing.T) {
	noise := make([]byte, 100<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	zeros := zstd.EncodeTo(nil, make([]byte, 1<<20))

	size, err := unpackedSize(append(zstd.EncodeTo(nil, noise), bytes.Repeat(zeros, 80)...))
	require.NoError(t, err)
	assert.EqualValues(t, 80<<20+len(noise), size)

	size, err = unpackedSize(zstd.EncodeTo(nil, bytes.Repeat(zeros, 10_000)))
	require.ErrorIs(t, err, unpack.ErrBomb)
	assert.Less(t, size, int64(80<<20))
}

func TestPackedDataThatYieldsNothingEnds(t *testing.T) {
	skippable := append([]byte("\x50\x2a\x4d\x18\x00\x00\x10\x00"), make([]byte, 1<<20)...)
	_, err := unpackedSize(bytes.Repeat(skippable, 17))
	assert.EqualError(t, err, "its packed data yields nothing for over the limit of 16 MiB")
}

func FuzzUnpack(f *testing.F) {
	recorded, err := os.ReadFile("../../../testdata/text/graph-plain.txt.zst")
	require.NoError(f, err)
	f.Add(recorded)
	f.Add(zstd.EncodeTo(nil, recorded))
	f.Add([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b\x04\x00\x43\xbe\xb7\xe8\x01\x00\x00\x00"))
	f.Add([]byte("TRACE:\n\x78\x9c\x4b\x04\x00\x00\x62\x00\x62"))
	f.Fuzz(func(t *testing.T, data []byte) {
		size, _ := unpackedSize(data)
		assert.LessOrEqual(t, size, 65<<20+200*int64(len(data)))
	})
}
