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

// foundIn returns the first group of each match in a page of the manual.
func foundIn(t *testing.T, page, pattern string) (groups []string) {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		groups = append(groups, match[1])
	}
	require.NotEmpty(t, groups, pattern)
	return groups
}

func TestTheExportsInTheManualRun(t *testing.T) {
	for _, line := range foundIn(t, "export.md", `(?m)^(tracefin export .*)$`) {
		assert.True(t, runExample(t, line), line)
	}
}

func TestTheFiltersInTheManualPickEvents(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	filters := strings.Split(foundIn(t, "filters.md", "(?s)```\n(.*?)\n```")[0], "\n")
	for _, filter := range append(filters, foundIn(t, "analyses.md", "`([^`\n]* == [^`\n]*)`")...) {
		var stdout, stderr strings.Builder
		status := Program{Stdout: &stdout, Stderr: &stderr}.Run(t.Context(),
			[]string{"report", "--count", "--plugin", "irq", "--plugin", "syscalls", "--filter", filter, "../../testdata/all-events.dat", "../../testdata/rt-hog.dat"})
		assert.Zero(t, status, filter)
		assert.Empty(t, stderr.String(), filter)
		assert.Regexp(t, `^[1-9]\d*\n$`, stdout.String(), filter)
	}
}
