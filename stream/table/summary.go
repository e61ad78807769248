package table

import (
	"math"
	"unsafe"

	"github.com/tracefin/tracefin/model"
)

// Span is a row as it is drawn, from Start up to End.
type Span struct {
	Start, End model.Time
	Look
}

// Level returns that of a counter's step.
func (s *Span) Level() float64 { return FloatOf(s.Value) }

// Summary returns that of the span alone, but for its levels.
func (s *Span) Summary() Summary {
	whole := noRows()
	whole.add(s.Start, s.End, s.Look)
	return whole
}

// Summary stands for a run of rows.
type Summary struct {
	// Start is the earliest start of any, and End the latest end.
	Start, End model.Time
	// Busy adds up the lengths of those that are not faint.
	Busy model.Time
	// Weight, Kind and Label are those of the weightiest.
	Weight uint64
	Kind   uint32
	Label  TextID
	// Low and High bound the levels of a counter's steps.
	Low, High float64
	Count     int64
}

func noRows() Summary {
	return Summary{Start: model.MaxTime, End: model.MinTime, Low: math.Inf(1), High: math.Inf(-1)}
}

// solid is set in the weight of a row that is not faint.
const solid = 1 << 63

// Faint reports whether all the rows are.
func (s *Summary) Faint() bool { return s.Weight < solid }

// Longest returns the length of the weightiest row.
func (s *Summary) Longest() model.Time { return model.Time(s.Weight &^ solid) }

func (s *Summary) add(start, end model.Time, look Look) {
	s.Start, s.End, s.Count = min(s.Start, start), max(s.End, end), s.Count+1
	weight := uint64(end-start) &^ solid
	if !look.Faint {
		s.Busy, weight = s.Busy+end-start, weight|solid
	}
	if weight >= s.Weight {
		s.Weight, s.Kind, s.Label = weight, look.Kind, look.Label
	}
}

func (s *Summary) join(next *Summary) {
	s.Start, s.End, s.Busy, s.Count = min(s.Start, next.Start), max(s.End, next.End), s.Busy+next.Busy, s.Count+next.Count
	s.Low, s.High = min(s.Low, next.Low), max(s.High, next.High)
	if next.Weight >= s.Weight {
		s.Weight, s.Kind, s.Label = next.Weight, next.Kind, next.Label
	}
}

func (s *Summary) touches(times model.Span) bool {
	return s.End >= times.First && s.Start <= times.Last
}

// fanOut is the number of children of a node.
const fanOut = 16

// node is a page at height 0, and otherwise fanOut nodes. It holds no pointer, so
// that the log can store it as it is in memory.
type node struct {
	Summary
	// at is its place in the log, or inTail.
	at           int64
	size, height uint32
}

// inTail is the place of a series' last page, which is not in the log.
const inTail = -1

const nodeSize = int(unsafe.Sizeof(node{}))

func bytesOfNodes(nodes []node) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nodes))), len(nodes)*nodeSize)
}

// nodesOfBytes needs the alignment that the log gives its records.
func nodesOfBytes(data []byte) []node {
	return unsafe.Slice((*node)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/nodeSize)
}
