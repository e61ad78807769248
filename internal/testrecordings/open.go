// Package testrecordings opens the recordings in testdata for the tests of the
// layers that may not import the loader.
package testrecordings

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

// Path returns that of a file in testdata.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", name)
}

// Open returns the streams of a recording, such as "rt-hog.dat", until the test ends.
func Open(t testing.TB, name string) []*stream.Stream {
	t.Helper()
	return OpenPaths(t, Path(name))
}

// OpenPaths is [Open] for files anywhere.
func OpenPaths(t testing.TB, paths ...string) []*stream.Stream {
	t.Helper()
	trace, err := loader.Open(t.Context(), paths...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, trace.Close()) })
	return trace.Streams()
}

// Expected returns a reference text of a recording, such as "rt-hog.report".
func Expected(t testing.TB, name string) string {
	t.Helper()
	packed, err := os.ReadFile(Path(filepath.Join("expected", name+".zst")))
	require.NoError(t, err)
	decoder, err := zstd.NewReader(nil)
	require.NoError(t, err)
	defer decoder.Close()
	text, err := decoder.DecodeAll(packed, nil)
	require.NoError(t, err)
	return string(text)
}
