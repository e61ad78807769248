package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// duckTable is a table of a recording, and the columns that questions may use.
type duckTable struct {
	name, trace  string
	keys, values []string
}

var duckTables = []duckTable{
	{"wait", "rt-hog.dat", []string{"comm", "cpu", "prio", "wake_context", "waker_pid"}, []string{"dur", "prio", "waker_pid"}},
	{"thread_state", "instances-v7-zstd.dat", []string{"pid", "state", "cpu", "stream", "wake_context"}, []string{"dur", "cpu"}},
	{"cpu_slice", "names.dat", []string{"comm", "cpu", "prio"}, []string{"dur", "pid"}},
	{"slice", "all-events.dat", []string{"name", "comm", "error", "depth", "cpu"}, []string{"dur", "self"}},
	{"counter", "markers.dat", []string{"name", "pid"}, []string{"value", "dur"}},
	{"event", "lost-live.dat", []string{"comm", "event", "flags", "cpu"}, []string{"pid", "cpu"}},
	{"sched_switch", "sched-v7-zstd.dat", []string{"prev_comm", "prev_state", "next_pid", "cpu"}, []string{"next_prio", "prev_pid"}},
}

// `make compare-duckdb` asks more questions, and SEED=N others.
func TestGroupsAndQueriesAgreeWithDuckDB(t *testing.T) {
	duckdb, err := exec.LookPath(cmp.Or(os.Getenv("DUCKDB"), "duckdb"))
	if err != nil && os.Getenv("DUCKDB") == "" {
		t.Skip("duckdb is not installed")
	}
	require.NoError(t, err)
	seed, _ := strconv.ParseUint(os.Getenv("SEED"), 10, 64)
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("ROUNDS"), "2"))
	random := rand.New(rand.NewPCG(seed, 0))
	for _, table := range duckTables {
		trace, exported := "../../testdata/"+table.trace, filepath.Join(t.TempDir(), "rows.parquet")
		output(t, "export", "--table", table.name, "-o", exported, trace)
		agree := func(text string, args ...string) int {
			t.Helper()
			prelude := fmt.Sprintf(`CREATE VIEW %s AS SELECT *, %s AS ts_end FROM '%s';
				CREATE MACRO overlap(a, b, c, d) AS greatest(least(a + b, c + d) - greatest(a, c), 0);
				CREATE MACRO percentile(x, p) AS quantile_disc(x, p / 100);`, table.name, table.end(), exported)
			want, err := exec.CommandContext(t.Context(), duckdb, "-bail", "-c", prelude+"COPY ("+text+") TO '/dev/stdout' (FORMAT json)").CombinedOutput()
			require.NoError(t, err, "%s", want)
			rows := comparableRows(t, string(want))
			require.Equal(t, rows, comparableRows(t, output(t, append(args, "--format", "jsonl", trace)...)), "%s\n%q", text, args)
			return len(rows)
		}
		times, compared := decodeLines[struct{ TS int64 }](t, output(t, "table", table.name, "--format", "jsonl", trace)), 0
		for range rounds {
			first := times[random.IntN(len(times)/2)].TS
			compared += table.ask(random, first, times[len(times)/2+random.IntN(len(times)/2)].TS, agree)
		}
		require.Greater(t, compared, rounds, table.name)
		t.Logf("%s: %d rows agree", table.name, compared)
	}
}

func (d duckTable) hasDur() bool { return slices.Contains(d.values, "dur") }

func (d duckTable) end() string {
	if d.hasDur() {
		return "ts + dur"
	}
	return "ts"
}

// ask returns the number of rows that were compared.
func (d duckTable) ask(random *rand.Rand, first, last int64, agree func(text string, args ...string) int) (rows int) {
	order := random.Perm(len(d.keys))
	key, of := d.keys[order[0]], d.values[random.IntN(len(d.values))]
	by := []string{key, key + "," + d.keys[order[1]]}[random.IntN(2)]
	fill := strings.NewReplacer("$table", d.name, "$by", by, "$key", key, "$of", of, "$first", fmt.Sprint(first), "$last", fmt.Sprint(last), "$end", d.end()).Replace
	seconds := func(t int64) string { return fmt.Sprintf("%d.%09d", t/1e9, t%1e9) }

	grouped := fill(`SELECT $by, count(*) AS count, sum($of) AS sum, min($of) AS min, avg($of) AS mean, percentile($of, 50) AS p50,
		percentile($of, 90) AS p90, percentile($of, 99) AS p99, max($of) AS max
		FROM $table WHERE ts <= $last AND ($end > $first OR ts = $first) GROUP BY $by`)
	rows += agree(grouped, "table", d.name, "--by", by, "--of", of, "--from", seconds(first), "--to", seconds(last))
	queries := []string{
		grouped,
		`SELECT ts, $key, ts - lag(ts) OVER (PARTITION BY $key ORDER BY ts) AS since FROM $table WHERE ts BETWEEN $first AND $last`,
		`SELECT a.$key, count(b.ts) AS n, sum(b.$of) AS total FROM $table a LEFT JOIN $table b
			ON b.$key = a.$key AND b.ts > a.ts AND b.ts <= a.ts + 3000000 WHERE a.ts >= $first GROUP BY a.$key`,
	}
	if d.hasDur() {
		queries = append(queries, `SELECT a.$key, sum(overlap(a.ts, a.dur, b.ts, b.dur)) AS shared FROM $table a JOIN $table b
			ON b.ts < a.ts_end AND b.ts_end > a.ts WHERE a.ts BETWEEN $first AND $last GROUP BY a.$key`)
	}
	for _, text := range queries {
		rows += agree(fill(text), "query", fill(text))
	}
	return rows
}

// comparableRows sorts them, and rounds the numbers that are not whole.
func comparableRows(t *testing.T, jsonl string) (rows []string) {
	for _, row := range decodeLines[map[string]json.RawMessage](t, jsonl) {
		cells := map[string]string{}
		for name, raw := range row {
			var text string
			if f, err := strconv.ParseFloat(string(raw), 64); err == nil {
				text = strconv.FormatFloat(f, 'g', 13, 64)
			} else if json.Unmarshal(raw, &text) != nil || string(raw) == "null" {
				text = "(" + string(raw) + ")"
			}
			// Parquet has one replacement for a run of invalid bytes, and JSON one for each.
			for strings.Contains(text, "\ufffd\ufffd") {
				text = strings.ReplaceAll(text, "\ufffd\ufffd", "\ufffd")
			}
			cells[name] = text
		}
		rows = append(rows, fmt.Sprint(cells))
	}
	slices.Sort(rows)
	return rows
}
