package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// eventsOf counts each distinct event of a trace, which must show no damage among them.
func eventsOf(t *testing.T, trace *loader.Trace) (events map[string]int, count int) {
	t.Helper()
	defer func() { assert.NoError(t, trace.Close()) }()
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	assert.Empty(t, view.Damage())
	events = map[string]int{}
	for _, row := range view.Rows(0, int(view.Totals().Events)) {
		if !row.IsLoss() && row.PID != model.NoPID {
			events[fmt.Sprint(row.Time, row.CPU, row.PID, row.Type.FullName(), row.Text())]++
			count++
		}
	}
	return events, count
}

func TestAPreviewHasOnlyEventsOfTheWholeTrace(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(testdata, name))
		require.NoError(t, err)
		if strings.HasSuffix(name, ".zst") {
			data, err = zstd.DecodeTo(nil, data)
			require.NoError(t, err)
		}
		return data
	}
	text := []byte(strings.Repeat(wakeupText[strings.Index(wakeupText, "  pump"):len(wakeupText)-len("000\n")]+"123\n", 100))
	for name, c := range map[string]struct {
		data []byte
		size int
	}{
		"text cut in a number":                {text, len(text)/2 - 2},
		"zstd":                                {zstd.EncodeTo(nil, text), len(text) / 2},
		"tar":                                 {tarOf(t, archived{"README", "Words."}, archived{"trace", string(text)}), len(text) / 2},
		"zip":                                 {zipOf(t, archived{"README", "Words."}, archived{"trace", string(text)}), len(text) / 2},
		"JSON":                                {read("json/uftrace.json"), 1200},
		"Perfetto":                            {read("perfetto/synthetic.pftrace"), 1000},
		"perf.data":                           {read("perf/pipe.data.zst"), 100_000},
		"perf.data, with a header at its end": {read("perf/mixed.data.zst"), 100_000},
		"perf.data, compressed":               {read("perf/zstd.data.zst"), 25_000},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "trace")
			require.NoError(t, os.WriteFile(path, c.data, 0o600))
			whole, err := loader.Open(t.Context(), path)
			require.NoError(t, err)
			preview, err := loader.OpenPreview(t.Context(), path, int64(c.size))
			require.NoError(t, err)
			all, total := eventsOf(t, whole)
			some, count := eventsOf(t, preview)
			assert.Positive(t, count)
			assert.Less(t, count, total)
			for event, times := range some {
				require.LessOrEqual(t, times, all[event], event)
			}
			_, err = loader.OpenPreview(t.Context(), path, 1<<20)
			assert.ErrorIs(t, err, loader.ErrNoPreview, "it is small")
		})
	}
}

func TestWhatCannotBeReadInPartHasNoPreview(t *testing.T) {
	for _, path := range []string{loader.StandardInput, testdata, filepath.Join(testdata, "clock-mono.dat"), filepath.Join(testdata, "perf/mixed.data.zst")} {
		_, err := loader.OpenPreview(t.Context(), path, 10_000)
		assert.ErrorIs(t, err, loader.ErrNoPreview, path)
	}
}
