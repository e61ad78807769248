package loader_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/internal/sweep"
	"github.com/tracefin/tracefin/loader/tracedat"
)

func packedWith[W io.WriteCloser](t *testing.T, newWriter func(io.Writer) W, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := newWriter(&packed)
	_, err := w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func writtenInput(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func eventsIn(t *testing.T, path string) int {
	t.Helper()
	rows, _ := openedRows(t, path)
	return len(rows)
}

func useAsStandardInput(t *testing.T, file *os.File) {
	old := os.Stdin
	os.Stdin = file
	t.Cleanup(func() { os.Stdin, _ = old, file.Close() })
}

func TestPackedAndPipedInputs(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, plain := range [][]byte{readRecording(t, "clock-mono"), readPacked(t, textPath("dump"))} {
		want, gzipped := eventsIn(t, writtenInput(t, plain)), packedWith(t, gzip.NewWriter, plain)
		require.Positive(t, want)
		for name, data := range map[string][]byte{
			"plain": plain, "gzip": gzipped, "zstd": zstd.EncodeTo(nil, plain), "both": zstd.EncodeTo(nil, gzipped),
			"atrace -z": append([]byte("capturing trace... done\nTRACE:\n"), packedWith(t, zlib.NewWriter, plain)...),
		} {
			path := writtenInput(t, data)
			assert.Equal(t, want, eventsIn(t, path), name)

			file, err := os.Open(path)
			require.NoError(t, err)
			useAsStandardInput(t, file)
			assert.Equal(t, want, eventsIn(t, loader.StandardInput), name)

			out, in, err := os.Pipe()
			require.NoError(t, err)
			useAsStandardInput(t, out)
			go func() {
				_, _ = in.Write(data)
				_ = in.Close()
			}()
			assert.Equal(t, want, eventsIn(t, loader.StandardInput), name)
		}
	}
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left, "while the traces are still open")
}

func TestACutPackedFileKeepsItsStart(t *testing.T) {
	packed := packedWith(t, gzip.NewWriter, readPacked(t, textPath("mixed")))
	reading := sweep.File(packed[:len(packed)/2]).Read(t)
	require.Len(t, reading.Marked, 1)
	assert.Regexp(t, `stream top, CPU \d: the text ends at line \d+ \(byte \d+\): its gzip data is cut short`, reading.Marked[0])
	assert.InEpsilon(t, eventsIn(t, textPath("mixed"))/2, len(reading.Events), 0.3)

	packed = packedWith(t, gzip.NewWriter, readRecording(t, "sched-v6"))
	reading = sweep.File(packed[:len(packed)-2000]).Read(t)
	require.NotEmpty(t, reading.Events)
	assert.ErrorContains(t, reading.Damage[0], "trace: its gzip data is cut short, after unpacking to ")
}

func TestEndlessPackingIsRefused(t *testing.T) {
	data := []byte("# tracer: nop\n")
	for range 4 {
		data = packedWith(t, gzip.NewWriter, data)
	}
	_, err := loader.OpenBytes(t.Context(), "deep", data)
	assert.EqualError(t, err, "deep: it is packed over the limit of 3 times")
}

func TestAMissingTemporaryFolderIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	_, err := loader.OpenBytes(t.Context(), "large", zstd.EncodeTo(nil, append([]byte(tracedat.Magic), make([]byte, 9<<20)...)))
	require.ErrorContains(t, err, "cannot write a temporary file in "+missing)
	assert.NotErrorIs(t, err, os.ErrNotExist, "the trace itself is there")
}
