package perfdata

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Recordings returns the files of each recording in testdata, by their names within its folder.
func Recordings(t *testing.T) map[string]map[string][]byte {
	all := map[string]map[string][]byte{}
	for _, name := range recordings(t) {
		all[name] = map[string][]byte{}
		paths, err := filepath.Glob(filepath.Join(testdata, name+".data", "*"))
		require.NoError(t, err)
		for _, path := range paths {
			all[name][filepath.Base(path)], err = os.ReadFile(path)
			require.NoError(t, err)
		}
		if len(paths) == 0 {
			all[name][mainName] = readPacked(t, name+".data")
		}
	}
	return all
}

// Layout is where the records of an intact file lie.
type Layout struct {
	// Ends holds the end of each record, and Rows how many events lie before it.
	Ends, Rows []int
	// Start is that of the first record, and Described the end of those that list the events.
	Start, Described int
	Piped, Packed    bool
}

// LayoutOf takes the recording's files, and the name of one.
func LayoutOf(t *testing.T, files map[string][]byte, name string) (l Layout) {
	f, main := &File{}, bytes.NewReader(files[mainName])
	p, err := f.readHeader(io.NewSectionReader(main, 0, main.Size()))
	require.NoError(t, err)
	if name != mainName {
		p = &part{data: bytes.NewReader(files[name]), end: int64(len(files[name]))}
	}
	l.Start, l.Described, l.Piped = int(p.start), int(p.start), f.piped || name != mainName
	var w walker
	w.begin(f.order, p.data, p.start, p.end)
	rows := 0
	for r, ok := w.next(); ok; r, ok = w.next() {
		switch {
		case r.kind == recordAttr:
			l.Described = int(w.offset)
		case r.kind == recordCompressed:
			l.Packed = true
		case r.kind.isRow() && !r.kind.isLoss():
			rows++
		}
		l.Ends, l.Rows = append(l.Ends, int(w.offset)), append(l.Rows, rows)
	}
	require.NoError(t, w.err)
	return l
}
