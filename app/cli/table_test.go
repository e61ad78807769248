package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream/query/sql"
)

const hogged = "../../testdata/rt-hog.dat"

func TestTheListCountsWhatEachTablePrints(t *testing.T) {
	for _, flags := range [][]string{nil, {"--cpu", "1", "--from", "4.3"}} {
		list := decodeLines[struct {
			Table string
			Rows  *int
		}](t, output(t, append([]string{"table", "--format", "jsonl", hogged}, flags...)...))
		require.Greater(t, len(list), 20)
		for _, entry := range list {
			got := run(t, append([]string{"table", entry.Table, "--format", "jsonl", hogged}, flags...)...)
			if entry.Rows == nil {
				assert.Equal(t, 2, got.status, entry.Table)
			} else {
				assert.Equal(t, *entry.Rows, strings.Count(got.stdout, "\n"), entry.Table)
			}
		}
	}
}

func TestTheEventTableIsTheReport(t *testing.T) {
	flags := []string{"--format", "csv", "--filter", "next_prio < 121 || cpu == 1", instances}
	want := output(t, append([]string{"report"}, flags...)...)
	got := output(t, append([]string{"table", "event"}, flags...)...)
	assert.Equal(t, want, strings.NewReplacer(",tgid\n", "\n", ",\n", "\n").Replace(got))
}

func TestATableFollowsTheSelectionAndSaysSo(t *testing.T) {
	count := strings.TrimSpace(output(t, "report", "--count", "--filter", "next_prio < 100", hogged))
	assert.Regexp(t, `^sched_switch: where next_prio < 100\ncount +sum.*\n +`+count+" ",
		output(t, "table", "sched_switch", "--of", "next_prio", "--filter", "next_prio < 100", hogged))
	assert.Contains(t, output(t, "table", "event", "--by", "cpu", lossy), "the trace lost events")

	// The worst wait is the one that latency finds, and a plugin derives.
	worst := decodeLines[struct{ Latency int64 }](t, output(t, "latency", "--pid", "129", "--format", "jsonl", hogged))[0].Latency
	for _, args := range [][]string{{"wait", "--pid", "129", "--of", "dur"}, {"sched_switch", "--plugin", "sched", "--filter", "next_pid == 129", "--of", "wakeup_latency"}} {
		assert.Contains(t, output(t, append(append([]string{"table"}, args...), "--format", "jsonl", hogged)...), fmt.Sprintf(`"max":%d}`, worst))
	}
}

func TestTableAndQuerySayWhatIsWrong(t *testing.T) {
	for want, args := range map[string][]string{
		`no table "nope"`:                       {"table", "nope", hogged},
		`wait has no column "x", only ts, dur,`: {"table", "wait", "--by", "x", hogged},
		"comm holds text":                       {"table", "wait", "--of", "comm", hogged},
		"prev_comm holds text":                  {"table", "sched_switch", "--of", "prev_comm", hogged},
		"wait has no column ret":                {"table", "wait", "--filter", "ret > 0", hogged},
		"need the name of a table":              {"table", "--by", "comm", hogged},
		"FROM nope\ntracefin:        ^":         {"query", "SELECT 1\nFROM nope", hogged},
		"only as parquet or csv":                {"export", "--table", "wait", "-o", filepath.Join(t.TempDir(), "x.json"), hogged},
	} {
		got := run(t, args...)
		assert.Equal(t, 2, got.status, args)
		assert.Contains(t, got.stderr, want)
		assert.Empty(t, got.stdout)
	}
}

func TestAPluginsTableIsListedQueriedAndExported(t *testing.T) {
	script := filepath.Join(t.TempDir(), "mine.star")
	require.NoError(t, os.WriteFile(script, []byte(turnScript), 0o600))
	count := strings.TrimSpace(output(t, "report", "--count", "--event", "sched_switch", hogged))
	assert.Regexp(t, `\nturn +`+count+`  ts dur who stream\n`, output(t, "table", "--plugin", script, hogged))
	assert.Equal(t, "n\n"+count+"\n", output(t, "query", "--plugin", script, "--format", "csv",
		"SELECT count(*) AS n FROM turn t JOIN sched_switch s ON s.ts = t.ts AND s.next_comm = t.who", hogged))
	assert.Regexp(t, `^trace,ts,dur,who,stream\n.*rt-hog.dat,\d+,0,`, output(t, "export", "--table", "turn", "--plugin", script, "--format", "csv", "-o", "-", hogged))
}

func TestTheWorkedQueriesGiveRows(t *testing.T) {
	for _, example := range sql.Examples() {
		assert.Greater(t, strings.Count(output(t, "query", example.Text, hogged), "\n"), 2, example.Title)
	}
}

const turnScript = `
turns = declare_table("turn", {"who": "text"})
on("sched_switch", lambda e: turns.add(e.time, who=e.next_comm))
`

func TestTheManualListsTheTablesAsTheyAre(t *testing.T) {
	page := string(read(t, "../../docs/tables.md"))
	for _, entry := range decodeLines[struct{ Table, Columns string }](t, output(t, "table", "--format", "jsonl", empty)) {
		assert.Regexp(t, "(?m)^\\| `"+entry.Table+"` \\|.*\\| `"+entry.Columns+"` \\|$", page)
	}
}

func TestGroupsOfAFieldReadInTheKernelsWords(t *testing.T) {
	trace := "../../testdata/sched-v7-zstd.dat"
	assert.Regexp(t, `(?m)^ *S \(1\) +\d+$`, output(t, "table", "sched_switch", "--by", "prev_state", trace))
	assert.Regexp(t, `(?m)^ *hrtimer_wakeup \(0xf+[0-9a-f]+\) +\d+$`, output(t, "table", "hrtimer_start", "--by", "function", trace))
	assert.Regexp(t, `(?m)^1,\d+$`, output(t, "table", "sched_switch", "--by", "prev_state", "--format", "csv", trace))
}
