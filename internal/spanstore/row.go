// Package spanstore keeps long sequences of spans or counter steps in a few
// bytes each, under summaries that make drawing them cost pixels and not spans.
package spanstore

import (
	"bytes"
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/tracefin/tracefin/model"
)

const (
	// leafRecords is how many records are decoded to find any one of them.
	leafRecords = 32
	fanOut      = 16
)

// Record is a span from Start up to End. The store gives no meaning to the rest.
type Record struct {
	Start, End  model.Time
	Value       int64
	Kind, Label uint32
	// Faint marks a span that tells of nothing going on. Any other outranks it.
	Faint bool
}

// Summary stands for a run of records.
type Summary struct {
	Start, End model.Time
	// Busy adds up the lengths of those that are not faint.
	Busy model.Time
	// Weight, Kind and Label are those of the weightiest.
	Weight      uint64
	Kind, Label uint32
	// Low and High bound the levels of a counter's steps.
	Low, High float64
}

// solid is set in the weight of a record that is not faint.
const solid = 1 << 63

// Faint reports whether all the records are.
func (s *Summary) Faint() bool { return s.Weight < solid }

func (s *Summary) add(r *Record) {
	weight := uint64(r.End-r.Start) &^ solid
	if s.End = r.End; !r.Faint {
		s.Busy, weight = s.Busy+r.End-r.Start, weight|solid
	}
	if weight >= s.Weight {
		s.Weight, s.Kind, s.Label = weight, r.Kind, r.Label
	}
}

func (s *Summary) join(next *Summary) {
	s.End, s.Busy, s.Low, s.High = next.End, s.Busy+next.Busy, min(s.Low, next.Low), max(s.High, next.High)
	if next.Weight >= s.Weight {
		s.Weight, s.Kind, s.Label = next.Weight, next.Kind, next.Label
	}
}

type leaf struct {
	Summary
	data []byte
}

// Row is records in order of time, none overlapping. One goroutine fills and
// closes it; after that any may read it. The zero Row is empty.
type Row struct {
	// open is the leaf being filled, which comes after leaves.
	open   leaf
	count  int
	leaves []leaf
	// above holds ever coarser summaries of the leaves, once the row is closed.
	above [][]Summary
}

// The parts that a record leaves out if they are zero, and its faintness.
const (
	hasGap = 1 << iota
	hasLabel
	hasValue
	isFaint
	flagBits = iota
)

// Len returns the number of records.
func (row *Row) Len() int { return row.count }

// Fits reports whether a record that starts at t can be added.
func (row *Row) Fits(t model.Time) bool { return row.count == 0 || t >= row.open.End }

// End returns where the last record ends.
func (row *Row) End() model.Time { return row.open.End }

// Add appends a record that fits, and returns about how many bytes the row grew by.
func (row *Row) Add(r *Record) (grown int) {
	open := &row.open
	room := cap(open.data)
	if row.count%leafRecords == 0 {
		grown = row.seal()
		open.Summary = Summary{Start: r.Start, End: r.Start, Low: math.Inf(1), High: math.Inf(-1)}
	}
	head := uint64(r.Kind) << flagBits
	if r.Start != open.End {
		head |= hasGap
	}
	if r.Label != 0 {
		head |= hasLabel
	}
	if r.Value != 0 {
		head |= hasValue
	}
	if r.Faint {
		head |= isFaint
	}
	data := binary.AppendUvarint(binary.AppendUvarint(open.data, head), uint64(r.End-r.Start))
	if head&hasGap != 0 {
		data = binary.AppendUvarint(data, uint64(r.Start-open.End))
	}
	if head&hasLabel != 0 {
		data = binary.AppendUvarint(data, uint64(r.Label))
	}
	if head&hasValue != 0 {
		data = binary.AppendVarint(data, r.Value)
	}
	open.data = data
	open.add(r)
	row.count++
	return grown + cap(data) - room
}

func (row *Row) seal() (grown int) {
	if len(row.open.data) == 0 {
		return 0
	}
	room, full := cap(row.leaves), leaf{row.open.Summary, bytes.Clone(row.open.data)}
	row.leaves, row.open.data = append(row.leaves, full), row.open.data[:0]
	return cap(full.data) + (cap(row.leaves)-room)*int(unsafe.Sizeof(full))
}

// A step's kind tells how its level is kept: whole numbers are short.
const (
	wholeLevel = iota
	floatLevel
)

// AddStep appends a time through which a counter had one level.
func (row *Row) AddStep(start, end model.Time, level float64) (grown int) {
	r := Record{Start: start, End: end, Kind: floatLevel, Value: int64(math.Float64bits(level))}
	if level == math.Trunc(level) && math.Abs(level) < 1<<62 {
		r.Kind, r.Value = wholeLevel, int64(level)
	}
	grown = row.Add(&r)
	row.open.Low, row.open.High = min(row.open.Low, level), max(row.open.High, level)
	return grown
}

// Level returns that of a record made by [Row.AddStep].
func (r *Record) Level() float64 {
	if r.Kind == floatLevel {
		return math.Float64frombits(uint64(r.Value))
	}
	return float64(r.Value)
}

// Close makes the summaries that [Row.Draw] needs. Nothing may be added after it.
func (row *Row) Close() {
	below := func(i int) *Summary { return &row.leaf(i).Summary }
	for n := row.leafCount(); n > 1; {
		level := make([]Summary, (n+fanOut-1)/fanOut)
		for i := range n {
			if i%fanOut == 0 {
				level[i/fanOut] = *below(i)
			} else {
				level[i/fanOut].join(below(i))
			}
		}
		row.above, n, below = append(row.above, level), len(level), func(i int) *Summary { return &level[i] }
	}
}

func (row *Row) leafCount() int { return (row.count + leafRecords - 1) / leafRecords }

func (row *Row) leaf(i int) *leaf {
	if i == len(row.leaves) {
		return &row.open
	}
	return &row.leaves[i]
}
