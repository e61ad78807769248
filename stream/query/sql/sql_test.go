package sql_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/internal/testcatalog"
	"github.com/tracefin/tracefin/stream/query/sql"
)

func lines(t *testing.T, c *query.Catalog, text string) (rows []string) {
	t.Helper()
	require.NoError(t, sql.Query{Catalog: c, Text: text}.Run(t.Context(), func([]query.Column) func([]model.Value) bool {
		return func(row []model.Value) bool {
			var cells []string
			for _, value := range row {
				cells = append(cells, value.String())
			}
			rows = append(rows, strings.Join(cells, "|"))
			return true
		}
	}), text)
	return rows
}

// Whatever is pushed down or indexed, the rows must be those that SQLite gets from a table of its own.
func TestVirtualTablesAgreeWithRealOnes(t *testing.T) {
	c, spans := testcatalog.New(t, 1200, 0, nil)
	db, err := sqlite3.Open(":memory:")
	require.NoError(t, err)
	defer db.Close() //nolint:errcheck // It is in memory.
	require.NoError(t, db.Exec("CREATE TABLE span(ts INTEGER, dur INTEGER, pid INTEGER, cpu INTEGER, name TEXT, stream TEXT, ts_end INTEGER)"))
	for _, s := range spans {
		require.NoError(t, db.Exec(fmt.Sprintf("INSERT INTO span VALUES(%d, %d, %d, %d, '%s', '%s', %d)", s.TS, s.Dur, s.PID, s.CPU, s.Name, s.Stream, s.TS+s.Dur)))
	}
	at := strings.NewReplacer("$1", fmt.Sprint(spans[300].TS), "$2", fmt.Sprint(spans[330].TS))
	for _, text := range []string{
		"SELECT ts, dur, name FROM span WHERE ts BETWEEN $1 AND $2",
		"SELECT ts FROM span WHERE ts = $1 OR ts_end = $2 OR ts = '$2'",
		"SELECT ts FROM span WHERE ts > $1 - 0.5 AND ts < 1e30 AND ts_end <= $2",
		"SELECT ts FROM span WHERE ts <= $1 AND ts_end >= $2",
		"SELECT count(*) FROM span WHERE pid = NULL",
		"SELECT cpu FROM span WHERE pid = '3' OR pid = 4.0 OR name = 7",
		"SELECT cpu FROM span WHERE pid = 3 OR cpu = 1",
		"SELECT name FROM span WHERE name = 'b' COLLATE NOCASE AND pid IN (1, 2, -1, 4294967299)",
		"SELECT group_concat(ts) FROM (SELECT ts FROM span WHERE pid IN (5, 2) ORDER BY ts)",
		"SELECT a.name, count(*), sum(b.dur) FROM span a JOIN span b ON a.dur = b.dur AND a.name = b.name GROUP BY 1",
		"SELECT count(*) FROM span a CROSS JOIN span b ON b.name = a.pid",
		"SELECT a.pid, sum(b.ts_end - a.ts) FROM span a JOIN span b ON b.cpu = a.cpu AND b.ts < a.ts_end AND b.ts_end > a.ts GROUP BY 1",
		"SELECT a.pid, count(b.pid) FROM span a LEFT JOIN span b ON b.pid = a.pid AND b.ts BETWEEN a.ts + 1 AND a.ts + 99 GROUP BY 1",
		"SELECT count(*), count(a.pid), count(b.pid) FROM span a FULL JOIN span b ON b.dur = a.pid * 7 + 1",
		"SELECT pid, ts - lag(ts) OVER (PARTITION BY pid ORDER BY ts) FROM span",
	} {
		var want []string
		statement, _, err := db.Prepare(at.Replace(text))
		require.NoError(t, err)
		for statement.Step() {
			var cells []string
			for i := range statement.ColumnCount() {
				cells = append(cells, statement.ColumnText(i))
			}
			want = append(want, strings.Join(cells, "|"))
		}
		require.NoError(t, statement.Close())
		require.NotEmpty(t, want, text)
		got := lines(t, c, at.Replace(text))
		slices.Sort(want)
		slices.Sort(got)
		assert.True(t, slices.Equal(want, got), "%s: want %d rows, got %d", text, len(want), len(got))
	}
}

func TestAQueryReadsOnlyWhatItNeeds(t *testing.T) {
	const rows = 40_000
	var read atomic.Int64
	c, spans := testcatalog.New(t, rows, 0, func() { read.Add(1) })
	for text, most := range map[string]int64{
		"SELECT count(*) FROM span WHERE pid = 3":                                                          rows / 15,
		fmt.Sprintf("SELECT count(*) FROM span WHERE ts BETWEEN %d AND %d", spans[100].TS, spans[200].TS):  rows / 50,
		"SELECT count(*) FROM span a JOIN span b ON a.dur = b.dur + 3 WHERE a.dur > 5000 AND b.dur > 5000": 10 * rows,
	} {
		read.Store(0)
		assert.NotEqual(t, []string{"0"}, lines(t, c, text))
		assert.Less(t, read.Load(), most, text)
	}
}

func TestFunctions(t *testing.T) {
	c, _ := testcatalog.New(t, 0, 0, nil)
	const numbers = "WITH n(i, x) AS (VALUES (1, 5), (2, 1.5), (3, NULL), (4, 9007199254740993), (5, 2), (6, 0.5)) "
	assert.Equal(t, []string{"0.5|1.5|2|5|9007199254740993"},
		lines(t, c, numbers+"SELECT percentile(x, 0), percentile(x, 40), median(x), percentile(x, 60.1), percentile(x, 100) FROM n"))
	assert.Equal(t, []string{"5", "1.5", "1.5", "1.5", "2", "2"}, lines(t, c, numbers+"SELECT median(x) OVER (ORDER BY i ROWS 2 PRECEDING) FROM n"))
	assert.Equal(t, []string{"3|0|"}, lines(t, c, "SELECT overlap(0, 10, 7, 20), overlap(0, 1, 5, 1), overlap(0, NULL, 0, 1)"))
	assert.Equal(t, []string{"116|10"}, lines(t, c, "SELECT count(*), sum(stream = 'irqs') FROM event"))
}

func TestAQueryOnlyReads(t *testing.T) {
	c, _ := testcatalog.New(t, 10, 0, nil)
	t.Chdir(t.TempDir())
	for _, text := range []string{
		"ATTACH 'file.db' AS other", "VACUUM INTO 'file.db'", "VACUUM", "PRAGMA cache_size = 1", "PRAGMA table_list", "SELECT * FROM pragma_table_list",
		"CREATE TABLE t(x)", "CREATE TEMP VIEW v AS SELECT 1", "DELETE FROM span", "INSERT INTO span(ts) VALUES (1) RETURNING ts", "BEGIN", "ANALYZE",
		"SELECT load_extension('x')", "SELECT writefile('file', 'x')", "SELECT readfile('file')", "SELECT 1; ATTACH 'file.db' AS other",
	} {
		_, err := sql.Query{Catalog: c, Text: text}.Collect(t.Context(), 10)
		assert.ErrorAs(t, err, new(*sql.Error), text)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAnErrorPointsAtItsPlace(t *testing.T) {
	c, _ := testcatalog.New(t, 10, 0, nil)
	for text, want := range map[string]string{
		"SELECT 'é', nope FROM span":       "line 1, column 13: no such column: nope",
		"SELECT 'nope'\n  FROM nope":       "line 2, column 8: no such table: nope",
		"SELECT 1 FORM span":               `line 1, column 15: near "span": syntax error`,
		"SELECT (":                         "line 1, column 9: incomplete input",
		" -- nothing":                      "line 1, column 12: the query is empty",
		"SELECT 1; SELECT 2":               "line 1, column 11: there can be only one statement",
		"/* */ DELETE FROM span":           "line 1, column 7: a query can only read: it must be a SELECT",
		"SELECT :x":                        "line 1, column 8: a query cannot have parameters",
		"SELECT percentile(1, 101)":        "a percentile must be a number from 0 to 100",
		"SELECT median(name) FROM span; ;": "a percentile must be of numbers",
	} {
		_, err := sql.Query{Catalog: c, Text: text}.Collect(t.Context(), 10)
		assert.EqualError(t, err, want)
	}
}

func TestAQueryStops(t *testing.T) {
	c, _ := testcatalog.New(t, 1000, 16<<20, nil)
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := sql.Query{Catalog: c, Text: endless + "SELECT count(*) FROM n CROSS JOIN span"}.Collect(ctx, 10)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	for _, text := range []string{"SELECT length(hex(zeroblob(ts / 100))) FROM event", "SELECT median(i) FROM n"} {
		_, err = sql.Query{Catalog: c, Text: endless + text}.Collect(t.Context(), 10)
		require.ErrorIs(t, err, sql.ErrOutOfMemory, text)
	}
	result, err := sql.Query{Catalog: c, Text: endless + "SELECT i FROM n"}.Collect(t.Context(), 10)
	require.NoError(t, err)
	assert.True(t, result.Cut)
	assert.Equal(t, 10, result.Len())
}

func TestASortLargerThanTheBudget(t *testing.T) {
	c, spans := testcatalog.New(t, 20_000, 16<<20, nil)
	text := "SELECT count(*) FROM (SELECT ts, printf('%1000d', dur) AS wide FROM span ORDER BY wide LIMIT -1 OFFSET 1)"
	assert.Equal(t, []string{fmt.Sprint(len(spans) - 1)}, lines(t, c, text))
}

func TestAResultGoesOnTheTimeline(t *testing.T) {
	c, _ := testcatalog.New(t, 100, 0, nil)
	result, err := sql.Query{Catalog: c, Text: "SELECT stream, 5 AS ts, 2 AS dur, 3 AS pid, name, name FROM span WHERE stream = 'irqs'"}.Collect(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, "name_2", result.Columns()[5].Name)
	assert.Equal(t, sql.Shape{TS: 1, Dur: 2, Label: 4, Level: 3}, result.Shape())
	place, _ := result.Place(0)
	assert.Equal(t, query.Place{Stream: c.View().Streams()[1], Start: 5, End: 7, CPU: -1, PID: 3}, place)
}

func TestComplete(t *testing.T) {
	c, _ := testcatalog.New(t, 0, 0, nil)
	for text, want := range map[string]string{
		"SELECT * FROM sp|": "span", "SELECT s.t| FROM span AS s JOIN event e": "ts tgid ts_end", "SELECT e.i| FROM span s, event e": "info",
		"select p| from span": "pid percentile( printf( PARTITION BY", "SELECT 'p|": "",
	} {
		caret := strings.Index(text, "|")
		start, words := sql.Query{Catalog: c, Text: strings.Replace(text, "|", "", 1)}.Complete(caret)
		var got []string
		for _, word := range words {
			got = append(got, word.Word)
		}
		assert.Equal(t, want, strings.Join(got, " "), text)
		assert.Contains(t, " .'", text[start-1:start])
	}
}
