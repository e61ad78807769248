package table

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// Table is a snapshot of a [Writer]. It never changes, and is safe for concurrent
// use. After reading, check [Table.Err].
type Table struct {
	*shared
	series []*Series
	extent extent
}

// Schema describes the table.
func (s *shared) Schema() *Schema { return s.schema }

// Texts returns those that the table's cells refer to.
func (s *shared) Texts() *Texts { return s.store.Texts }

// Err is [Store.Err].
func (s *shared) Err() error { return s.store.Err() }

// Text returns what a cell of a text column stands for, or "" for [Null].
func (s *shared) Text(column int, cell int64) string {
	switch names := s.schema.Columns[column].Names; {
	case cell == Null:
		return ""
	case names != nil:
		return names[cell]
	default:
		return s.store.Text(TextID(cell))
	}
}

// All returns the series in the order that they were started in. It must not be changed.
func (t *Table) All() []*Series { return t.series }

// Series returns the one with a key, or nil, which reads as empty.
func (t *Table) Series(key Key) *Series {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if position, found := t.find(key); found && int(position) < len(t.series) {
		return t.series[position]
	}
	return nil
}

// Of returns the series whose keys have an ID, by lane and row.
func (t *Table) Of(id int64) (series []*Series) {
	if plain := t.Series(Key{ID: id}); plain != nil {
		series = append(series, plain)
	}
	t.mu.RLock()
	for _, position := range t.byID[id] {
		if int(position) < len(t.series) {
			series = append(series, t.series[position])
		}
	}
	t.mu.RUnlock()
	slices.SortFunc(series, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(a.key.Lane, b.key.Lane), cmp.Compare(a.key.Row, b.key.Row))
	})
	return series
}

// Len returns the number of rows, the partial ones too.
func (t *Table) Len() (n int64) {
	for _, s := range t.series {
		n += s.Len()
	}
	return n
}

// Scan passes on the rows that touch some times and are not partial, in no order.
// It calls start once for each core that it uses, one call at a time, and gives the
// function returned that core's rows. It reads only the segments that hold such times.
func (t *Table) Scan(ctx context.Context, times model.Span, start func() func(Row)) error {
	const tailsAtOnce = 256
	var (
		workers sync.WaitGroup
		next    atomic.Int64
	)
	jobs := t.extent.segments + (len(t.series)+tailsAtOnce-1)/tailsAtOnce
	for range max(min(runtime.GOMAXPROCS(0), jobs), 1) {
		visit := t.pageScanner(times, start())
		workers.Go(func() {
			var buffer []byte
			for job := int(next.Add(1) - 1); job < jobs && ctx.Err() == nil; job = int(next.Add(1) - 1) {
				if job < t.extent.segments {
					t.log.eachPage(job, t.extent, times, &buffer, visit)
					continue
				}
				first := (job - t.extent.segments) * tailsAtOnce
				for _, s := range t.series[first:min(first+tailsAtOnce, len(t.series))] {
					visit(s.tail)
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(ctx.Err(), t.Err())
}

func (t *Table) pageScanner(times model.Span, each func(Row)) func(page []byte) {
	// Spare cells keep two cores' rows off one cache line.
	row, partial := make(Row, t.width, t.width+16), t.schema.Partial
	return func(page []byte) {
		clear(row)
		for at := 0; at < len(page); {
			if at = nextRow(page, at, row); row.End() >= times.First && row.Start() <= times.Last && (partial == nil || !partial(row)) {
				each(row)
			}
		}
	}
}
