package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtar"
)

const withStacks = "../../testdata/stacks.dat"

func programs(t *testing.T) string {
	t.Setenv("PERF_BUILDID_DIR", t.TempDir())
	return testtar.Unpack(t, "../../testdata/symbols/programs.tar.zst")
}

// foldedShares returns the share of each stack, cut to the frames that keep accepts.
func foldedShares(t *testing.T, folded string, keep func(frame string) bool) map[string]float64 {
	shares, total := map[string]float64{}, 0.0
	for line := range strings.Lines(folded) {
		at := strings.LastIndexByte(line, ' ')
		weight, err := strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		require.NoError(t, err)
		frames := slices.DeleteFunc(strings.Split(line[:at], ";")[1:], func(frame string) bool { return !keep(frame) })
		shares[strings.Join(frames, ";")] += weight
		total += weight
	}
	for stack := range shares {
		shares[stack] /= total
	}
	return shares
}

// The C library and the kernel are not among the fixtures, so only the programs' own frames are compared.
func TestFlameHasTheSharesOfPerfScript(t *testing.T) {
	root, own := programs(t), regexp.MustCompile(`(?m)^\s+\w+ ([^\[].*) \(/opt/`)
	for _, name := range []string{"cc-fp", "cc-dwarf"} {
		var scripted strings.Builder
		known := map[string]bool{}
		for sample := range strings.SplitSeq(strings.TrimSpace(string(read(t, filepath.Join(root, name+".script")))), "\n\n") {
			scripted.WriteString("shapes")
			for _, m := range slices.Backward(own.FindAllStringSubmatch(sample, -1)) {
				// Whether a stack gets through the C library depends on this machine's.
				known[m[1]] = m[1] != "_start" && m[1] != "main"
				scripted.WriteString(";" + m[1])
			}
			scripted.WriteString(" 1\n")
		}
		got := run(t, "flame", "--symbols", root, "--no-inline", "--format", "folded", "-o", "-", filepath.Join(root, name+".data"))
		require.Zero(t, got.status)
		assert.NotContains(t, got.stderr, "/opt/")
		keep := func(frame string) bool { return known[frame] }
		want := foldedShares(t, scripted.String(), keep)
		require.Greater(t, len(want), 3)
		assert.InDeltaMapValues(t, want, foldedShares(t, got.stdout, keep), 1e-9)
	}
}

func TestSymbolsAreLookedForWhereTheUserSays(t *testing.T) {
	root := programs(t)
	data := filepath.Join(root, "cc-fp.data")
	without := run(t, "flame", "--format", "folded", "-o", "-", data)
	assert.Contains(t, without.stdout, ";[shapes];[libmix.so] ")
	assert.Regexp(t, `no symbols for .*/opt/fp/libmix.so, /opt/fp/shapes.*--symbols`, without.stderr)
	assert.Contains(t, run(t, "query", "--symbols", root, "select distinct function from stack", data).stdout, "\nstir\n")
	assert.Contains(t, run(t, "report", "--plugin", "stacks", "--symbols", root, data).stdout, "stack: stir (mix.c:5) < descend (shapes.cc:20)")

	saved, err := json.Marshal(map[string][]string{"symbols": {filepath.Join(root, "gone"), root}})
	require.NoError(t, err)
	folder := filepath.Join(isolate(t), "tracefin")
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "settings.json"), saved, 0o600))
	out := filepath.Join(root, "out.pprof")
	assert.Contains(t, runAsIs(t, "flame", "-o", out, data).stderr, "passed over")
	written, err := profile.Parse(bytes.NewReader(read(t, out)))
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(written.Location, func(l *profile.Location) bool {
		return len(l.Line) == 3 && l.Line[0].Function.Name == "geometry::Grid<long>::cell" && l.Line[0].Line == 11 && l.Line[2].Function.Name == "geometry::Grid<long>::area"
	}))
}

func TestFlameRefusesWhatItCannotDo(t *testing.T) {
	out := filepath.Join(t.TempDir(), "kept.svg")
	require.NoError(t, os.WriteFile(out, []byte("kept"), 0o600))
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{1, "clock-mono.dat has no samples", []string{mono}},
		{1, "function_graph", []string{"--kind", "calls", withStacks}},
		{1, "clock-mono.dat has nothing", []string{"--before", mono, "../../testdata/function-graph.dat"}},
		{2, "no field next_pid", []string{"--filter", "next_pid == 1", withStacks}},
		{2, "--symbols", []string{"--symbols", "missing", withStacks}},
		{2, "--kind", []string{"--kind", "heap", withStacks}},
		{2, "would replace", []string{"--before", out, withStacks}},
	} {
		got := run(t, append([]string{"flame", "-o", out}, c.args...)...)
		assert.Equal(t, c.status, got.status, c.args)
		assert.Contains(t, got.stderr, c.says)
		assert.Equal(t, "kept", string(read(t, out)))
	}
}

func TestFlameComparesTwoRuns(t *testing.T) {
	alone := strings.Split(strings.TrimSpace(output(t, "flame", "--task", "sh", "--format", "folded", "-o", "-", withStacks)), "\n")
	for i, line := range alone {
		require.True(t, strings.HasPrefix(line, "sh;"))
		alone[i] += line[strings.LastIndexByte(line, ' '):] + "\n"
	}
	assert.Equal(t, strings.Join(alone, ""), output(t, "flame", "--task", "sh", "--before", withStacks, "--format", "folded", "-o", "-", withStacks))
}

func TestWhyShowsStacks(t *testing.T) {
	const trace = "../../testdata/symbols/waits.script.zst"
	var answer struct {
		Stacks []struct {
			Comm, State string
			Time, Of    int64
			Stack       []struct{ Function string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(output(t, "why", "--task", "cat", "--format", "json", trace)), &answer))
	times, sampled := map[string]int64{}, false
	for _, s := range answer.Stacks {
		if sampled = sampled || s.State == "running" && s.Of > 0; s.State == "sleeping" {
			times[s.Comm+" "+s.Stack[2].Function] += s.Time
		}
	}
	assert.True(t, sampled)
	// Only perf.data tells that no interrupt woke it, so that the path goes on.
	assert.Regexp(t, `(?s)sh-127 slept for .*cat-128 slept for .*dd-130 ran for \S+ ms, with \d+ of \d+ samples at`,
		run(t, "why", "--task", "cat", "../../testdata/symbols/waits.data.zst").stdout)
	var reading int64
	for line := range strings.Lines(run(t, "flame", "--kind", "wait", "--filter", "pid == 128 && state == sleeping", "--grep", "pipe_read", "--format", "folded", "-o", "-", trace).stdout) {
		weight, err := strconv.ParseInt(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 10, 64)
		require.NoError(t, err)
		reading += weight
	}
	assert.Equal(t, reading, times["cat pipe_read"])
	assert.Regexp(t, `cat-128 slept for \S+ m?s at\n.*\n +__schedule +kernel\n +schedule +kernel\n +pipe_read`, output(t, "why", "--task", "cat", trace))
	assert.Contains(t, output(t, "why", "--task", "cat", "--format", "markdown", trace), `| pipe\_read | kernel |`)
}
