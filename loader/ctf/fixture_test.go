package ctf

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream"
)

const testdata = "../../testdata/ctf"

func recordings(t testing.TB) (names []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testdata, "*.tar.zst"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".tar.zst"))
	}
	return names
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func readPacked(t testing.TB, name string) []byte {
	t.Helper()
	data, err := zstd.DecodeTo(nil, read(t, filepath.Join(testdata, name)))
	require.NoError(t, err)
	return data
}

// files holds a folder's contents by path.
type files map[string][]byte

func recorded(t testing.TB, name string) files {
	t.Helper()
	all := files{}
	for archive := tar.NewReader(bytes.NewReader(readPacked(t, name+".tar.zst"))); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		if header.Typeflag == tar.TypeReg {
			all[strings.TrimPrefix(header.Name, "./")], err = io.ReadAll(archive)
			require.NoError(t, err)
		}
	}
}

// path returns the first path with an ending.
func (fs files) path(t testing.TB, ending string) string {
	t.Helper()
	var found []string
	for path := range fs {
		if strings.HasSuffix(path, ending) {
			found = append(found, path)
		}
	}
	require.NotEmpty(t, found, ending)
	return slices.Min(found)
}

func (fs files) write(t testing.TB) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, data := range fs {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, data, 0o444))
	}
	return folder
}

// loaded is all that is made of a folder.
type loaded struct {
	streams []*stream.Stream
	rows    []stream.Row
	damage  error
	notes   []string
}

func load(t testing.TB, path string, pieceSize int64) loaded {
	t.Helper()
	folder, err := Open(t.Context(), path)
	require.NoError(t, err)
	require.NotNil(t, folder)
	return loadFolder(t, folder, pieceSize)
}

func loadFolder(t testing.TB, folder *Folder, pieceSize int64) loaded {
	t.Helper()
	folder.pieceSize = pieceSize
	streams, err := folder.Streams(t.Context())
	require.NoError(t, err)
	l := indexed(t, streams)
	l.damage, l.notes = errors.Join(append(folder.Damage(), l.damage)...), folder.Notes()
	return l
}

func indexed(t testing.TB, streams []*stream.Stream) loaded {
	t.Helper()
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	rows := view.Rows(0, int(view.RowCount()))
	return loaded{streams: streams, rows: rows, damage: errors.Join(view.Damage()...)}
}

// intact fails the test if the files show any damage.
func (fs files) intact(t testing.TB) loaded {
	t.Helper()
	l := load(t, fs.write(t), usualPieceSize)
	require.NoError(t, l.damage)
	return l
}

func (l loaded) lines() []string {
	lines := make([]string, len(l.rows))
	for i, row := range l.rows {
		lines[i] = fmt.Sprintf("%d cpu%d pid%d %s %s", row.Time, row.CPU, row.PID, row.Type.Name, row.Text())
	}
	return lines
}

func (l loaded) events() (events []stream.Row) {
	return slices.DeleteFunc(slices.Clone(l.rows), func(row stream.Row) bool { return row.IsLoss() })
}
