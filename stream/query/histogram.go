package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Histogram is a row for each range of a column's values, in each group: the columns
// that the rows were grouped by, from, under and count. Each range is twice the one
// before, from a microsecond for a length of time and from 1 for any other number.
type Histogram struct {
	keys
	all     []Column
	buckets []table.Bucket
	of      int
	kind    table.Type
}

// Histogram counts the values of a column, apart for each group of some others.
func (t *Table) Histogram(ctx context.Context, by []int, of int) (*Histogram, error) {
	h := &Histogram{of: of}
	err := t.withSource(ctx, func(s *source) error {
		h.keys = newKeys(s, by)
		cell, err := s.addMeasure(of)
		if err != nil {
			return err
		}
		unit := int64(1)
		if h.kind = s.typeOf(cell); h.kind == table.Duration && t.catalog.Unit() == model.Nanoseconds {
			unit = 1000
		}
		h.buckets, err = table.Histogram(ctx, s, cell, unit, h.cells...)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(h.buckets, func(a, b table.Bucket) int { return h.compare(a.Key, b.Key) })
	h.all = h.before([]Column{{Name: "from", Type: h.kind}, {Name: "under", Type: h.kind}, {Name: "count"}})
	return h, h.Err()
}

// Columns returns them in order.
func (h *Histogram) Columns() []Column { return h.all }

// Len returns the number of ranges.
func (h *Histogram) Len() int { return len(h.buckets) }

// Value returns one cell.
func (h *Histogram) Value(bucket, column int) model.Value {
	switch b := &h.buckets[bucket]; column - len(h.each) {
	case 0:
		return numberOfCell(h.kind, b.From)
	case 1:
		return numberOfCell(h.kind, b.Under)
	case 2:
		return model.IntValue(b.Count)
	default:
		return h.value(b.Key, column)
	}
}

// Rows returns those in the ranges from one to another, of the first one's group.
func (h *Histogram) Rows(first, last int) *Table {
	from, under := h.Value(first, len(h.each)), h.Value(last, len(h.each)+1)
	// The last range of all has no end.
	endless := under.Kind() == model.KindInt && under.Int() == math.MaxInt64 || math.IsInf(under.Float(), 1)
	column, format := h.from.Columns()[h.of], h.from.Format()
	about := fmt.Sprintf("%s from %s to under %s", column.Name, format.Text(column, from), format.Text(column, under))
	return h.rows(h.buckets[first].Key).Where(about, func(row Row) bool {
		value := row.Value(h.of)
		return Compare(value, from) >= 0 && (endless || Compare(value, under) < 0)
	})
}
