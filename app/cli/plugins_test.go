package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/cli"
)

func saveScript(t *testing.T, name, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name+".star")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	return path
}

func TestAScriptsTableIsListedPrintedAndQueried(t *testing.T) {
	mine := saveScript(t, "mine", `declare_table("mine", {"n": "int", "name": "text"}).add(5, 7, n=param("n", 1), name=param("name", "x"))`)
	assert.Regexp(t, `(?m)^mine +1 +ts dur n name stream$`, output(t, "table", "--plugin", mine, mono))
	assert.Contains(t, output(t, "table", "mine", "--format", "csv", "--plugin", mine, "--param", "mine.n=3", "--param", "n=2", "--param", "name=a=b.c", mono), "5,2,3,a=b.c")
	assert.Equal(t, "x\n2\n", output(t, "query", "--format", "csv", "--plugin", mine, "select n * dur as x from mine", mono))
}

func TestMisspeltEventsAndParametersAreToldOf(t *testing.T) {
	report := func(source string, more ...string) result {
		return run(t, append([]string{"report", "--count", "--plugin", saveScript(t, "mine", source), instances}, more...)...)
	}
	got := report(`on("sched_swich", len)`)
	assert.Zero(t, got.status)
	assert.Regexp(t, `^tracefin: .*mine.star matches no event of the trace; 'tracefin info' lists them\n$`, got.stderr)
	assert.Empty(t, report(`on("sched_swich sched_switch", str)`).stderr, "one stream has one of them")
	assert.Empty(t, report(`stream.rows("gap")`).stderr, "it names no event")

	assert.Equal(t, "tracefin: no plugin takes the parameter limt\n", report(`param("limit", 1)`, "--param", "limt=2").stderr)
	for param, want := range map[string]string{"limit": "write NAME=VALUE", "=1": "write NAME=VALUE", "other.limit=1": `no plugin called "other" is on`} {
		got = report(`param("limit", 1)`, "--param", param)
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.stderr, want)
	}
}

func TestAPluginsFaultComesBeforeTheOutputAndOnce(t *testing.T) {
	isolate(t)
	var both strings.Builder
	args := []string{"report", "--plugin", saveScript(t, "mine", `fail("no")`), instances}
	assert.Equal(t, 1, cli.Program{Stdout: &both, Stderr: &both}.Run(t.Context(), args))
	assert.Regexp(t, `^tracefin: plugin mine is switched off: .*mine.star:1: `, both.String()[:300])
	assert.Equal(t, 1, strings.Count(both.String(), "is switched off"))
}
