package cli_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/cli"
)

const (
	mono      = "../../testdata/clock-mono.dat"
	counter   = "../../testdata/clock-counter.dat"
	instances = "../../testdata/instances-v7-zstd.dat"
	lossy     = "../../testdata/lost-live.dat"
	empty     = "../../testdata/empty.dat"
)

type result struct {
	status         int
	stdout, stderr string
}

// isolate keeps a run from the user's settings, and its memory limit from other tests.
func isolate(t *testing.T) (configHome string) {
	t.Helper()
	configHome = t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", configHome)
	limit := debug.SetMemoryLimit(-1)
	t.Cleanup(func() { debug.SetMemoryLimit(limit) })
	return configHome
}

func runAsIs(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Program{Stdout: &stdout, Stderr: &stderr}.Run(t.Context(), args)
	return result{status, stdout.String(), stderr.String()}
}

func run(t *testing.T, args ...string) result {
	t.Helper()
	isolate(t)
	return runAsIs(t, args...)
}

// output returns what a run prints that must succeed without a warning.
func output(t *testing.T, args ...string) string {
	t.Helper()
	got := run(t, args...)
	require.Empty(t, got.stderr)
	require.Zero(t, got.status)
	return got.stdout
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// traceCmdReport returns what `trace-cmd report -t -N` prints below its first line.
func traceCmdReport(t *testing.T, trace string) string {
	t.Helper()
	text, err := zstd.DecodeTo(nil, read(t, "../../testdata/expected/"+strings.TrimSuffix(filepath.Base(trace), ".dat")+".report.zst"))
	require.NoError(t, err)
	_, rows, _ := strings.Cut(string(text), "\n")
	return rows
}

// event is what both trace-cmd's text and a line of jsonl tell.
type event struct {
	TS            int64
	Stream, Event string
	CPU, PID      int
	Info          string
}

var eventLine = regexp.MustCompile(`^ *(?:(\w+): )?.*?-(\d+) +\[(\d+)\] +([\d.]+): (\w+): +`)

func expectedEvents(t *testing.T, trace string) (events []event) {
	t.Helper()
	for line := range strings.Lines(traceCmdReport(t, trace)) {
		if m := eventLine.FindStringSubmatch(line); m != nil {
			e := event{Stream: m[1], Event: m[5], Info: strings.TrimSuffix(line[len(m[0]):], "\n")}
			if e.Stream == "" {
				e.Stream = "top"
			}
			e.PID, _ = strconv.Atoi(m[2])
			e.CPU, _ = strconv.Atoi(m[3])
			e.TS, _ = strconv.ParseInt(strings.Replace(m[4], ".", "", 1), 10, 64)
			events = append(events, e)
		}
	}
	require.NotEmpty(t, events)
	return events
}

func decodeLines[T any](t *testing.T, jsonl string) (rows []T) {
	t.Helper()
	for line := range strings.Lines(jsonl) {
		var row T
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func TestWrongUsageAndFailures(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		args    []string
	}{
		{2, "no window", nil},
		{2, "at least one trace", []string{"report"}},
		{2, "unknown flag", []string{"info", "--nonsense", mono}},
		{2, "not a size", []string{"info", "--memory", "lots", mono}},
		{2, "not text, jsonl or csv", []string{"report", "--format", "xml", mono}},
		{2, "not a number or a range", []string{"report", "--cpu", "3-1", mono}},
		{2, "more than", []string{"report", "--pid", "0-2000000000", mono}},
		{2, "--from:", []string{"report", "--from", "soon", mono}},
		{2, "whole number of ticks", []string{"report", "--to", "1.000000", counter}},
		{2, "is after", []string{"report", "--from", "2", "--to", "1", mono}},
		{2, `no stream "other", only top`, []string{"report", "--stream", "other", mono}},
		{2, "  pid ==\ntracefin:         ^", []string{"report", "--filter", "pid ==", mono}},
		{2, "with -o", []string{"render", mono}},
		{2, "each side", []string{"render", "--size", "10x10", "-o", "-", mono}},
		{1, `missing\x1b.dat`, []string{"report", mono, "missing\x1b.dat"}},
		{1, "run_test.go", []string{"info", "run_test.go"}},
		{1, "cannot write missing/out.png: no such file", []string{"render", "-o", "missing/out.png", mono}},
	} {
		got := run(t, c.args...)
		assert.Equal(t, c.status, got.status, c.args)
		assert.Contains(t, got.stderr, c.message)
		assert.Equal(t, c.status == 2, strings.Contains(got.stderr, "--help"), c.args)
		assert.Empty(t, got.stdout, c.args)
	}
}

func TestADamagedTraceGivesItsIntactPart(t *testing.T) {
	whole, cut := read(t, lossy), filepath.Join(t.TempDir(), "cut.dat")
	require.NoError(t, os.WriteFile(cut, whole[:len(whole)-10_000], 0o600))
	for _, args := range [][]string{{"info"}, {"report"}, {"report", "--count"}, {"render", "-o", "-"}} {
		got := run(t, append(args, cut)...)
		assert.Equal(t, 3, got.status, args)
		assert.Greater(t, len(got.stdout), len("0\n"), args)
		assert.Contains(t, got.stderr, "cut.dat", args)
	}
}

func TestAClosedOutputIsAFailure(t *testing.T) {
	isolate(t)
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	for _, command := range []string{"info", "report"} {
		var stderr strings.Builder
		assert.Equal(t, 1, cli.Program{Stdout: writer, Stderr: &stderr}.Run(t.Context(), []string{command, mono}))
		assert.Contains(t, stderr.String(), "cannot write the output")
	}
}

func TestMemoryComesFromTheFlagOrElseTheSettings(t *testing.T) {
	file := filepath.Join(isolate(t), "tracefin", "settings.json")
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(`{"version":1,"memory":"800M"}`), 0o600))
	want := runAsIs(t, "report", mono)
	assert.EqualValues(t, 700<<20, debug.SetMemoryLimit(-1))
	assert.Equal(t, want, runAsIs(t, "report", "--memory", "400M", mono))
	assert.EqualValues(t, 350<<20, debug.SetMemoryLimit(-1))

	require.NoError(t, os.WriteFile(file, []byte(`{`), 0o600))
	got := runAsIs(t, "report", mono)
	assert.Contains(t, got.stderr, "are ignored")
	assert.Equal(t, want, result{status: got.status, stdout: got.stdout})
}
