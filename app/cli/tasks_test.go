package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shownAs matches output that starts as the manual shows it, however its columns are padded.
// An ellipsis stands for the rest of a line, or alone for any lines.
func shownAs(shown string) *regexp.Regexp {
	pattern := `\A`
	for line := range strings.Lines(shown) {
		words := regexp.QuoteMeta(strings.Join(strings.Fields(line), " "))
		if words == "…" {
			pattern += `(.*\n)*`
		} else {
			pattern += ` *` + strings.NewReplacer(" … ", ".*", " …", ".*", "… ", ".*", "…", ".*", " ", " +").Replace(words) + `\n`
		}
	}
	return regexp.MustCompile(pattern)
}

func TestTheTasksPrintWhatTheManualShows(t *testing.T) {
	for _, line := range foundIn(t, "tasks.md", `(?m)^(tracefin .*)$`) {
		assert.True(t, runExample(t, line), line)
	}
	const session = "(?s)```console\n(.*?)```"
	sessions := append(foundIn(t, "tasks.md", session), foundIn(t, "../README.md", session)...)
	top, err := filepath.Abs("../..")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	for _, folder := range []string{"testdata", "assets"} {
		require.NoError(t, os.Symlink(filepath.Join(top, folder), folder))
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for _, step := range strings.Split(strings.Join(sessions, ""), "$ tracefin ")[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		var stdout, stderr strings.Builder
		assert.Zero(t, Program{Stdout: &stdout, Stderr: &stderr}.Run(t.Context(), strings.Fields(command)), "%s: %s", command, &stderr)
		assert.Regexp(t, shownAs(shown), stdout.String(), command)
	}
	assert.FileExists(t, "cpu.svg")
}
