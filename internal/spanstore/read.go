package spanstore

import (
	"encoding/binary"
	"iter"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// reader decodes a leaf. Its record is the one read last.
type reader struct {
	Record
	data []byte
}

func (l *leaf) reader() reader { return reader{Record{End: l.Start}, l.data} }

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	r.data = r.data[size:]
	return n
}

func (r *reader) next() bool {
	if len(r.data) == 0 {
		return false
	}
	head, length := r.number(), model.Time(r.number())
	r.Record = Record{Start: r.End, Kind: uint32(head >> flagBits), Faint: head&isFaint != 0}
	if head&hasGap != 0 {
		r.Start += model.Time(r.number())
	}
	if r.End = r.Start + length; head&hasLabel != 0 {
		r.Label = uint32(r.number())
	}
	if head&hasValue != 0 {
		zigzag := r.number()
		r.Value = int64(zigzag>>1) ^ -int64(zigzag&1)
	}
	return true
}

// Over yields the records that start, end or lie within a span, or cover it.
// The row need not be closed.
func (row *Row) Over(span model.Span) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		n := row.leafCount()
		for i := sort.Search(n, func(i int) bool { return row.leaf(i).End >= span.First }); i < n; i++ {
			for r := row.leaf(i).reader(); r.next(); {
				if r.Start > span.Last || r.End >= span.First && !yield(r.Record) {
					return
				}
			}
		}
	}
}

// Whole returns the summary of all the records of a closed row.
func (row *Row) Whole() Summary {
	if len(row.above) == 0 {
		return row.open.Summary
	}
	return row.above[len(row.above)-1][0]
}

// Draw visits what a closed row has over a span, in order. A run of records that
// is no longer than grain comes as one summary, and the others one by one, so
// none is left out.
func (row *Row) Draw(span model.Span, grain model.Time, many func(*Summary), one func(*Record)) {
	var (
		r       reader
		descend func(level, i int)
	)
	descend = func(level, i int) {
		var s *Summary
		if level == 0 {
			s = &row.leaf(i).Summary
		} else {
			s = &row.above[level-1][i]
		}
		switch {
		case s.End < span.First || s.Start > span.Last:
		case uint64(s.End-s.Start) < uint64(grain):
			many(s)
		case level == 0:
			for r = row.leaf(i).reader(); r.next() && r.Start <= span.Last; {
				if r.End >= span.First {
					one(&r.Record)
				}
			}
		default:
			children := row.leafCount()
			if level > 1 {
				children = len(row.above[level-2])
			}
			for child := i * fanOut; child < min((i+1)*fanOut, children); child++ {
				descend(level-1, child)
			}
		}
	}
	if row.count > 0 {
		descend(len(row.above), 0)
	}
}

// Summary returns that of the record alone, but for its levels.
func (r *Record) Summary() Summary {
	s := Summary{Start: r.Start}
	s.add(r)
	return s
}
