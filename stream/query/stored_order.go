package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// A stored table is put in order a window of time at a time: its series are searched
// for the rows that start in the window, and those are sorted. A merge would need a
// decoded page for each of 100,000 series, and not all series are in order themselves.
type sorter struct {
	within *limits
	parts  []sortedPart
	// window holds the starts that are wanted. It shrinks whenever there are twice maxRows.
	window  model.Span
	maxRows int
	// crowded is the number of rows at which it shrinks next.
	crowded int
	rows    []sortedRow
	cells   []int64
	spare   []int64
	// next is at most the first start after the window.
	next model.Time
}

type sortedPart struct {
	cursor storedCursor
	series []*table.Series
	width  int
	visit  func() bool
}

type sortedRow struct {
	start model.Time
	// at is its place in the cells.
	at, part int32
}

func (s *storedRows) inOrder(ctx context.Context, within *limits, start func(at cursor) func() bool) error {
	o, series := &sorter{within: within, window: model.AllTime(), parts: make([]sortedPart, 0, len(s.parts))}, 0
	for _, p := range s.parts {
		if within.allows(p.Stream) {
			o.parts = append(o.parts, sortedPart{cursor: storedCursor{storedPart: p}, series: p.seriesWithin(within)})
			last := &o.parts[len(o.parts)-1]
			last.visit, series = start(&last.cursor), series+len(last.series)
		}
	}
	// A window costs a page of each series, besides its own rows.
	const minRows, rowsPerSeries, rowBytes, maxCells = 4096, 64, 512, 1 << 24
	o.maxRows = int(max(min(int64(series)*rowsPerSeries, s.memory/rowBytes, maxCells), minRows))
	for more := true; more; more = o.advance() {
		if o.collect(ctx); o.err(ctx) != nil || !o.emit(ctx) {
			break
		}
	}
	return o.err(ctx)
}

func (p *storedPart) seriesWithin(within *limits) (series []*table.Series) {
	ids, limited := p.keys(within)
	if !limited {
		return p.Table.All()
	}
	for _, id := range ids {
		series = append(series, p.Table.Of(id)...)
	}
	return series
}

func (o *sorter) err(ctx context.Context) error {
	for i := range o.parts {
		if err := o.parts[i].cursor.Table.Err(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (o *sorter) collect(ctx context.Context) {
	o.rows, o.cells, o.crowded, o.next = o.rows[:0], o.cells[:0], 2*o.maxRows, model.MaxTime
	for i := range o.parts {
		p := &o.parts[i]
		offset, partial, times := model.Time(p.cursor.offset), p.cursor.Table.Schema().Partial, p.cursor.ownTimes(o.within)
		if o.window.First.Add(-offset) > times.Last {
			continue
		}
		times.First = max(times.First, o.window.First.Add(-offset))
		enter := func(run *table.Summary) bool { return !o.isLater(run.Start + offset) }
		for _, series := range p.series {
			if ctx.Err() != nil {
				return
			}
			for row := range series.Search(times, enter) {
				start := row.Start() + offset
				if o.isLater(start) {
					if series.Ordered() {
						break
					}
				} else if start >= o.window.First && (partial == nil || !partial(row)) {
					o.rows, o.cells, p.width = append(o.rows, sortedRow{start, int32(len(o.cells)), int32(i)}), append(o.cells, row...), len(row)
					if len(o.rows) >= o.crowded {
						o.shrink()
					}
				}
			}
		}
	}
}

// isLater reports whether a start is after the window, and notes it if so.
func (o *sorter) isLater(start model.Time) bool {
	if start > o.window.Last {
		o.next = min(o.next, start)
	}
	return start > o.window.Last
}

// shrink drops about the later half of the rows.
func (o *sorter) shrink() {
	var sample [63]model.Time
	for i := range sample {
		sample[i] = o.rows[i*(len(o.rows)/len(sample))].start
	}
	slices.Sort(sample[:])
	o.window.Last, o.spare = sample[len(sample)/2], o.spare[:0]
	kept := o.rows[:0]
	for _, row := range o.rows {
		if !o.isLater(row.start) {
			kept, o.spare = append(kept, sortedRow{row.start, int32(len(o.spare)), row.part}), append(o.spare, o.cellsOf(row)...)
		}
	}
	// Rows with one start stay together, however many they are.
	o.rows, o.cells, o.spare, o.crowded = kept, o.spare, o.cells, max(2*o.maxRows, len(kept)/2*3)
}

func (o *sorter) cellsOf(row sortedRow) table.Row { return o.cells[row.at:][:o.parts[row.part].width] }

// emit reports whether more rows are wanted.
func (o *sorter) emit(ctx context.Context) bool {
	slices.SortFunc(o.rows, func(a, b sortedRow) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		if a.part != b.part {
			return int(a.part - b.part)
		}
		// The longer comes first, since it is around the other.
		x, y := o.cellsOf(a), o.cellsOf(b)
		return cmp.Or(cmp.Compare(y[table.Dur], x[table.Dur]), table.CompareRows(o.parts[a.part].cursor.Table, x, y))
	})
	for i, row := range o.rows {
		p := &o.parts[row.part]
		if p.cursor.row = o.cellsOf(row); !p.visit() || i%1024 == 0 && ctx.Err() != nil {
			return false
		}
	}
	return true
}

// advance moves on to a window that should hold maxRows, and reports false after the last.
func (o *sorter) advance() bool {
	if o.next == model.MaxTime {
		return false
	}
	width := 1.0
	if len(o.rows) > 0 {
		width = float64(o.window.Last) - float64(o.rows[0].start) + 1
	}
	const widest = 1 << 62
	width *= float64(o.maxRows) / float64(len(o.rows)+1)
	o.window = model.Span{First: o.next, Last: o.next.Add(model.Time(min(width, widest)))}
	return true
}
