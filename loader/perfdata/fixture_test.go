package perfdata

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream"
)

const testdata = "../../testdata/perf"

// TestMain keeps the tests from the symbols that perf has saved for this user.
func TestMain(m *testing.M) {
	if err := os.Setenv("PERF_BUILDID_DIR", os.DevNull); err != nil {
		panic(err)
	}
	m.Run()
}

func readPacked(t testing.TB, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile(filepath.Join(testdata, name+".zst"))
	require.NoError(t, err)
	data, err := zstd.DecodeTo(nil, packed)
	require.NoError(t, err)
	return data
}

// recordings returns the name of each perf.data in testdata, without its extensions.
func recordings(t testing.TB) (names []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testdata, "*.data*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		names = append(names, name)
	}
	return names
}

// savedSymbols returns the symbols of the kernel that was recorded, and its build id.
func savedSymbols(t testing.TB) (text []byte, buildID string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testdata, "kallsyms-*"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	name := strings.TrimSuffix(filepath.Base(paths[0]), ".zst")
	return readPacked(t, name), strings.TrimPrefix(name, "kallsyms-")
}

func writeFile(t testing.TB, contents []byte, path ...string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Join(path[:len(path)-1]...), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(path...), contents, 0o600))
}

// loaded is all that is made of a file.
type loaded struct {
	*File
	stream *stream.Stream
	view   *stream.View
	rows   []stream.Row
}

func (l loaded) allDamage() []error { return append(l.Damage(), l.view.Damage()...) }

func load(t testing.TB, f *File) loaded {
	t.Helper()
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	streams, err := f.Streams(t.Context())
	require.NoError(t, err)
	require.Len(t, streams, 1)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return loaded{f, streams[0], view, view.Rows(0, int(view.RowCount()))}
}

func openBytes(t testing.TB, data []byte) (*File, error) {
	t.Helper()
	return Open(t.Context(), bytes.NewReader(data), int64(len(data)))
}

func loadBytes(t testing.TB, data []byte) loaded {
	t.Helper()
	f, err := openBytes(t, data)
	require.NoError(t, err)
	return load(t, f)
}

func loadFolder(t testing.TB, folder string) loaded {
	t.Helper()
	f, err := OpenFolder(t.Context(), folder)
	require.NoError(t, err)
	return load(t, f)
}

// loadRecording fails the test if the recording shows any damage.
func loadRecording(t testing.TB, name string) (l loaded) {
	t.Helper()
	if folder, found := FolderOf(filepath.Join(testdata, name+".data")); found {
		l = loadFolder(t, folder)
	} else {
		l = loadBytes(t, readPacked(t, name+".data"))
	}
	require.Empty(t, l.allDamage())
	return l
}

// fieldOf returns one field of each row, as text.
func fieldOf(rows []stream.Row, name string) (values []string) {
	for i := range rows {
		values = append(values, rows[i].Field(name).String())
	}
	return values
}
