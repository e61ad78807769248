package table

import (
	"context"
	"slices"
)

// Order returns a comparison of rows, for use on one goroutine.
type Order func() func(a, b Row) int

// Greatest puts the rows with the greatest values in a column first, and [Null] last.
func Greatest(from Source, column int) Order { return byColumn(from, column, -1) }

// Least puts the rows with the least values in a column first, and [Null] last.
func Least(from Source, column int) Order { return byColumn(from, column, 1) }

func byColumn(from Source, column, sign int) Order {
	return func() func(a, b Row) int {
		r, kind := newReader(from.Schema(), column), from.Schema().Columns[column].Type
		return func(a, b Row) int {
			switch x, y := r.cell(a), r.cell(b); {
			case x == y:
				return 0
			case x == Null:
				return 1
			case y == Null:
				return -1
			case kind == Text || kind == Float:
				return sign * CompareCells(from, column, x, y)
			case x < y:
				return -sign
			default:
				return sign
			}
		}
	}
}

// Top returns the first n rows in some order, or all for 0, and how many there are.
// Rows that the order finds equal go by [CompareRows], as all do if it is nil.
func Top(ctx context.Context, from Source, n int, order Order) (rows []Row, seen int64, err error) {
	var parts []*top
	err = scanAll(ctx, from, func() func(Row) {
		t := &top{from: from, n: n, order: func(_, _ Row) int { return 0 }}
		if parts = append(parts, t); order != nil {
			t.order = order()
		}
		return t.add
	})
	if err != nil || len(parts) == 0 {
		return nil, 0, err
	}
	all := parts[0]
	for _, t := range parts[1:] {
		all.kept, all.seen = append(all.kept, t.kept...), all.seen+t.seen
	}
	all.trim()
	return all.kept, all.seen, textsErr(from)
}

// top keeps the first n rows that one core has seen, in memory for twice as many.
type top struct {
	from  Source
	n     int
	order func(a, b Row) int
	kept  []Row
	// last is the nth of those seen by the last trim.
	last Row
	seen int64
}

func (t *top) compare(a, b Row) int {
	if order := t.order(a, b); order != 0 {
		return order
	}
	return CompareRows(t.from, a, b)
}

func (t *top) add(row Row) {
	if t.seen++; t.last != nil && t.compare(row, t.last) >= 0 {
		return
	}
	// A row that was trimmed off lends its memory.
	t.kept = slices.Grow(t.kept, 1)[:len(t.kept)+1]
	t.kept[len(t.kept)-1] = append(t.kept[len(t.kept)-1][:0], row...)
	if t.n > 0 && len(t.kept)/2 >= t.n {
		t.trim()
	}
}

func (t *top) trim() {
	if slices.SortFunc(t.kept, t.compare); t.n > 0 && len(t.kept) >= t.n {
		t.kept, t.last = t.kept[:t.n], t.kept[t.n-1]
	}
}
