package stream

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// Row is one event or loss of a view.
type Row struct {
	model.Event
	Stream *Stream
	// Comm is what the running task was called then.
	Comm string

	// block and origin place the row in its lane, and key in the stream's order,
	// in any view.
	block, origin int
	key           model.Time
	// recorded is the time before any shift.
	recorded model.Time
}

// Recorded returns the row at its stream's own time, however its view is shifted.
func (r *Row) Recorded() Row {
	unshifted := *r
	unshifted.Time = r.recorded
	return unshifted
}

// Process returns the tgid of the running task, or [model.NoPID] if the trace does not tell.
func (r *Row) Process() model.PID { return r.Stream.Tasks.Process(r.PID, r.recorded) }

// Same reports whether two rows, which may come from different views, are one.
func (r *Row) Same(other *Row) bool {
	return r.Stream == other.Stream && r.CPU == other.CPU && r.block == other.block && r.origin == other.origin
}

// RowCount returns how many rows have their final number. It grows while
// [View.Index] runs, up to the number of events and losses.
func (v *View) RowCount() int64 { return v.newRanker().rowCount() }

// Rows returns up to n rows from the given row number on, counted from 0. It
// decodes about one block a lane, wherever the rows lie.
func (v *View) Rows(first int64, n int) []Row {
	r := v.newRanker()
	n = int(min(int64(n), r.rowCount()-first))
	if first < 0 || n <= 0 {
		return nil
	}
	// blocks holds the block that each lane's cursor is in.
	blocks := make([]int, len(r.lanes))
	m := merger{nextBlock: func(lane int) *Block {
		at := &r.lanes[lane]
		if blocks[lane] = at.blockOfRow(at.ends[blocks[lane]]); blocks[lane] == len(at.ends) {
			return nil
		}
		if b := r.block(lane, blocks[lane]); len(b.keys) > 0 {
			return b
		}
		return nil
	}}
	starts := r.seek(first)
	for lane, start := range starts {
		blocks[lane] = r.lanes[lane].blockOfRow(start)
	}
	r.load(blocks)
	for lane, start := range starts {
		if at := &r.lanes[lane]; blocks[lane] < len(at.ends) {
			// A file that changed since it was indexed can come back short.
			if b, index := r.block(lane, blocks[lane]), int(start-at.rowsBefore(blocks[lane])); index < len(b.keys) {
				m.add(lane, at.offset, b, index)
			}
		}
	}
	lanes, slots := make([]int, 0, n), make([][]slot, len(r.lanes))
	for at := m.first(); at != nil && len(lanes) < n; at = m.first() {
		lanes, slots[at.lane] = append(lanes, at.lane), append(slots[at.lane], slotOf(at.block, blocks[at.lane], at.row))
		m.advance()
	}
	return v.fetch(lanes, slots)
}

// fetch returns the rows that each lane's slots stand for, in an order of lanes.
func (v *View) fetch(order []int, slots [][]slot) []Row {
	fetched := make([][]Row, len(slots))
	inParallel(context.Background(), len(slots), func(lane int) {
		for left := slots[lane]; len(left) > 0; {
			n := sort.Search(len(left), func(i int) bool { return left[i].block != left[0].block })
			fetched[lane], left = append(fetched[lane], v.lanes[lane].fetch(left[:n])...), left[n:]
		}
	})
	rows := make([]Row, 0, len(order))
	for _, lane := range order {
		if len(fetched[lane]) == 0 {
			break
		}
		rows, fetched[lane] = append(rows, fetched[lane][0]), fetched[lane][1:]
	}
	return rows
}

// RowNumber returns the number of the view's rows that come before a row from
// this view or a related one: its own number, if the view shows it. It reports
// false while the blocks before the row are not all indexed.
func (v *View) RowNumber(row Row) (int64, bool) {
	lane := slices.IndexFunc(v.lanes, func(t placedTrack) bool { return t.Lane == Lane{row.Stream, row.CPU} })
	if lane < 0 {
		return v.rowNumberOffLanes(row)
	}
	r := v.newRanker()
	at := &r.lanes[lane]
	if row.block >= len(at.ends) {
		return 0, false
	}
	number := at.rowsBefore(row.block)
	if at.ends[row.block] > number {
		b := r.block(lane, row.block)
		number += int64(sort.Search(len(b.keys), func(i int) bool { return b.origin(i) >= row.origin }))
	}
	key := max(row.key, at.floor(row.block)) + at.offset
	number += sum(r.rowsBefore(key + 1)[:lane]) + sum(r.rowsBefore(key)[lane+1:])
	return number, r.isFinal(number)
}

// rowNumberOffLanes places a row whose lane the view lacks. If it lacks the
// stream too, the row comes first among those of its time.
func (v *View) rowNumberOffLanes(row Row) (int64, bool) {
	lanesBefore := 0
	for _, p := range v.parts {
		if p.stream != row.Stream {
			lanesBefore += len(p.tracks)
			continue
		}
		lanesBefore += sort.Search(len(p.tracks), func(i int) bool { return p.tracks[i].CPU > row.CPU })
		r, key := v.newRanker(), row.key+p.offset
		number := sum(r.rowsBefore(key + 1)[:lanesBefore]) + sum(r.rowsBefore(key)[lanesBefore:])
		return number, r.isFinal(number)
	}
	return v.RowAt(row.Time)
}

// RowAt returns the number of the rows before time t, which is that of the
// first one from t on. It reports false while they are not all indexed.
func (v *View) RowAt(t model.Time) (int64, bool) {
	r := v.newRanker()
	number := sum(r.rowsBefore(t))
	return number, r.isFinal(number)
}

// Nearest returns the row of a lane that is closest to time t. It reports false
// if none is indexed.
func (v *View) Nearest(lane int, t model.Time) (nearest Row, found bool) {
	track := v.lanes[lane]
	own := t.Add(-track.offset)
	distance := func(row Row) uint64 { return uint64(max(row.Time, t) - min(row.Time, t)) }
	if slices.ContainsFunc(track.knownGaps().unlisted, laneGap.isClockStep) {
		return track.nearestInDisorder(own)
	}
	for _, block := range track.blocksAround(own) {
		order := track.orderOf(block)
		next, _ := slices.BinarySearch(order.keys, own)
		var slots []slot
		for index := max(next-1, 0); index < min(next+1, len(order.keys)); index++ {
			slots = append(slots, slotOf(order, block, index))
		}
		for _, row := range track.fetch(slots) {
			if !found || distance(row) < distance(nearest) {
				nearest, found = row, true
			}
		}
	}
	return nearest, found
}

// nearestInDisorder is Nearest for a lane whose times cannot be searched. It reads
// the closest blocks first, until no other can hold a closer row.
func (t placedTrack) nearestInDisorder(own model.Time) (nearest Row, found bool) {
	const maxRead = 64
	distance := func(times model.Span) uint64 {
		closest := min(max(own, times.First), times.Last)
		return uint64(max(closest, own) - min(closest, own))
	}
	var blocks []int
	for block := range t.blocks() {
		if s := t.forest.leaf(block); s != nil && s.contents.rows > 0 {
			blocks = append(blocks, block)
		}
	}
	bound := func(block int) uint64 { return distance(t.forest.leaf(block).contents.times) }
	slices.SortStableFunc(blocks, func(a, b int) int { return cmp.Compare(bound(a), bound(b)) })
	s := borrowScratch()
	defer s.release()
	var best []slot
	var least uint64
	for _, block := range blocks[:min(len(blocks), maxRead)] {
		if best != nil && bound(block) >= least {
			break
		}
		b := t.decode(block, s, nil)
		for row, time := range b.times {
			if d := distance(model.Span{First: time, Last: time}); b.shows(row) && (best == nil || d < least) {
				best, least = append(best[:0], slot{block, row, b.keys[row]}), d
			}
		}
	}
	if rows := t.fetch(best); len(rows) > 0 {
		return rows[0], true
	}
	return Row{}, false
}

// blocksAround returns the indexed block whose rows span a time, or else the
// nearest one with rows on each side of it.
func (t *track) blocksAround(time model.Time) []int {
	// nextFrom returns the first indexed block with rows from i on, in a direction.
	nextFrom := func(i, step, end int) int {
		for ; i != end; i += step {
			if s := t.forest.leaf(i); s != nil && s.contents.rows > 0 {
				break
			}
		}
		return i
	}
	blocks := t.blocks()
	low, high := 0, blocks
	for low < high {
		middle := (low + high) / 2
		if i := nextFrom(middle, 1, high); i < high && t.forest.leaf(i).contents.times.Last < time {
			low = i + 1
		} else {
			high = middle
		}
	}
	var around []int
	after := nextFrom(low, 1, blocks)
	if after == blocks || t.forest.leaf(after).contents.times.First > time {
		if before := nextFrom(low-1, -1, -1); before >= 0 {
			around = append(around, before)
		}
	}
	if after < blocks {
		around = append(around, after)
	}
	return around
}
