package ctf

import (
	"sort"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// usualPieceSize is the bytes of about 2,500 kernel events.
const usualPieceSize = 80 << 10

// pieceSizeFor makes pieces smaller where many channels share a lane, whose blocks hold a piece of each.
func pieceSizeFor(usual int64, channels int) int64 {
	const fewChannels, minPieceSize = 4, 4 << 10
	return min(max(usual*fewChannels/int64(max(channels, 1)), minPieceSize), usual)
}

// run is some small packets that follow each other in a file and make one
// piece, or else one large packet that is cut into several.
type run struct {
	file        *dataFile
	offset, end int64
	// content is the bytes that are not padding.
	content    int64
	unfinished bool
	// followsGap is set if what came just before is damaged or overwritten.
	followsGap bool
	// opening and closing are the faults just before the run and at its end, or nil.
	opening, closing error
	before           history
	// begin never goes down along a channel.
	begin              model.Time
	firstPiece, pieces int

	marked sync.Once
	marks  []mark
	// damaged is set with the marks, if a fault ended the search for them.
	damaged bool
}

// mark is the first record of a piece of a large packet, after the first piece.
type mark struct {
	position, clock uint64
	// start is the record's time, kept in order with the other pieces' starts.
	start model.Time
}

// pastEnd is the position of a piece that no record starts in.
const pastEnd = 1 << 62

// marksOf reads through a large packet the first time that it is needed. Records
// have no sizes, so there is no other way to find one in the middle.
func (c *channel) marksOf(index int) []mark {
	run := c.runs[index]
	run.marked.Do(func() {
		if run.pieces == 1 {
			return
		}
		start, ceiling := run.begin, c.runBegin(index+1)
		if r, err := run.file.open(c.pieceSize); err == nil {
			defer r.close()
			r.Clock, r.Skimming = run.before.clock, true
			p, err := r.packetAt(run.offset, run.end, run.unfinished)
			for err == nil && r.Position < p.content && len(run.marks)+1 < run.pieces {
				at := mark{position: r.Position, clock: r.Clock}
				r.Out = r.Out[:0]
				if _, err = r.event(&p); err == nil && at.position/8 >= uint64(len(run.marks)+1)*uint64(c.pieceSize) {
					start = min(max(start, c.time(r.Clock)), ceiling)
					at.start = start
					run.marks = append(run.marks, at)
				}
			}
			start, run.damaged = min(max(start, c.time(r.Clock)), ceiling), err != nil
		}
		for len(run.marks)+1 < run.pieces {
			run.marks = append(run.marks, mark{position: pastEnd, start: start})
		}
	})
	return run.marks
}

func (c *channel) runBegin(index int) model.Time {
	if index == len(c.runs) {
		return model.MaxTime
	}
	return c.runs[index].begin
}

// locate returns the run that a piece is in, and its number within that.
func (c *channel) locate(piece int) (index, within int) {
	index = sort.Search(len(c.runs), func(i int) bool { return c.runs[i].firstPiece > piece }) - 1
	return index, piece - c.runs[index].firstPiece
}

// start returns the time that a piece starts at. It never goes down.
func (c *channel) start(piece int) model.Time {
	if piece == c.pieces {
		return model.MaxTime
	}
	index, within := c.locate(piece)
	if within == 0 {
		return c.runs[index].begin
	}
	return c.marksOf(index)[within-1].start
}

// startedBy returns the number of pieces that start at or before a time.
func (c *channel) startedBy(t model.Time) int {
	index := sort.Search(len(c.runs), func(i int) bool { return c.runs[i].begin > t }) - 1
	if index < 0 {
		return 0
	}
	marks := c.marksOf(index)
	return c.runs[index].firstPiece + 1 + sort.Search(len(marks), func(i int) bool { return marks[i].start > t })
}
