package unpack_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/internal/unpack"
)

func TestUnpackingStopsAtTheLimit(t *testing.T) {
	const size = 1 << 20
	packed := zstd.EncodeTo(nil, make([]byte, size))
	unpacked, err := unpack.Detect(packed).Unpack(t.Context(), bytes.NewReader(packed), int64(len(packed)), size)
	require.NoError(t, err)
	assert.EqualValues(t, size, unpacked.Size())
	require.NoError(t, unpacked.Close())

	_, err = unpack.Detect(packed).Unpack(t.Context(), bytes.NewReader(packed), int64(len(packed)), size/2)
	assert.ErrorContains(t, err, "it unpacks to more than 512 KiB")
}

func TestTheLimitGrowsWithTheFile(t *testing.T) {
	assert.EqualValues(t, 1<<30, unpack.Limit(100))
	assert.EqualValues(t, int64(200<<30), unpack.Limit(1<<30))
}

func FuzzUnpack(f *testing.F) {
	recorded, err := os.ReadFile("../../../testdata/text/graph-plain.txt.zst")
	require.NoError(f, err)
	f.Add(recorded)
	f.Add([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b\x04\x00\x43\xbe\xb7\xe8\x01\x00\x00\x00"))
	f.Add([]byte("TRACE:\n\x78\x9c\x4b\x04\x00\x00\x62\x00\x62"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 20
		if packing := unpack.Detect(data[:min(len(data), 64)]); packing != nil {
			if unpacked, err := packing.Unpack(t.Context(), bytes.NewReader(data), int64(len(data)), limit); err == nil {
				assert.LessOrEqual(t, unpacked.Size(), int64(limit))
				assert.NoError(t, unpacked.Close())
			}
		}
	})
}
