package table_test

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

var spans = &table.Schema{
	Name: "spans", Key: "id",
	Columns: []table.Column{{Name: "ts", Type: table.Time}, {Name: "dur", Type: table.Duration}, {Name: "id"}, {Name: "kind"}, {Name: "value"}},
	Look:    func(r table.Row) table.Look { return table.Look{Kind: uint32(r[3]), Value: r[4], Faint: r[3] == 0} },
}

// fill appends random rows to three series of very different lengths.
func fill(w *table.Writer, random *rand.Rand, want [][]table.Row, count int) {
	for range count {
		id := max(random.IntN(400)-397, 0)
		var start int64
		if n := len(want[id]); n > 0 {
			start = int64(want[id][n-1].End()) + random.Int64N(2)*random.Int64N(50)
		}
		value := []int64{0, table.Null, -1, random.Int64(), -random.Int64()}[random.IntN(5)]
		row := table.Row{start, random.Int64N(3) * random.Int64N(100), int64(id), random.Int64N(3), value}
		want[id] = append(want[id], row)
		w.Series(table.Key{ID: int64(id)}).Append(row...)
	}
}

func touching(rows []table.Row, times model.Span) (found []table.Row) {
	for _, row := range rows {
		if row.End() >= times.First && row.Start() <= times.Last {
			found = append(found, row)
		}
	}
	return found
}

func scan(t *testing.T, from *table.Table, times model.Span) (rows []table.Row) {
	var mu sync.Mutex
	require.NoError(t, from.Scan(t.Context(), times, func() func(table.Row) {
		return func(row table.Row) {
			mu.Lock()
			defer mu.Unlock()
			rows = append(rows, slices.Clone(row))
		}
	}))
	slices.SortFunc(rows, slices.Compare)
	return rows
}

func sameRows(t *testing.T, want, got []table.Row) {
	t.Helper()
	require.True(t, slices.EqualFunc(want, got, slices.Equal), "want %d rows, got %d", len(want), len(got))
}

func TestEveryWayToReadAgreesWithBruteForce(t *testing.T) {
	for name, memory := range map[string]int64{"in memory": 1 << 30, "on disk": 1} {
		t.Run(name, func(t *testing.T) {
			random, want := rand.New(rand.NewPCG(1, 2)), make([][]table.Row, 3)
			w := table.NewStore(budget.NewPool(memory)).NewWriter(spans)
			fill(w, random, want, 30_000)
			early, earlyRows := w.Snapshot(), slices.SortedFunc(slices.Values(slices.Concat(want...)), slices.Compare)
			w.Series(table.Key{ID: 1}).Rest()
			fill(w, random, want, 40_000)
			whole := w.Snapshot()
			sameRows(t, earlyRows, scan(t, early, model.AllTime()))
			for id, rows := range want {
				series := whole.Series(table.Key{ID: int64(id)})
				require.EqualValues(t, len(rows), series.Len())
				cursor, end := series.Cursor(), rows[len(rows)-1].End()
				for range 20 {
					times := model.Span{First: model.Time(random.Int64N(int64(end) + 50))}
					times.Last = times.First + model.Time(random.Int64N(1+int64(end)>>random.IntN(20)))
					checkSpan(t, series, rows, times, model.Time(1)<<random.IntN(20))
					for _, at := range []model.Time{times.First, times.First + 70, times.First - 70, -1, end} {
						checkCursor(t, cursor, rows, at)
					}
				}
			}
			times := model.Span{First: 1000, Last: 900_000}
			sameRows(t, slices.SortedFunc(slices.Values(touching(slices.Concat(want...), times)), slices.Compare), scan(t, whole, times))
		})
	}
}

func checkSpan(t *testing.T, series *table.Series, rows []table.Row, times model.Span, grain model.Time) {
	var got []table.Row
	for row := range series.Over(times) {
		got = append(got, slices.Clone(row))
	}
	sameRows(t, touching(rows, times), got)
	var busy, wantBusy model.Time
	series.Draw(model.AllTime(), grain, func(s *table.Summary) {
		assert.Less(t, s.End-s.Start, grain)
		busy += s.Busy
	}, func(s *table.Span) { busy += s.Summary().Busy })
	for _, row := range rows {
		wantBusy += model.Time(row[table.Dur] * min(row[3], 1))
	}
	assert.Equal(t, wantBusy, busy)
}

func checkCursor(t *testing.T, cursor *table.Cursor, rows []table.Row, at model.Time) {
	index, _ := slices.BinarySearchFunc(rows, at+1, func(row table.Row, t model.Time) int { return cmp.Compare(row.End(), t) })
	rowAt := func(i int) table.Row {
		if i < 0 || i >= len(rows) {
			return nil
		}
		return rows[i]
	}
	require.Equal(t, rowAt(index), cursor.After(at))
	require.Equal(t, rowAt(index-1), cursor.Previous())
	require.Equal(t, rowAt(index), cursor.Next())
}

func TestTentativeRowsAreInOneSnapshotOnly(t *testing.T) {
	store := table.NewStore(budget.NewPool(0))
	w := store.NewWriter(spans)
	series := w.Series(table.Key{})
	series.Append(0, 5, 0, 1, 7)
	store.Tentatively(func() { series.Append(5, 2, 0, 2, 8) })
	first, second := w.Snapshot(), w.Snapshot()
	series.Append(5, 9, 0, 2, 7)
	assert.Equal(t, []table.Row{{0, 5, 0, 1, 7}, {5, 2, 0, 2, 8}}, scan(t, first, model.AllTime()))
	assert.Equal(t, []table.Row{{0, 5, 0, 1, 7}}, scan(t, second, model.AllTime()))
	assert.Equal(t, []table.Row{{0, 5, 0, 1, 7}, {5, 9, 0, 2, 7}}, scan(t, w.Snapshot(), model.AllTime()))
}

func TestRowsOutOfOrderAreStillFound(t *testing.T) {
	series := table.NewStore(budget.NewPool(0)).NewWriter(spans).Series(table.Key{})
	for start := int64(3000); start > 0; start-- {
		series.Append(start*10, 1, 0, 0, 0)
	}
	found := slices.Collect(series.Snapshot().Spans(model.Span{First: 500, Last: 505}))
	require.Len(t, found, 1)
	assert.EqualValues(t, 500, found[0].Start)
}

func TestAFullDiskIsAnErrorOfEveryScan(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	w := table.NewStore(budget.NewPool(1)).NewWriter(spans)
	fill(w, rand.New(rand.NewPCG(1, 2)), make([][]table.Row, 3), 60_000)
	err := w.Snapshot().Scan(t.Context(), model.AllTime(), func() func(table.Row) { return func(table.Row) {} })
	assert.ErrorContains(t, err, "the analyses do not fit in the memory budget, and cannot write a temporary file")
}

func TestTextsBeyondMemoryReadBack(t *testing.T) {
	store, ids := table.NewStore(budget.NewPool(1)), map[string]table.TextID{}
	for i := range 1000 {
		text := strconv.Itoa(i) + strings.Repeat("x", 30_000)
		ids[text] = store.Intern(text)
	}
	overflowed := 0
	for text, id := range ids {
		require.True(t, text == store.Text(id))
		if require.True(t, store.Same(id, store.Intern(text))); !id.Unique() {
			overflowed++
		}
	}
	assert.Greater(t, overflowed, 400)
}

func TestAStoreGivesItsMemoryBack(t *testing.T) {
	pool := budget.NewPool(1 << 30)
	fill(table.NewStore(pool).NewWriter(spans), rand.New(rand.NewPCG(1, 2)), make([][]table.Row, 3), 60_000)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return pool.Room() == pool.Size()
	}, time.Minute, 10*time.Millisecond)
}
