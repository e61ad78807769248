package sql

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
)

// index is a copy of the columns that a join reads, in a series for each hash of those
// that it matches. SQLite makes no index of a virtual table, and would read the whole
// of it for each outer row. Like any table, it goes to disk beyond the budget.
type index struct {
	rows    *table.Table
	buckets uint64
	// cells holds the position in a row of each column that is used.
	cells []int
}

// A row is ts, dur, the kinds of its values at two bits each, and then their cells.
const (
	kindsCell  = table.Dur + 1
	firstCell  = kindsCell + 1
	maxIndexed = table.MaxColumns - firstCell
)

const (
	isNull = iota
	isInt
	isFloat
	isText
)

func (v *virtual) newIndex(used, equal []int) (*index, error) {
	const rowsPerBucket, bytesPerBucket, maxBuckets = 16, 16 << 10, 1 << 16
	x := &index{
		buckets: uint64(min(v.size/rowsPerBucket, v.Catalog.WorkingMemory()/bytesPerBucket, maxBuckets)) + 1,
		cells:   make([]int, len(v.table.Columns())+1),
	}
	used = slices.DeleteFunc(slices.Clone(used), func(column int) bool { return column == v.tsEnd })
	for i, column := range used {
		x.cells[column] = i
	}
	store, cells := table.NewStore(v.Catalog.View().Budget()), make([]int64, firstCell+len(used))
	w := store.NewWriter(&table.Schema{Columns: make([]table.Column, len(cells))})
	series := make([]*table.Appender, x.buckets)
	err := v.table.Each(v.ctx, func(row query.Row) bool {
		place := row.Place()
		cells[table.TS], cells[table.Dur], cells[kindsCell] = int64(place.Start), int64(place.End-place.Start), 0
		for i, column := range used {
			kind, cell := pack(row.Value(column), store.Texts)
			cells[kindsCell], cells[firstCell+i] = cells[kindsCell]|kind<<(2*i), cell
		}
		bucket := hashOfColumns(row, equal) % x.buckets
		if series[bucket] == nil {
			series[bucket] = w.Series(table.Key{ID: int64(bucket)})
		}
		series[bucket].Append(cells...)
		return store.Err() == nil
	})
	x.rows = w.Snapshot()
	return x, cmp.Or(err, store.Err())
}

func pack(value model.Value, texts *table.Texts) (kind, cell int64) {
	switch value.Kind() {
	case model.KindNone:
		return isNull, 0
	case model.KindFloat:
		return isFloat, table.FloatCell(value.Float())
	case model.KindText:
		return isText, int64(texts.InternBytes(value.Bytes()))
	default:
		return isInt, value.Int()
	}
}

func (x *index) each(want *lookUp, yield func(query.Row) bool) error {
	at := &indexRow{index: x}
	for at.row = range x.rows.Series(table.Key{ID: int64(want.hash % x.buckets)}).Over(want.times) {
		if hashOfColumns(at, want.equal) == want.hash && !yield(at) {
			break
		}
	}
	return x.rows.Err()
}

type indexRow struct {
	*index
	row table.Row
}

func (r *indexRow) Place() query.Place { return query.Place{Start: r.row.Start(), End: r.row.End()} }

func (r *indexRow) Value(column int) model.Value {
	position := r.cells[column]
	switch cell := r.row[firstCell+position]; r.row[kindsCell] >> (2 * position) & 3 {
	case isInt:
		return model.IntValue(cell)
	case isFloat:
		return model.FloatValue(table.FloatOf(cell))
	case isText:
		return query.Text(r.rows.Texts().Text(table.TextID(cell)))
	default:
		return model.Value{}
	}
}
