package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExportCutsATraceDat(t *testing.T) {
	out := filepath.Join(t.TempDir(), "cut.DAT")
	selection := []string{"--stream", "irqs", "--from", "43.05", "--cpu", "1"}
	assert.Empty(t, output(t, slices.Concat([]string{"export", "-o", out, instances}, selection)...))
	want := decodeLines[event](t, output(t, slices.Concat([]string{"report", "--format", "jsonl", instances}, selection)...))
	require.NotEmpty(t, want)
	assert.Equal(t, want, decodeLines[event](t, output(t, "report", "--format", "jsonl", out)))
}

func TestExportTakesTheFormatFromTheFlagOrElseTheEnding(t *testing.T) {
	for ending, start := range map[string]string{"json": `{"displayTimeUnit"`, "parquet": "PAR1", "csv": "ts,stream,"} {
		out := filepath.Join(t.TempDir(), "out."+ending)
		output(t, "export", "-o", out, mono)
		assert.True(t, strings.HasPrefix(string(read(t, out)), start), ending)
		assert.Equal(t, string(read(t, out)), output(t, "export", "--format", strings.Replace(ending, "json", "chrome", 1), "-o", "-", mono))
	}
}

func TestExportForChromeRunsTheBuiltInPlugins(t *testing.T) {
	assert.Contains(t, output(t, "export", "--format", "chrome", "-o", "-", mono), `"ph":"f"`)
	assert.NotContains(t, output(t, "export", "--format", "chrome", "--no-plugin", "sched", "-o", "-", mono), `"ph":"f"`)
}

func TestExportRefusals(t *testing.T) {
	folder := t.TempDir()
	out, input := filepath.Join(folder, "out.dat"), filepath.Join(t.TempDir(), "in.dat")
	require.NoError(t, os.WriteFile(input, read(t, mono), 0o600))
	for _, c := range []struct {
		status  int
		message string
		args    []string
	}{
		{2, "with -o", []string{input}},
		{2, "name a --format", []string{"-o", "-", input}},
		{2, "is not dat, chrome", []string{"--format", "xml", "-o", out, input}},
		{2, "name a file", []string{"--format", "dat", "-o", "-", input}},
		{2, "replace the trace itself", []string{"-o", input, input}},
		{1, "of several", []string{"-o", out, input, instances}},
		{1, "is not a trace.dat", []string{"-o", out, "../../testdata/perf/threads.data"}},
		{1, "no such file", []string{"-o", filepath.Join(out, "out.dat"), input}},
	} {
		got := run(t, append([]string{"export"}, c.args...)...)
		assert.Equal(t, c.status, got.status, c.args)
		assert.Contains(t, got.stderr, c.message)
	}
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestExportOfADamagedTraceHoldsItsIntactPart(t *testing.T) {
	whole, folder := read(t, lossy), t.TempDir()
	input, out := filepath.Join(folder, "in.dat"), filepath.Join(folder, "out.dat")
	require.NoError(t, os.WriteFile(input, whole[:len(whole)-10_000], 0o600))
	assert.Equal(t, 3, run(t, "export", "-o", out, input).status)
	assert.Equal(t, run(t, "report", "--count", input).stdout, output(t, "report", "--count", out))
}
