package stream

import (
	"math"
	"slices"
	"unsafe"

	"github.com/tracefin/tracefin/model"
)

// maxBuckets is the resolution of a summary. More would cost resident memory;
// fewer would have the timeline decode more blocks to fill its width.
const maxBuckets = 64

// summary is a small picture of a run of one lane's rows: its times are cut
// into buckets of 1<<shift, each saying what a pixel of that width would.
//
// Buckets divide time, not rows. A picture of every so many rows would be
// smaller, but a group that spans a pause would cover many pixels, and a bursty
// trace would have to be decoded almost whole to be drawn without error.
type summary struct {
	// span holds the first and last key. It is empty if there are no rows.
	span    model.Span
	buckets []bucket
	// contents is set for the summary of one whole block.
	contents *contents
	opening  opening
	end      joint
	// isGap is set if there are no rows, and a gap in their place.
	isGap bool
	shift uint8
}

// bucket is a [Pixel], packed.
type bucket struct {
	events uint32
	task   model.PID
	// busy counts parts of fullyBusy.
	busy uint16
	rank uint16
}

const (
	fullyBusy = math.MaxUint16
	// lostBit is set in a bucket's rank for [Pixel.Lost].
	lostBit = 1 << 15
)

func (s *summary) bucketStart(i int) model.Time {
	return (s.span.First>>(s.shift&63) + model.Time(i)) << (s.shift & 63)
}

func (s *summary) busyUnit() float64 { return float64(uint64(1)<<s.shift) / fullyBusy }

func (s *summary) footprint() int64 {
	size := int(unsafe.Sizeof(*s)) + cap(s.buckets)*int(unsafe.Sizeof(bucket{}))
	if c := s.contents; c != nil {
		size += int(unsafe.Sizeof(*c)) + 2*cap(c.types) + 4*cap(c.pids) + cap(c.outline.gaps)*int(unsafe.Sizeof(laneGap{}))
	}
	return int64(size)
}

// blank returns a block's summary for a view that draws nothing of it.
func (s *summary) blank() *summary {
	empty := *s
	empty.contents = &contents{times: model.NoTime(), wholeBlock: s.contents.wholeBlock}
	empty.buckets, empty.shift = nil, 0
	return &empty
}

// withoutEvents returns a block's summary for a view that hides all its rows.
func (s *summary) withoutEvents() *summary {
	quiet := s.blank()
	quiet.shift = s.shift
	quiet.buckets = slices.Clone(s.buckets)
	for i := range quiet.buckets {
		quiet.buckets[i].events = 0
	}
	return quiet
}

// summarizeRows sums up some rows of a block.
func (c *canvas) summarizeRows(b *Block, from, to int) *summary {
	if from == to {
		return &summary{span: model.NoTime(), isGap: len(b.outline.gaps) > 0}
	}
	s := &summary{span: model.Span{First: b.keys[from], Last: b.keys[to-1]}, opening: b.openingAt(from), end: b.jointAfter(to - 1)}
	c.beginSummary(s)
	c.drawRows(b, from, to)
	c.pack(s)
	return s
}

// summarizeParts sums up consecutive summaries and the stretches between them.
func (c *canvas) summarizeParts(parts []*summary) *summary {
	s := &summary{span: model.NoTime()}
	for _, part := range parts {
		if s.span.Empty() && !part.span.Empty() {
			s.opening = part.opening
			s.opening.afterGap = s.opening.afterGap || s.isGap
		}
		s.span, s.isGap = s.span.Union(part.span), s.isGap || part.isGap
	}
	if s.span.Empty() {
		return s
	}
	c.beginSummary(s)
	for _, part := range parts {
		c.join(part)
		c.drawSummary(part)
	}
	s.end, s.isGap = c.previous, false
	c.pack(s)
	return s
}

func (c *canvas) beginSummary(s *summary) {
	c.ownGrid.align(s.span, maxBuckets)
	c.begin(&c.ownGrid, slices.Grow(c.pixels[:0], maxBuckets))
	s.shift = c.ownGrid.shift
}

func (c *canvas) pack(s *summary) {
	// Most of a search's or a task's summaries are blank, and those fit any grid.
	if !slices.ContainsFunc(c.pixels, func(p Pixel) bool { return p != Pixel{Task: model.NoPID} }) {
		s.shift = 0
		return
	}
	s.buckets = make([]bucket, len(c.pixels))
	perUnit := 1 / s.busyUnit()
	for i, p := range c.pixels {
		// Rounding up keeps the shortest run from vanishing.
		s.buckets[i] = bucket{events: p.Events, task: p.Task, busy: uint16(min(math.Ceil(p.Busy*perUnit), fullyBusy)), rank: p.rank}
		if p.Lost {
			s.buckets[i].rank |= lostBit
		}
	}
}
