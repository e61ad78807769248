package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// source is some columns of a table as cells, for the group-by. Its texts are in a
// store of its own, since each stream's tables have their own numbers for them.
type source struct {
	from   *Table
	store  *table.Store
	schema table.Schema
	// readers holds one for each cell after ts and dur.
	readers []func(at cursor, texts *interner) func() int64
	// needsFloats is set once a field that is measured in whole numbers has had another.
	floats      bool
	needsFloats atomic.Bool
	// textual names a field that is measured, once it has had a text.
	textual atomic.Pointer[string]
}

func (t *Table) newSource() *source {
	return &source{from: t, store: table.NewStore(t.catalog.view.Budget()), schema: table.Schema{
		Columns: []table.Column{{Type: table.Time}, {Type: table.Duration}},
	}}
}

// withSource runs a job on a new source, and again if a field turns out to need floats.
func (t *Table) withSource(ctx context.Context, job func(*source) error) error {
	s := t.newSource()
	err := job(s)
	if s.needsFloats.Load() && ctx.Err() == nil {
		s = t.newSource()
		s.floats = true
		err = job(s)
	}
	return err
}

func (s *source) Schema() *table.Schema { return &s.schema }

func (s *source) Texts() *table.Texts { return s.store.Texts }

var errNeedsFloats = errors.New("a field does not fit in whole numbers")

func (s *source) Scan(ctx context.Context, times model.Span, start func() func(table.Row)) error {
	from := s.from
	if times != model.AllTime() {
		from = from.Touching(times)
	}
	var workers []func(table.Row)
	err := from.scan(ctx, func(worker int, at cursor) func() {
		for len(workers) <= worker {
			workers = append(workers, start())
		}
		each, read := workers[worker], s.bind(at)
		return func() { each(read()) }
	})
	if name := s.textual.Load(); name != nil {
		return notNumeric(*name)
	}
	if s.needsFloats.Load() {
		return errNeedsFloats
	}
	return cmp.Or(err, s.store.Err())
}

// bind returns what reads the cells of the row at a cursor.
func (s *source) bind(at cursor) func() table.Row {
	// Spare cells keep two cores' rows off one cache line.
	row, texts := make(table.Row, len(s.schema.Columns), len(s.schema.Columns)+16), &interner{texts: s.store.Texts}
	cells := make([]func() int64, len(s.readers))
	for i, reader := range s.readers {
		cells[i] = reader(at, texts)
	}
	return func() table.Row {
		row[table.TS], row[table.Dur] = at.times()
		for i, cell := range cells {
			row[i+2] = cell()
		}
		return row
	}
}

func (s *source) add(kind table.Type, reader func(at cursor, texts *interner) func() int64) int {
	s.schema.Columns, s.readers = append(s.schema.Columns, table.Column{Type: kind}), append(s.readers, reader)
	return len(s.schema.Columns) - 1
}

func (s *source) addStatic(column int) int {
	if !s.from.IsOfEvents() && column == table.Dur && s.from.Columns()[column].Name == "dur" {
		return table.Dur
	}
	return s.add(s.from.Columns()[column].Type, func(at cursor, texts *interner) func() int64 { return at.cell(column, texts) })
}

// key is the cells that hold one column exactly. A dynamic one takes three: a kind, a number and a text.
type key struct {
	column Column
	cells  []int
}

func (s *source) addKey(column int) key {
	k := key{column: s.from.Columns()[column]}
	if !k.column.Dynamic {
		k.cells = []int{s.addStatic(column)}
		return k
	}
	part := func(kind table.Type, cell func(model.Value, *interner) int64) {
		k.cells = append(k.cells, s.add(kind, func(at cursor, texts *interner) func() int64 {
			return func() int64 { return cell(normal(at.Value(column)), texts) }
		}))
	}
	part(table.Int, func(v model.Value, _ *interner) int64 { return int64(v.Kind()) })
	k.column.words = &words{byNumber: map[int64]string{}}
	k.cells = append(k.cells, s.add(table.Int, func(at cursor, _ *interner) func() int64 {
		learn := k.column.words.learner(at, column)
		return func() int64 {
			v := at.Value(column)
			if v.Kind() == model.KindFloat {
				return int64(math.Float64bits(v.Float()))
			} else if rank(v) == 1 {
				learn(v.Int())
			}
			return v.Int()
		}
	}))
	part(table.Text, func(v model.Value, texts *interner) int64 {
		if v.Kind() != model.KindText {
			return 0
		}
		return int64(texts.texts.InternBytes(v.Bytes()))
	})
	return k
}

// normal gives a number one kind, whether it was declared signed or not.
func normal(v model.Value) model.Value {
	if v.Kind() == model.KindUint && v.Int() >= 0 {
		return model.IntValue(v.Int())
	}
	return v
}

// value takes the key's own cells.
func (s *source) value(k key, cells []int64) model.Value {
	if !k.column.Dynamic {
		if k.column.Type == table.Text && cells[0] != table.Null {
			return Text(s.store.Text(table.TextID(cells[0])))
		}
		return numberOfCell(k.column.Type, cells[0])
	}
	switch bits := uint64(cells[1]); model.Kind(cells[0]) {
	case model.KindInt:
		return model.IntValue(cells[1])
	case model.KindUint:
		return model.UintValue(bits)
	case model.KindAddress:
		return model.AddressValue(bits)
	case model.KindFloat:
		return model.FloatValue(math.Float64frombits(bits))
	case model.KindText:
		return Text(s.store.Text(table.TextID(cells[2])))
	default:
		return model.Value{}
	}
}

// ErrNotNumeric is the error of measuring a column that holds text.
var ErrNotNumeric = errors.New("only numbers can be measured")

func notNumeric(name string) error { return fmt.Errorf("%s holds text, and %w", name, ErrNotNumeric) }

// addMeasure returns the cell of a column of numbers.
func (s *source) addMeasure(column int) (int, error) {
	c, kind := s.from.Columns()[column], table.Int
	switch {
	case c.IsText():
		return 0, notNumeric(c.Name)
	case !c.Dynamic:
		return s.addStatic(column), nil
	case s.floats:
		kind = table.Float
	}
	return s.add(kind, func(at cursor, _ *interner) func() int64 {
		return func() int64 {
			switch v := at.Value(column); {
			case v.Kind() == model.KindNone:
			case v.Kind() == model.KindText:
				s.textual.CompareAndSwap(nil, &c.Name)
			case s.floats:
				return table.FloatCell(v.Float())
			case v.Kind() == model.KindFloat || v.Int() == table.Null || v.Kind() != model.KindInt && v.Int() < 0:
				s.needsFloats.Store(true)
			default:
				return v.Int()
			}
			return table.Null
		}
	}), nil
}

func (s *source) typeOf(cell int) table.Type { return s.schema.Columns[cell].Type }
