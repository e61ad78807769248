package stream

import (
	"context"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// ranker turns row numbers into positions in the lanes, and back.
//
// It keeps no checkpoints. The rows before a time are a sum over the lanes'
// block counts, plus a search in the one block of each lane that spans that
// time; so the time of a row is found by searching for the right sum.
type ranker struct {
	lanes []rankedLane
}

type rankedLane struct {
	placedTrack
	numbering
	complete bool
	// held is the order of the block used last, which a search keeps coming back to.
	held      *Block
	heldIndex int
}

func (v *View) newRanker() *ranker {
	r := &ranker{lanes: make([]rankedLane, len(v.lanes))}
	for i, lane := range v.lanes {
		numbered, complete := lane.snapshot()
		r.lanes[i] = rankedLane{placedTrack: lane, numbering: numbered, complete: complete, heldIndex: -1}
	}
	return r
}

// blockOfRow returns the block that holds a lane's row.
func (n numbering) blockOfRow(row int64) int {
	return sort.Search(len(n.ends), func(i int) bool { return n.ends[i] > row })
}

// blockOfKey returns the first block that may hold a key of t or later.
func (n numbering) blockOfKey(t model.Time) int {
	block, _ := slices.BinarySearch(n.lasts, t)
	return block
}

// horizon returns the key below which no block still to come has a row.
func (r *ranker) horizon() model.Time {
	horizon := model.MaxTime
	for i := range r.lanes {
		if lane := &r.lanes[i]; !lane.complete {
			horizon = min(horizon, lane.floor(len(lane.ends))+lane.offset)
		}
	}
	return horizon
}

func (r *ranker) rowCount() (rows int64) {
	horizon := r.horizon()
	for i := range r.lanes {
		lane := &r.lanes[i]
		rows += lane.rowsBefore(lane.blockOfKey(horizon.Add(-lane.offset)))
	}
	return rows
}

// isFinal reports whether a count of the rows before some point can no longer change.
func (r *ranker) isFinal(rows int64) bool { return r.horizon() == model.MaxTime || rows < r.rowCount() }

func (r *ranker) block(lane, block int) *Block {
	at := &r.lanes[lane]
	if at.heldIndex != block {
		at.held, at.heldIndex = at.orderOf(block), block
	}
	return at.held
}

// load gets one block of each lane at once. A block past the end stands for none.
func (r *ranker) load(blocks []int) {
	var wanted []int
	for lane, block := range blocks {
		if at := &r.lanes[lane]; block < len(at.ends) && block != at.heldIndex {
			wanted = append(wanted, lane)
		}
	}
	inParallel(context.Background(), len(wanted), func(i int) { r.block(wanted[i], blocks[wanted[i]]) })
}

// rowsBefore returns, for each lane, the number of rows with keys below t.
func (r *ranker) rowsBefore(t model.Time) []int64 {
	rows, spanning := make([]int64, len(r.lanes)), make([]int, len(r.lanes))
	for i := range r.lanes {
		lane := &r.lanes[i]
		t := t.Add(-lane.offset)
		block := lane.blockOfKey(t)
		rows[i], spanning[i] = lane.rowsBefore(block), len(lane.ends)
		if block < len(lane.ends) && lane.ends[block] > rows[i] && lane.forest.leaf(block).span.First < t {
			spanning[i] = block
		}
	}
	r.load(spanning)
	for i, block := range spanning {
		if lane := &r.lanes[i]; block < len(lane.ends) {
			within, _ := slices.BinarySearch(lane.held.keys, t.Add(-lane.offset))
			rows[i] = min(rows[i]+int64(within), lane.ends[block])
		}
	}
	return rows
}

// estimate guesses the number of rows below t without decoding a block.
func (r *ranker) estimate(t model.Time) (rows float64) {
	for i := range r.lanes {
		lane := &r.lanes[i]
		t := t.Add(-lane.offset)
		block := lane.blockOfKey(t)
		before := lane.rowsBefore(block)
		rows += float64(before)
		if block == len(lane.ends) {
			continue
		}
		if span := lane.forest.leaf(block).span; span.First < t {
			rows += float64(lane.ends[block]-before) * float64(t-span.First) / float64(span.Last-span.First+1)
		}
	}
	return rows
}

// seek returns, for each lane, the number of its rows that come before a row
// of the view.
func (r *ranker) seek(row int64) []int64 {
	const earliest, latest = minKey - MaxShift, maxKey + MaxShift
	reached := func(t model.Time) bool { return sum(r.rowsBefore(t)) > row }
	// Widening a bracket around a good guess stays within the blocks that hold
	// the answer, where bisecting the whole trace would decode dozens more.
	guess := lastBefore(earliest, latest+1, func(t model.Time) bool { return r.estimate(t) > float64(row) })
	low, high := guess, guess+1
	for step := model.Time(64); low > earliest && reached(low); step = min(2*step, 1<<60) {
		low, high = max(low-step, earliest), low
	}
	for step := model.Time(64); high <= latest && !reached(high); step = min(2*step, 1<<60) {
		low, high = high, min(high+step, latest+1)
	}
	key := lastBefore(low, high, reached)

	// Rows that share the key are taken in the order of their lanes.
	starts := r.rowsBefore(key)
	ties := row - sum(starts)
	for lane, end := range r.rowsBefore(key + 1) {
		// The counts can disagree if the file has changed since it was indexed.
		taken := max(min(ties, end-starts[lane]), 0)
		starts[lane] += taken
		ties -= taken
	}
	return starts
}

// lastBefore returns the last time from low up to high that is not yet reached.
func lastBefore(low, high model.Time, reached func(model.Time) bool) model.Time {
	for high-low > 1 {
		if middle := low + (high-low)/2; reached(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

func sum(counts []int64) (total int64) {
	for _, count := range counts {
		total += count
	}
	return total
}
