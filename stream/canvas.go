package stream

import (
	"math"

	"github.com/tracefin/tracefin/model"
)

// Pixel is what happened on one lane during one column of a [Grid].
type Pixel struct {
	// Busy is the time for which tasks other than the idle task are known to
	// have run. It is right to a thousandth of the column, and is never zero if
	// any of them ran.
	Busy float64
	// Events counts the view's events in the column.
	Events uint32
	// Task ran for the longest stretch between two events that touches the
	// column. It is [model.Idle] only if no other task ran, and [model.NoPID]
	// if the trace does not tell.
	Task model.PID
	// rank orders the stretches by length.
	rank uint16
	// Lost reports that events were dropped in or across the column.
	Lost bool
	// Pending reports that the column's blocks are not all indexed yet.
	Pending bool
}

const idleRank = 1

// rankOf squeezes a stretch's length into 15 bits that keep its order, to a
// part in 500: the exponent and top of the mantissa of its float.
func rankOf(pid model.PID, length model.Time) uint16 {
	if pid == model.Idle {
		return idleRank
	}
	return uint16(math.Float32bits(float32(length))>>14 - 127<<9 + idleRank + 1)
}

// canvas adds up rows and summaries into the pixels of a grid. The same code
// draws a lane for the screen and draws the summaries themselves, so the two
// cannot disagree.
type canvas struct {
	grid   *Grid
	span   model.Span
	pixels []Pixel
	drawn  drawnTasks

	// previous is the end of what was drawn last: the next piece is joined to it.
	previous joint
	// skipped is set while unindexed blocks lie between previous and the next piece.
	skipped bool
	// indexedTo is the last key drawn, from which skipped blocks may begin.
	indexedTo model.Time
	// floor is the greatest key before the piece being drawn. A piece that starts
	// earlier follows a clock step, and up to there only its events are drawn.
	floor model.Time

	ownGrid Grid
}

func (c *canvas) begin(grid *Grid, pixels []Pixel) {
	c.grid, c.span, c.pixels = grid, grid.Span(), pixels[:grid.Columns()]
	c.previous, c.skipped, c.indexedTo, c.floor = joint{}, false, model.MinTime, model.MinTime
	for i := range c.pixels {
		c.pixels[i] = Pixel{Task: model.NoPID}
	}
}

// columnsOf returns the columns that the times from first to last touch.
func (c *canvas) columnsOf(first, last model.Time) (from, to int) {
	first, last = max(first, c.span.First), min(last, c.span.Last)
	if first > last {
		return 0, 0
	}
	return c.grid.columnOf(first), c.grid.columnOf(last) + 1
}

// run draws a task running from start up to end.
func (c *canvas) run(pid model.PID, start, end model.Time) {
	start = max(start, c.floor)
	if !c.drawn.includes(pid) || start >= end {
		return
	}
	rank := rankOf(pid, end-start)
	from, to := c.columnsOf(start, end-1)
	for x := from; x < to; x++ {
		p := &c.pixels[x]
		if rank > p.rank {
			p.rank, p.Task = rank, pid
		}
		if pid != model.Idle {
			p.Busy += float64(min(end, c.grid.edges[x+1]) - max(start, c.grid.edges[x]))
		}
	}
}

func (c *canvas) markLost(first, last model.Time) {
	for x, to := c.columnsOf(min(first, last), last); x < to && !c.drawn.limited; x++ {
		c.pixels[x].Lost = true
	}
}

func (c *canvas) markPending(first, last model.Time) {
	for x, to := c.columnsOf(first, last); x < to; x++ {
		c.pixels[x].Pending = true
	}
}

// join draws the stretch between the previous piece and the one that s sums up.
func (c *canvas) join(s *summary) {
	if s.span.Empty() {
		if s.isGap {
			c.previous.pid, c.previous.anyone = model.NoPID, false
		}
		return
	}
	from := c.previous
	c.floor = c.indexedTo
	if c.skipped {
		c.markPending(c.indexedTo, s.span.First)
		from = streamStart(s.span.First, false)
	} else if from.valid && s.opening.isLoss {
		c.markLost(from.time, s.span.First)
	}
	if from.valid {
		s.opening.stretches(from, c.run)
	}
	c.indexedTo = max(c.indexedTo, s.span.Last)
	c.previous, c.skipped = s.end, false
	c.previous.time = c.indexedTo
}

// drawRows draws some rows of a block and the stretches between them. A task
// ran through a stretch if it had the CPU after one row and at the next; where
// the two disagree a switch went unrecorded, and nobody is drawn.
func (c *canvas) drawRows(b *Block, from, to int) {
	holders := b.holders()
	for row := from; row < to; {
		key, before := b.keys[row], b.keys[max(row-1, from)]
		if b.types[row] == LossType {
			c.markLost(before, key)
			row++
			continue
		}
		if row > from && b.successors[row-1] == holders[row] {
			c.run(holders[row], before, key)
		}
		if !c.span.Contains(key) {
			row++
			continue
		}
		x := c.grid.columnOf(key)
		end := row + 1
		if key >= c.floor {
			end = c.drawWithin(&c.pixels[x], b, row, to, c.grid.edges[x+1])
		}
		c.pixels[x].Events += uint32(b.shownAmong(row, end))
		row = end
	}
}

// drawWithin draws the stretches from a row on that end before a limit, all in
// one pixel, and returns the row after them. Indexing passes here for nearly
// every event, so it keeps its sums in registers and seldom needs a rank.
func (c *canvas) drawWithin(pixel *Pixel, b *Block, row, to int, limit model.Time) int {
	keys := b.keys[:to]
	types, pids, successors := b.types[:len(keys)], b.holders()[:len(keys)], b.successors[:len(keys)]
	var busy, longest, passed model.Time
	drawn := c.drawn
	for row++; row < len(keys) && keys[row] < limit && types[row] != LossType; row++ {
		pid, length := pids[row], keys[row]-keys[row-1]
		if successors[row-1] != pid || !drawn.includes(pid) {
			continue
		}
		passed |= length
		if pid == model.Idle {
			length = 0
		}
		if busy += length; length > longest {
			longest = length
			if rank := rankOf(pid, length); rank > pixel.rank {
				pixel.rank, pixel.Task = rank, pid
			}
		}
	}
	// If any time passed and no task ranks, it was the idle task's.
	if pixel.Busy += float64(busy); passed != 0 && pixel.rank == 0 {
		pixel.rank, pixel.Task = idleRank, model.Idle
	}
	return row
}

// resolves reports whether each of a summary's buckets falls in one column.
func (c *canvas) resolves(s *summary) bool {
	if s.shift <= c.grid.shift {
		return true
	}
	from, to := c.columnsOf(s.span.First, s.span.Last)
	return from == to
}

// drawSummary draws a summary that the grid resolves.
func (c *canvas) drawSummary(s *summary) {
	if !s.span.Overlaps(c.span) {
		return
	}
	busyUnit := s.busyUnit()
	for i := range s.buckets {
		if start := s.bucketStart(i); c.span.Contains(start) {
			c.pixels[c.grid.columnOf(start)].add(c.trusted(s, i), busyUnit)
		}
	}
}

// trusted returns a summary's bucket, with nobody running if it lies below the floor.
func (c *canvas) trusted(s *summary, i int) bucket {
	b := s.buckets[i]
	if s.span.First < c.floor && min(s.bucketStart(i+1), s.span.Last) <= c.floor {
		b.busy, b.rank = 0, b.rank&lostBit
	}
	return b
}

// erase takes out the bars at times when it is not known who ran. A column that
// is partly so is left no busier than its other part allows.
func (c *canvas) erase(unknown timeSet) {
	if unknown.overlap(c.span.First, c.span.Last+1) == 0 {
		return
	}
	for x := range c.pixels {
		p, start, end := &c.pixels[x], c.grid.edges[x], c.grid.edges[x+1]
		known := end - start - unknown.overlap(start, end)
		p.Busy = min(p.Busy, float64(known))
		if known == 0 {
			p.Task, p.rank = model.NoPID, 0
		}
	}
}

// sketch draws a summary whose buckets are wider than the columns, as a
// stand-in until the block is decoded.
func (c *canvas) sketch(s *summary) {
	for i := range s.buckets {
		wide := c.trusted(s, i)
		from, to := c.columnsOf(max(s.bucketStart(i), s.span.First), min(s.bucketStart(i+1)-1, s.span.Last))
		for x := from; x < to; x++ {
			part := wide
			share := uint64(to - from)
			part.events = uint32((uint64(wide.events)*uint64(x-from+1)+share-1)/share - (uint64(wide.events)*uint64(x-from)+share-1)/share)
			c.pixels[x].add(part, float64(c.grid.edges[x+1]-c.grid.edges[x])/fullyBusy)
		}
	}
}

func (p *Pixel) add(b bucket, busyUnit float64) {
	p.Events = uint32(min(uint64(p.Events)+uint64(b.events), math.MaxUint32))
	p.Busy += float64(b.busy) * busyUnit
	p.Lost = p.Lost || b.rank&lostBit != 0
	if rank := b.rank &^ lostBit; rank > p.rank {
		p.rank, p.Task = rank, b.task
	}
}
