package stream

import (
	"math/bits"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// Grid divides a span of time into the pixel columns of a timeline.
//
// Its edges are rounded to a power of two that is no wider than a column.
// That moves an event by less than a pixel, and lets summaries, whose buckets
// are powers of two as well, answer for each column exactly.
type Grid struct {
	// edges holds the first time of each column, and then the end of the last.
	edges []model.Time
	shift uint8
	// columns gives the column of each step of 1<<shift from the first edge.
	columns []int32

	start, length model.Time
	// shifted holds the same grid in the own times of streams that are moved.
	shifted sync.Map
}

// NewGrid divides the times from start up to start+length into at most the
// given number of columns: fewer if the span has fewer nanoseconds.
func NewGrid(start, length model.Time, columns int) *Grid {
	start = min(max(start, 2*minKey-2*MaxShift), maxKey+MaxShift)
	length = max(min(length, model.MaxTime-max(start, 0)-1<<60), 1)
	count := uint64(min(model.Time(max(columns, 1)), length))
	g := &Grid{start: start, length: length, edges: make([]model.Time, count+1), shift: uint8(bits.Len64(uint64(length)/count) - 1)}
	for x := range count + 1 {
		high, low := bits.Mul64(uint64(length), x)
		offset, _ := bits.Div64(high, low, count)
		g.edges[x] = (start + model.Time(offset)) >> g.shift << g.shift
	}
	// The last edge is rounded up, or the span's last events would be in no column.
	if g.edges[count] < start+length {
		g.edges[count] = g.edges[count].Add(1 << g.shift)
	}
	g.mapColumns()
	return g
}

// before returns the grid with the same columns for times that are earlier by
// an offset. Its edges are rounded anew, so they are within a column of g's.
func (g *Grid) before(offset model.Time) *Grid {
	if offset == 0 {
		return g
	}
	cached, ok := g.shifted.Load(offset)
	if !ok {
		cached, _ = g.shifted.LoadOrStore(offset, NewGrid(g.start.Add(-offset), g.length, g.Columns()))
	}
	moved, _ := cached.(*Grid)
	return moved
}

// align makes g the finest grid of equal power-of-two columns that covers a
// span with at most the given number of them.
func (g *Grid) align(span model.Span, columns int) {
	g.shift = uint8(bits.Len64(uint64(span.Last-span.First) / uint64(columns)))
	for span.Last>>g.shift-span.First>>g.shift >= model.Time(columns) {
		g.shift++
	}
	g.edges = g.edges[:0]
	for bucket := span.First >> g.shift; bucket <= span.Last>>g.shift+1; bucket++ {
		g.edges = append(g.edges, bucket<<g.shift)
	}
	g.mapColumns()
}

func (g *Grid) mapColumns() {
	g.columns = g.columns[:0]
	for x := range g.Columns() {
		for t := g.edges[x] >> g.shift; t < g.edges[x+1]>>g.shift; t++ {
			g.columns = append(g.columns, int32(x))
		}
	}
}

// Columns returns the number of columns.
func (g *Grid) Columns() int { return len(g.edges) - 1 }

// Column returns the times of one column.
func (g *Grid) Column(x int) model.Span {
	return model.Span{First: g.edges[x], Last: g.edges[x+1] - 1}
}

// Span returns the times of all the columns.
func (g *Grid) Span() model.Span {
	return model.Span{First: g.edges[0], Last: g.edges[len(g.edges)-1] - 1}
}

// ColumnAt returns the column that holds t, or the nearest one.
func (g *Grid) ColumnAt(t model.Time) int {
	span := g.Span()
	return g.columnOf(min(max(t, span.First), span.Last))
}

// columnOf returns the column of a time within the grid.
func (g *Grid) columnOf(t model.Time) int {
	return int(g.columns[uint64(t-g.edges[0])>>(g.shift&63)])
}
