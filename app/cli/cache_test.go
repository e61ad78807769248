package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/cli"
)

// saveSynthetic writes a text trace of some rounds. Each event of a round is a format for its number.
func saveSynthetic(t *testing.T, rounds int, events ...string) string {
	var text []byte
	for i := range rounds * len(events) {
		text = fmt.Appendf(text, " a-1 [000] d... %d.%06d: ", 1+i/1e5, i%1e5*10)
		text = append(append(text, strings.ReplaceAll(events[i%len(events)], "#", fmt.Sprint(i))...), '\n')
	}
	path := filepath.Join(t.TempDir(), "trace.txt")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

// slowOutput makes any trace one that did not load quickly.
type slowOutput struct{ strings.Builder }

func (s *slowOutput) Write(data []byte) (int, error) {
	if s.Len() == 0 {
		time.Sleep(300 * time.Millisecond)
	}
	return s.Builder.Write(data)
}

func TestSubcommandsShareTheCacheUnlessToldNotTo(t *testing.T) {
	isolate(t)
	home := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", home)
	path := saveSynthetic(t, 70_000, "sched_wakeup: comm=b pid=2 prio=120 target_cpu=000", "tick: n=#", "tracing_mark_write: C|1|level|#")
	answer := func(args ...string) string {
		var stdout slowOutput
		var stderr strings.Builder
		require.Zero(t, cli.Program{Stdout: &stdout, Stderr: &stderr}.Run(t.Context(), append(args, path)), stderr.String())
		return stdout.String()
	}
	entry := func() os.FileInfo {
		paths, err := filepath.Glob(filepath.Join(home, "tracefin", "traces", "*"))
		require.NoError(t, err)
		require.Len(t, paths, 1)
		info, err := os.Stat(paths[0])
		require.NoError(t, err)
		return info
	}
	const sum = "select count(*), sum(value) from counter"
	info, counted := answer("info", "--no-cache"), answer("query", "--no-cache", sum)
	assert.Contains(t, counted, "70000")
	assert.NoDirExists(t, filepath.Join(home, "tracefin"))

	assert.Equal(t, info, answer("info"))
	indexOnly := entry()
	assert.Equal(t, counted, answer("query", sum))
	withTables := entry()
	assert.Greater(t, withTables.Size(), indexOnly.Size())
	assert.Equal(t, []string{counted, info}, []string{answer("query", sum), answer("info")})
	assert.True(t, os.SameFile(withTables, entry()), "what came from the cache is not written again")
}

func TestAFullDiskIsAnErrorAndNoPartOfAnAnswer(t *testing.T) {
	path := saveSynthetic(t, 24_000, "tracing_mark_write: B|1|#"+strings.Repeat("x", 900), "tracing_mark_write: E|1")
	isolate(t)
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	got := runAsIs(t, "table", "slice", "--memory", "64M", path)
	assert.Equal(t, 1, got.status)
	assert.Empty(t, got.stdout)
	assert.Regexp(t, `^tracefin: the analyses do not fit in the memory budget, and cannot write a temporary file in .*missing: .*\(TMPDIR chooses the folder\)\n$`, got.stderr)
}
