package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Result is rows in memory.
type Result interface {
	Columns() []Column
	Len() int
	Value(row, column int) model.Value
}

// Order says how rows are sorted. Equal ones go by time, and unknown values come last.
type Order struct {
	Column     int
	Descending bool
}

// Page is some rows of a table, in memory.
type Page struct {
	// Total is the number of rows in the whole table.
	Total  int64
	Places []Place

	columns []Column
	values  [][]model.Value
}

// Columns returns them in order.
func (p *Page) Columns() []Column { return p.columns }

// Len returns the number of rows.
func (p *Page) Len() int { return len(p.values) }

// Value returns one cell.
func (p *Page) Value(row, column int) model.Value { return p.values[row][column] }

var errPageTooFar = errors.New("that page is too far down to sort within the memory budget: narrow the table, or reverse its order")

// Page returns up to n rows in some order, after skipping some. One scan finds their
// times and what they are sorted by, and a second one, of those times, reads the rest.
func (t *Table) Page(ctx context.Context, order Order, skip, n int) (Page, error) {
	const bytesPerRow = 1 << 10
	page, s := Page{columns: t.Columns()}, t.newSource()
	if int64(skip+n) > t.catalog.WorkingMemory()/bytesPerRow {
		return page, errPageTooFar
	}
	k := s.addKey(order.Column)
	value := func(row table.Row) model.Value { return s.value(k, row[k.cells[0]:]) }
	compare := func(a, b table.Row) int {
		return cmp.Or(compareInOrder(value(a), value(b), order.Descending), cmp.Compare(a[table.TS], b[table.TS]), cmp.Compare(b[table.Dur], a[table.Dur]))
	}
	top, total, err := table.Top(ctx, s, max(skip+n, 1), func() func(a, b table.Row) int { return compare })
	if page.Total = total; err != nil || len(top) <= skip || n == 0 {
		return page, err
	}
	// Rows that are equal to the first may be on the page before.
	first := skip
	for first > 0 && compare(top[first-1], top[skip]) == 0 {
		first--
	}
	found, err := t.rowsAmong(ctx, s, top[first:], compare)
	for _, row := range found[min(skip-first, len(found)):min(len(top)-first, len(found))] {
		page.values, page.Places = append(page.values, row.values), append(page.Places, row.place)
	}
	return page, err
}

type wholeRow struct {
	// rank is a position among the wanted ones.
	rank   int
	values []model.Value
	place  Place
}

// rowsAmong returns, in order, the rows whose cells are equal to any of some sorted ones.
func (t *Table) rowsAmong(ctx context.Context, s *source, wanted []table.Row, compare func(a, b table.Row) int) (found []wholeRow, err error) {
	times, starts := model.NoTime(), map[int64]bool{}
	for _, row := range wanted {
		times, starts[row[table.TS]] = times.Union(model.Span{First: row.Start(), Last: row.Start()}), true
	}
	var mu sync.Mutex
	err = t.Touching(times).scan(ctx, func(_ int, at cursor) func() {
		read := s.bind(at)
		return func() {
			if ts, _ := at.times(); !starts[ts] {
				return
			}
			rank, isWanted := slices.BinarySearchFunc(wanted, read(), compare)
			if !isWanted {
				return
			}
			row := wholeRow{rank, make([]model.Value, len(t.Columns())), at.Place()}
			for i := range row.values {
				row.values[i] = Keep(at.Value(i))
			}
			mu.Lock()
			defer mu.Unlock()
			// Any number of rows can be equal.
			if found = append(found, row); len(found) > 2*len(wanted) {
				found = firstRows(found, len(wanted))
			}
		}
	})
	if err = cmp.Or(err, s.store.Err()); err != nil {
		return nil, err
	}
	return firstRows(found, len(wanted)), nil
}

func firstRows(rows []wholeRow, n int) []wholeRow {
	slices.SortFunc(rows, func(a, b wholeRow) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), slices.CompareFunc(a.values, b.values, Compare))
	})
	return rows[:min(n, len(rows))]
}
