package table

import (
	"iter"

	"github.com/tracefin/tracefin/model"
)

// Series is the rows of one key, as they were appended. It never changes, and is
// safe for concurrent use. A nil Series is empty.
type Series struct {
	*shared
	key        Key
	roots      []node
	tail       []byte
	disordered bool
}

// Key returns the series' own.
func (s *Series) Key() Key { return s.key }

// Ordered reports whether no row starts or ends before an earlier one does.
func (s *Series) Ordered() bool { return s == nil || !s.disordered }

// Len returns the number of rows.
func (s *Series) Len() (n int64) {
	if s != nil {
		for i := range s.roots {
			n += s.roots[i].Count
		}
	}
	return n
}

// Whole returns the summary of all the rows.
func (s *Series) Whole() Summary {
	whole := noRows()
	if s != nil {
		for i := range s.roots {
			whole.join(&s.roots[i].Summary)
		}
	}
	return whole
}

func (s *Series) bytesOf(n *node) []byte {
	if n.at == inTail {
		return s.tail
	}
	return s.log.read(n.at, int(n.size))
}

// walk visits the pages that touch some times, below the nodes that enter accepts,
// until visit reports false.
func (s *Series) walk(nodes []node, times model.Span, enter func(*Summary) bool, visit func(page []byte) bool) bool {
	for i := range nodes {
		switch n := &nodes[i]; {
		case !n.touches(times) || enter != nil && !enter(&n.Summary):
		case n.height == 0:
			if !visit(s.bytesOf(n)) {
				return false
			}
		case !s.walk(nodesOfBytes(s.bytesOf(n)), times, enter, visit):
			return false
		}
	}
	return true
}

// Search yields the rows that touch some times, but for the runs of rows whose
// summary enter turns down. enter may be nil.
func (s *Series) Search(times model.Span, enter func(*Summary) bool) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		if s == nil {
			return
		}
		var row Row
		s.walk(s.roots, times, enter, func(page []byte) bool {
			if clear(row); row == nil {
				row = make(Row, s.width)
			}
			for at := 0; at < len(page); {
				switch at = nextRow(page, at, row); {
				case row.Start() > times.Last && !s.disordered:
					return false
				case row.Start() <= times.Last && row.End() >= times.First && !yield(row):
					return false
				}
			}
			return true
		})
	}
}

// Over yields the rows that start, end or lie within some times, or cover them.
// Partial rows are among them.
func (s *Series) Over(times model.Span) iter.Seq[Row] { return s.Search(times, nil) }

// Spans is [Series.Over] for the rows as they are drawn.
func (s *Series) Spans(times model.Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for row := range s.Over(times) {
			if !yield(s.spanOf(row)) {
				return
			}
		}
	}
}

func (s *Series) spanOf(row Row) Span {
	span := Span{Start: row.Start(), End: row.End()}
	if s.schema.Look != nil {
		span.Look = s.schema.Look(row)
	}
	return span
}

// Draw visits what the series has over some times, in order. A run of rows that is
// shorter than grain comes as one summary, and the others one by one, so none is left out.
func (s *Series) Draw(times model.Span, grain model.Time, many func(*Summary), one func(*Span)) {
	var span Span
	for row := range s.Search(times, func(run *Summary) bool {
		wide := uint64(run.End-run.Start) >= uint64(grain)
		if !wide {
			many(run)
		}
		return wide
	}) {
		span = s.spanOf(row)
		one(&span)
	}
}
