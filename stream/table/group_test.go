package table_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

const (
	colID = iota + 2
	colName
	colValue
	colLevel
	colOdd
)

var measured = &table.Schema{Name: "measured", Key: "id", Columns: []table.Column{
	{Name: "ts", Type: table.Time}, {Name: "dur", Type: table.Duration}, {Name: "id"}, {Name: "name", Type: table.Text},
	{Name: "value"}, {Name: "level", Type: table.Float},
	{Name: "odd", Hidden: true, Compute: func() func(table.Row) int64 { return func(r table.Row) int64 { return r[colID] & 1 } }},
}}

func randomRows(poolBytes int64, count int) (*table.Table, []table.Row) {
	random, store := rand.New(rand.NewPCG(1, 2)), table.NewStore(budget.NewPool(poolBytes))
	w, rows := store.NewWriter(measured), []table.Row{}
	for i := range count {
		value := []int64{table.Null, 7, random.Int64N(100) - 50, random.Int64() >> (20 + random.IntN(40))}[random.IntN(4)]
		row := table.Row{
			int64(i / 2 * 10), int64(random.ExpFloat64() * 3000), int64(random.IntN(1 + random.IntN(12))),
			int64(store.Intern("zyx"[random.IntN(3):])), value, table.FloatCell(float64(random.IntN(4000)-1000) / 8),
		}
		w.Series(table.Key{ID: row[colID]}).Append(row...)
		rows = append(rows, row)
	}
	return w.Snapshot(), rows
}

func TestGroupByAgreesWithSorting(t *testing.T) {
	// The smaller budget holds only a few of the values.
	for _, poolBytes := range []int64{0, 400 << 10} {
		from, rows := randomRows(poolBytes, 60_000)
		for _, by := range [][]int{nil, {colOdd}, {colName, colID}} {
			how := table.Grouping{By: by, Of: []int{table.Dur, colValue, colLevel}, Percentiles: []float64{99.9, 0, 50, 90, 100}}
			times := model.Span{First: 5000, Last: 280_000}
			groups, err := table.GroupBy(t.Context(), table.Select(from, times, func() func(table.Row) bool {
				return func(r table.Row) bool { return r[colID] != 3 }
			}), how)
			require.NoError(t, err)

			keyText := func(cell func(i int) int64) (text string) {
				for i, column := range by {
					if column == colName {
						text += from.Text(column, cell(i)) + " "
					} else {
						text += fmt.Sprintf("%03d ", cell(i))
					}
				}
				return text
			}
			want := map[string][]table.Row{}
			for _, row := range touching(rows, times) {
				if key := keyText(func(i int) int64 { return measured.Cell(by[i])(row) }); row[colID] != 3 {
					want[key] = append(want[key], row)
				}
			}
			require.Len(t, groups, len(want))
			for i, key := range slices.Sorted(maps.Keys(want)) {
				require.Equal(t, key, keyText(func(j int) int64 { return groups[i].Key[j] }))
				require.EqualValues(t, len(want[key]), groups[i].Count)
				for j, column := range how.Of {
					require.Equal(t, statsBySorting(from, want[key], column), groups[i].Of[j], "%s of %d", key, column)
				}
			}
		}
	}
}

func statsBySorting(from table.Source, rows []table.Row, column int) table.Stats {
	number := func(r table.Row) float64 { return float64(r[column]) }
	if column == colLevel {
		number = func(r table.Row) float64 { return table.FloatOf(r[column]) }
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r table.Row) bool { return r[column] == table.Null })
	slices.SortFunc(rows, func(a, b table.Row) int {
		return cmp.Or(cmp.Compare(number(a), number(b)), table.CompareRows(from, b, a))
	})
	n := len(rows)
	s := table.Stats{Count: int64(n), Min: rows[0][column], Max: rows[n-1][column], MaxRow: rows[n-1]}
	for _, perMille := range []int{999, 0, 500, 900, 1000} {
		s.Percentiles = append(s.Percentiles, rows[max((n*perMille+999)/1000-1, 0)][column])
	}
	var sum float64
	for _, row := range rows {
		s.Sum, sum = s.Sum+row[column], sum+number(row)
	}
	if s.Mean = float64(s.Sum) / float64(n); column == colLevel {
		s.Sum, s.Mean = table.FloatCell(sum), sum/float64(n)
	}
	return s
}

func tableOf(column int, cells ...int64) *table.Table {
	w := table.NewStore(budget.NewPool(0)).NewWriter(measured)
	for i, cell := range cells {
		row := make(table.Row, colOdd)
		row[table.TS], row[column] = int64(i), cell
		w.Series(table.Key{}).Append(row...)
	}
	return w.Snapshot()
}

func floatCells(numbers ...float64) (cells []int64) {
	for _, f := range numbers {
		cells = append(cells, table.FloatCell(f))
	}
	return cells
}

func TestSumsAtTheEdges(t *testing.T) {
	of := func(column int, cells ...int64) table.Stats {
		groups, err := table.GroupBy(t.Context(), tableOf(column, cells...), table.Grouping{Of: []int{column}, Percentiles: []float64{50}})
		require.NoError(t, err)
		return groups[0].Of[0]
	}
	overflowed := of(colValue, math.MaxInt64, math.MaxInt64)
	assert.EqualValues(t, table.Null, overflowed.Sum)
	assert.InEpsilon(t, float64(math.MaxInt64), overflowed.Mean, 1e-15)
	assert.EqualValues(t, math.MaxInt64-5, of(colValue, math.MaxInt64, 5, -10).Sum)
	assert.Equal(t, table.FloatCell(1), of(colLevel, floatCells(1e300, 1, math.NaN(), -1e300)...).Sum)
	assert.Equal(t, table.FloatCell(math.Inf(-1)), of(colLevel, floatCells(1, math.Inf(-1))...).Sum)
	none := of(colValue, table.Null)
	assert.Equal(t, []int64{0, table.Null, table.Null, table.Null}, []int64{none.Count, none.Sum, none.Max, none.Percentiles[0]})
}

func TestGroupByJoinsEqualTextsWithDifferentIDs(t *testing.T) {
	const names = 200_000
	store := table.NewStore(budget.NewPool(0))
	w := store.NewWriter(measured)
	for i := range 2 * names {
		w.Series(table.Key{}).Append(int64(i), 0, 0, int64(store.Intern(strconv.Itoa(i%names))), 0, 0)
	}
	require.False(t, store.Intern(strconv.Itoa(names-1)).Unique())
	groups, err := table.GroupBy(t.Context(), w.Snapshot(), table.Grouping{By: []int{colName}})
	require.NoError(t, err)
	assert.Equal(t, names, len(groups)) //nolint:testifylint // Len would print them all.
}

func TestGroupByStops(t *testing.T) {
	from, _ := randomRows(200<<10, 20_000)
	_, err := table.GroupBy(t.Context(), from, table.Grouping{By: []int{table.TS}})
	require.ErrorIs(t, err, table.ErrTooManyGroups)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = table.GroupBy(ctx, from, table.Grouping{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestTop(t *testing.T) {
	from, rows := randomRows(0, 30_000)
	slices.SortFunc(rows, func(a, b table.Row) int {
		return cmp.Or(cmp.Compare(b[colValue], a[colValue]), table.CompareRows(from, a, b))
	})
	for _, n := range []int{1, 100, 20_000, 0} {
		got, seen, err := table.Top(t.Context(), from, n, table.Greatest(from, colValue))
		require.NoError(t, err)
		assert.EqualValues(t, len(rows), seen)
		sameRows(t, rows[:cmp.Or(n, len(rows))], got)
	}
}

func TestSelectionsCompose(t *testing.T) {
	from, rows := randomRows(0, 5000)
	early, late := model.Span{First: 100, Last: 9000}, model.Span{First: 10_000, Last: 11_000}
	want := slices.DeleteFunc(touching(touching(rows, early), late), func(r table.Row) bool { return r[colID] != 1 })
	slices.SortFunc(want, func(a, b table.Row) int { return table.CompareRows(from, a, b) })
	got, _, err := table.Top(t.Context(), table.Select(table.Select(from.Only(1), early, nil), late, nil), 0, nil)
	require.NoError(t, err)
	require.NotEmpty(t, want)
	sameRows(t, want, got)
}

func TestHistogram(t *testing.T) {
	bars := func(from *table.Table, column int) (bars []int64) {
		buckets, err := table.Histogram(t.Context(), from, column, 1000)
		require.NoError(t, err)
		for _, b := range buckets {
			_, seen, err := table.Top(t.Context(), table.Select(from, model.AllTime(), b.Where), 1, nil)
			require.NoError(t, err)
			assert.Equal(t, b.Count, seen)
			bars = append(bars, b.From, b.Under, b.Count)
		}
		return bars
	}
	assert.Equal(t, []int64{-2000, -1000, 1, -1000, 0, 1, 0, 1000, 2, 1000, 2000, 1, 2000, 4000, 0, 4000, 8000, 1},
		bars(tableOf(colValue, -1001, -1000, 0, 999, 1000, 4000, table.Null), colValue))
	assert.Equal(t, []int64{1000 << 53, math.MaxInt64, 1}, bars(tableOf(colValue, math.MaxInt64), colValue))
	f := table.FloatCell
	assert.Equal(t, []int64{f(-4), f(-2), 1, f(0.25), f(0.5), 1, f(0.5), f(1), 0, f(1), f(2), 1},
		bars(tableOf(colLevel, floatCells(-4, 0.3, 1)...), colLevel))
}

func BenchmarkGroupBy(b *testing.B) {
	from, _ := randomRows(0, 1_000_000)
	for name, percentiles := range map[string][]float64{"sums": nil, "percentiles": {50, 90, 99}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := table.GroupBy(b.Context(), from, table.Grouping{By: []int{colID, colName}, Of: []int{table.Dur}, Percentiles: percentiles})
				require.NoError(b, err)
			}
		})
	}
}
