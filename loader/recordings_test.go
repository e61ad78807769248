package loader_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const testdata = "../testdata"

// The kinds of expected output; see testdata/README.md.
const (
	traceCmdReport = "report"
	kernelText     = "kernel"
	latencyText    = "latency"
)

// recordings returns the name of every trace in testdata, without its extensions.
func recordings(t testing.TB) (names []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testdata, "*.dat*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zst"), ".dat"))
	}
	return names
}

func expectedPath(name, kind string) string {
	return filepath.Join(testdata, "expected", name+"."+kind+".zst")
}

func hasExpected(name, kind string) bool {
	_, err := os.Stat(expectedPath(name, kind))
	return err == nil
}

// forEachExpected runs a subtest for each recording that has a kind of expected output.
func forEachExpected(t *testing.T, kind string, test func(t *testing.T, name, expected string)) {
	t.Helper()
	for _, name := range recordings(t) {
		if hasExpected(name, kind) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, name, string(readPacked(t, expectedPath(name, kind))))
			})
		}
	}
}

func readPacked(t testing.TB, path string) []byte {
	t.Helper()
	packed, err := os.ReadFile(path)
	require.NoError(t, err)
	data, err := zstd.DecodeTo(nil, packed)
	require.NoError(t, err)
	return data
}

func readRecording(t testing.TB, name string) []byte {
	t.Helper()
	path := filepath.Join(testdata, name+".dat")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return readPacked(t, path+".zst")
	}
	require.NoError(t, err)
	return data
}

// entry is an event or a loss, as tracefin or a reference tells it.
type entry struct {
	lane
	time               model.Time
	pid                model.PID
	comm, flags        string
	system, name, text string
}

// lane is a CPU of a stream. Within one, every reader keeps the recorded order.
type lane struct {
	stream string
	cpu    int
}

const lossName = "lost_events"

func byLane(entries []entry) map[lane][]*entry {
	lanes := map[lane][]*entry{}
	for i := range entries {
		e := &entries[i]
		lanes[e.lane] = append(lanes[e.lane], e)
	}
	return lanes
}

// loaded is all that tracefin makes of a recording.
type loaded struct {
	mu      sync.Mutex
	streams []*stream.Stream
	entries []entry
}

// loadedByName spares decoding a recording again for each test.
var loadedByName sync.Map

// loadRecording fails the test if the recording shows any damage.
func loadRecording(t testing.TB, name string) *loaded {
	t.Helper()
	known, _ := loadedByName.LoadOrStore(name, &loaded{})
	found, _ := known.(*loaded)
	found.mu.Lock()
	defer found.mu.Unlock()
	if found.streams != nil {
		return found
	}
	trace, err := loader.OpenBytes(t.Context(), name, readRecording(t, name))
	require.NoError(t, err)
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	found.entries = entriesOf(view)
	require.Empty(t, append(trace.Damage(), view.Damage()...))
	found.streams = trace.Streams()
	return found
}

func entriesOf(indexed *stream.View) []entry {
	rows := indexed.Rows(0, int(indexed.RowCount()))
	entries := make([]entry, len(rows))
	for i, row := range rows {
		entries[i] = entry{
			lane: lane{row.Stream.Name, row.CPU}, time: row.Time, pid: row.PID, comm: row.Comm,
			flags: row.Flags(), system: row.Type.System, name: row.Type.Name, text: row.Text(),
		}
		if row.IsLoss() {
			entries[i] = entry{lane: entries[i].lane, time: row.Time, name: lossName, text: row.Field("count").String()}
		}
	}
	return entries
}
