package container

import (
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCodecsDecompressExactlyTheStatedSize(t *testing.T) {
	plain := bytes.Repeat([]byte("a symbol table\n"), trustedSize/14)
	streamed := func(writer func(io.Writer) io.WriteCloser) []byte {
		var compressed bytes.Buffer
		w := writer(&compressed)
		_, err := w.Write(plain)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return compressed.Bytes()
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	require.NoError(t, err)
	for _, c := range []struct {
		name, compression string
		compressed        []byte
	}{
		{"zstd that tells its size", "zstd", encoder.EncodeAll(plain, nil)},
		{"zstd that does not", "zstd", streamed(func(w io.Writer) io.WriteCloser { encoder.Reset(w); return encoder })},
		{"zlib", "zlib", streamed(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })},
	} {
		t.Run(c.name, func(t *testing.T) {
			codec, err := NewCodec(c.compression)
			require.NoError(t, err)
			got, err := codec.Decompress([]byte("kept"), c.compressed, len(plain))
			require.NoError(t, err)
			assert.True(t, bytes.Equal(append([]byte("kept"), plain...), got)) //nolint:testifylint // Equal would print megabytes.
			for _, wrong := range []int{0, len(plain) - 1, maxChunk} {
				got, err = codec.Decompress([]byte("kept"), c.compressed, wrong)
				require.Error(t, err)
				assert.Equal(t, "kept", string(got))
				assert.Less(t, cap(got), 2*roomGrowth*trustedSize)
			}
		})
	}
}
