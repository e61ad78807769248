package table

import (
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// Cursor moves through an ordered series, on one goroutine. It keeps a page
// decoded, so a look-up near the last one costs little.
type Cursor struct {
	series *Series
	length int64
	// index is the position among all rows: -1 before the first, and length after the last.
	index int64
	// cells holds count rows, from the one at position first on.
	cells        []int64
	first, count int64
}

// Cursor returns one that is before the first row.
func (s *Series) Cursor() *Cursor { return &Cursor{series: s, length: s.Len(), index: -1} }

// Row returns the row at the cursor, or nil if that is outside the series. It is
// valid until the cursor moves.
func (c *Cursor) Row() Row {
	if c.index < 0 || c.index >= c.length {
		return nil
	}
	if c.index < c.first || c.index >= c.first+c.count {
		c.load(func(n *node, first int64) bool { return c.index < first+n.Count })
		if c.count == 0 {
			return nil
		}
	}
	return c.row(c.index - c.first)
}

func (c *Cursor) row(inPage int64) Row {
	width := int64(c.series.width)
	return c.cells[inPage*width : (inPage+1)*width]
}

// Next moves on by a row, and returns it.
func (c *Cursor) Next() Row { return c.MoveTo(c.index + 1) }

// Previous moves back by a row, and returns it.
func (c *Cursor) Previous() Row { return c.MoveTo(c.index - 1) }

// Index returns the cursor's position among the rows.
func (c *Cursor) Index() int64 { return c.index }

// MoveTo goes to a position, and returns its row.
func (c *Cursor) MoveTo(index int64) Row {
	c.index = min(max(index, -1), c.length)
	return c.Row()
}

// After goes to the first row that ends after t, and returns it. That is the one
// that covers t, if any does.
func (c *Cursor) After(t model.Time) Row {
	if c.length == 0 {
		return nil
	}
	if c.count == 0 || c.row(c.count-1).End() <= t || c.first > 0 && c.row(0).Start() > t {
		c.load(func(n *node, _ int64) bool { return n.End > t })
	}
	if c.count == 0 || c.row(c.count-1).End() <= t {
		return c.MoveTo(c.length)
	}
	return c.MoveTo(c.first + int64(sort.Search(int(c.count), func(i int) bool { return c.row(int64(i)).End() > t })))
}

// At returns the row that covers t, or nil.
func (c *Cursor) At(t model.Time) Row {
	if row := c.After(t); row != nil && row.Start() <= t {
		return row
	}
	return nil
}

// load decodes the first page that is wanted, if any is. It leaves none after a fault.
func (c *Cursor) load(wanted func(n *node, first int64) bool) {
	s, first := c.series, int64(0)
	for nodes := s.roots; len(nodes) > 0; {
		n := &nodes[0]
		switch {
		case !wanted(n, first):
			nodes, first = nodes[1:], first+n.Count
		case n.height > 0:
			if nodes = nodesOfBytes(s.bytesOf(n)); len(nodes) == 0 {
				c.count = 0
			}
		case first == c.first && c.count > 0:
			return
		default:
			c.decode(s.bytesOf(n), first, n.Count)
			return
		}
	}
}

func (c *Cursor) decode(page []byte, first, count int64) {
	size := int(count) * c.series.width
	c.cells, c.first, c.count = slices.Grow(c.cells[:0], size)[:size], first, 0
	clear(c.row(0))
	for at := 0; at < len(page); c.count++ {
		row := c.row(c.count)
		if c.count > 0 {
			copy(row, c.row(c.count-1))
		}
		at = nextRow(page, at, row)
	}
}
