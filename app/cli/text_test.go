package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinesNotUnderstoodAreAWarning(t *testing.T) {
	const log = "../../testdata/text/dump-log.txt.zst"
	got := run(t, "report", "--count", log)
	assert.Zero(t, got.status)
	assert.Equal(t, output(t, "report", "--count", "../../testdata/text/dump.txt.zst"), got.stdout)
	assert.Equal(t, "tracefin: "+log+": 1 line was not understood: line 1 \"sysrq: Dump ftrace buffer\"\n", got.stderr)
}

func TestAStateIsFilteredByLetterAndByBitInEitherFormat(t *testing.T) {
	const binary = "../../testdata/text/mixed.dat"
	text := filepath.Join(t.TempDir(), "report.txt")
	require.NoError(t, os.WriteFile(text, []byte(output(t, "report", binary)), 0o600))
	want := fmt.Sprintln(strings.Count(output(t, "report", binary), "prev_state=D "))
	require.NotEqual(t, "0\n", want)
	for _, trace := range []string{binary, text} {
		for _, filter := range []string{"prev_state == D", "prev_state & 2"} {
			assert.Equal(t, want, output(t, "report", "--count", "--filter", filter, trace), filter)
		}
	}
}

// twinWait is a line of latency's jsonl.
type twinWait struct {
	PID, CPU     int
	Comm         string
	Ran, Latency int64
	Waker        int `json:"waker_pid"`
}

func waitsByTask(t *testing.T, trace string) (waits []twinWait) {
	t.Helper()
	for line := range strings.Lines(output(t, "latency", "--format", "jsonl", "../../testdata/"+trace)) {
		var wait twinWait
		require.NoError(t, json.Unmarshal([]byte(line), &wait))
		waits = append(waits, wait)
	}
	slices.SortFunc(waits, func(a, b twinWait) int { return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Ran, b.Ran)) })
	return waits
}

func TestTextGivesTheLatenciesOfItsBinaryTwin(t *testing.T) {
	for _, twin := range []struct {
		binary, text string
		precision    float64
	}{
		{"rt-hog.dat", "expected/rt-hog.kernel.zst", 1000},
		{"rt-hog.dat", "expected/rt-hog.report.zst", 0},
		{"names.dat", "expected/names.kernel.zst", 1000},
		{"text/mixed.dat", "text/mixed-tgid.txt.zst", 1000},
		{"text/mixed.dat", "text/mixed-latency.txt.zst", 1000},
		{"text/mixed.dat", "text/mixed-report.txt.zst", 0},
		{"text/mixed.dat", "text/mixed-report-raw.txt.zst", 1000},
	} {
		t.Run(twin.text, func(t *testing.T) {
			want, got := waitsByTask(t, twin.binary), waitsByTask(t, twin.text)
			require.Greater(t, len(want), 50)
			require.Equal(t, len(want), len(got))
			for i := range want {
				require.InDelta(t, want[i].Latency, got[i].Latency, twin.precision)
				got[i].Ran, got[i].Latency = want[i].Ran, want[i].Latency
				require.Equal(t, want[i], got[i])
			}
		})
	}
}
