package table

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// Source is rows that can be scanned any number of times, with the same result: a
// [Table], a part of one, or rows that are made from events.
type Source interface {
	Schema() *Schema
	Texts() *Texts
	// Scan is as [Table.Scan].
	Scan(ctx context.Context, times model.Span, start func() func(Row)) error
}

// Predicate returns a test of rows, for use on one goroutine.
type Predicate func() func(Row) bool

type selection struct {
	Source
	times model.Span
	where Predicate
}

// Select returns the rows that touch some times and pass a test, which may be nil.
func Select(from Source, times model.Span, where Predicate) Source {
	return &selection{from, times, where}
}

func (s *selection) Scan(ctx context.Context, times model.Span, start func() func(Row)) error {
	if times.Empty() || s.times.Empty() {
		return nil
	}
	// A long row can touch two ranges that do not overlap. It then touches what lies between.
	both := model.Span{First: max(times.First, s.times.First), Last: min(times.Last, s.times.Last)}
	read := both
	if both.Empty() {
		read.Last = both.First
	}
	return s.Source.Scan(ctx, read, func() func(Row) {
		each := start()
		if s.where == nil && !both.Empty() {
			return each
		}
		passes := func(Row) bool { return true }
		if s.where != nil {
			passes = s.where()
		}
		return func(row Row) {
			if row.Start() <= both.Last && passes(row) {
				each(row)
			}
		}
	})
}

type extended struct {
	Source
	schema *Schema
}

func (e *extended) Schema() *Schema { return e.schema }

// Extend returns the same rows with one more computed column, and that column's position.
func Extend(from Source, computed Column) (with Source, column int) {
	schema := *from.Schema()
	schema.Columns = append(slices.Clip(schema.Columns), computed)
	return &extended{from, &schema}, len(schema.Columns) - 1
}

type someIDs struct {
	*Table
	ids []int64
}

// Only returns the rows of the series whose keys have any of some distinct IDs. A scan reads no others.
func (t *Table) Only(ids ...int64) Source { return &someIDs{t, ids} }

func (o *someIDs) Scan(ctx context.Context, times model.Span, start func() func(Row)) error {
	visit := o.pageScanner(times, start())
	for _, id := range o.ids {
		for _, s := range o.Of(id) {
			s.walk(s.roots, times, nil, func(page []byte) bool {
				visit(page)
				return ctx.Err() == nil
			})
		}
	}
	return cmp.Or(ctx.Err(), o.Err())
}

// TextOf returns what a cell of a text column stands for, or "" for [Null].
func TextOf(from Source, column int, cell int64) string {
	switch names := from.Schema().Columns[column].Names; {
	case cell == Null:
		return ""
	case names != nil:
		return names[cell]
	default:
		return from.Texts().Text(TextID(cell))
	}
}

// CompareCells orders two cells of a column by their values, with [Null] first.
func CompareCells(from Source, column int, a, b int64) int {
	switch kind := from.Schema().Columns[column].Type; {
	case a == b:
		return 0
	case a == Null || b == Null:
		return cmp.Compare(a, b)
	case kind == Text:
		return strings.Compare(TextOf(from, column, a), TextOf(from, column, b))
	case kind == Float:
		return cmp.Compare(FloatOf(a), FloatOf(b))
	default:
		return cmp.Compare(a, b)
	}
}

// CompareRows orders rows by time, and then by their other stored cells.
func CompareRows(from Source, a, b Row) int {
	if a[TS] != b[TS] {
		return cmp.Compare(a[TS], b[TS])
	}
	columns, slot := from.Schema().Columns, 0
	for i := range columns {
		if columns[i].Compute != nil {
			continue
		}
		if a[slot] != b[slot] {
			if order := CompareCells(from, i, a[slot], b[slot]); order != 0 {
				return order
			}
		}
		slot++
	}
	return 0
}

// reader reads a column on one goroutine, with no call if the column is stored.
type reader struct {
	slot    int
	compute func(Row) int64
}

func (r *reader) cell(row Row) int64 {
	if r.compute != nil {
		return r.compute(row)
	}
	return row[r.slot]
}

func newReader(schema *Schema, column int) reader {
	if compute := schema.Columns[column].Compute; compute != nil {
		return reader{compute: compute()}
	}
	return reader{slot: countStored(schema.Columns[:column])}
}

// numberReader reads a column as integers that are in the order of its values. NaN reads as [Null].
func numberReader(schema *Schema, column int) reader {
	r := newReader(schema, column)
	if schema.Columns[column].Type != Float {
		return r
	}
	return reader{compute: func(row Row) int64 {
		cell := r.cell(row)
		f := FloatOf(cell)
		switch {
		case cell == Null || math.IsNaN(f):
			return Null
		case f < 0:
			return -int64(math.Float64bits(-f))
		default:
			return int64(math.Float64bits(math.Abs(f)))
		}
	}}
}

func floatOfNumber(n int64) float64 {
	if n < 0 {
		return -math.Float64frombits(uint64(-n))
	}
	return math.Float64frombits(uint64(n))
}

// cellOfNumber is the reverse of a [numberReader].
func cellOfNumber(kind Type, n int64) int64 {
	if kind == Float && n != Null {
		return FloatCell(floatOfNumber(n))
	}
	return n
}

// WorkingMemory returns the bytes that one question about some rows may take.
func WorkingMemory(from Source) int64 { return from.Texts().overflow.store.pool.Size() / 2 }

// scanAll is [Source.Scan] of all times, and fails if a text could not be read back.
func scanAll(ctx context.Context, from Source, start func() func(Row)) error {
	err := from.Scan(ctx, model.AllTime(), start)
	return cmp.Or(context.Cause(ctx), err, textsErr(from))
}

func textsErr(from Source) error { return from.Texts().overflow.store.Err() }

// NewStoreBeside returns a store that shares the budget of some rows.
func NewStoreBeside(other Source) *Store { return NewStore(other.Texts().overflow.store.pool) }
