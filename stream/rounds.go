package stream

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// roundBlocks is the number of blocks decoded at a time. It does not depend on
// the number of cores, so that the names known at each row do not either.
const roundBlocks = 32

// roundBytes makes a round of large blocks, as large sub-buffers give, a shorter one.
const roundBytes = 32 << 20

// round is a batch of rows in their final order.
type round struct {
	rows []rowRef
	// names must be learned before the rows are shown.
	names []namesOf
	// spent holds the blocks that no later round refers to.
	spent []*scratch
}

type rowRef struct {
	block     *Block
	lane, row int32
}

type namesOf struct {
	tasks   *Tasks
	records []commRecord
	settled model.Time
}

// feed is one lane's state in a pass.
type feed struct {
	blockRange
	// reached is the greatest key decoded so far, and pace how far a block has
	// lately moved it.
	reached, pace model.Time
	// weight is the bytes of the payloads in the block decoded last.
	weight int
	// queue holds the decoded blocks with rows still to merge, from row on.
	queue []*scratch
	row   int
}

// rounds merges a view's rows in one pass, holding few blocks at a time.
type rounds struct {
	feeds       []feed
	done, total int
	// ignoresNames is set for a pass over blocks whose names others learn.
	ignoresNames bool
}

func (r *rounds) add(blocks blockRange) {
	r.feeds = append(r.feeds, feed{blockRange: blocks, reached: minKey, pace: maxKey - minKey})
	r.total += blocks.to - blocks.from
}

func (v *View) newRounds(ctx context.Context) *rounds {
	r := &rounds{}
	for _, blocks := range rangesIn(ctx, slices.Concat(v.lanes, v.unselected), model.AllTime()) {
		r.add(blocks)
	}
	return r
}

func (r *rounds) finished() bool { return r.done == r.total }

// settled returns the time in the view before which every block has been decoded.
func (r *rounds) settled() model.Time {
	settled := model.MaxTime
	for i := range r.feeds {
		if f := &r.feeds[i]; f.from < f.to {
			settled = min(settled, f.reached+f.lane.offset)
		}
	}
	return settled
}

// next decodes more blocks, and merges the rows that nothing can now precede.
func (r *rounds) next(ctx context.Context, into *round) {
	settled := r.settled()
	lanes, jobs := r.plan()
	decoded, keys, seen := make([]*scratch, len(jobs)), make([]model.Span, len(jobs)), make([][]commRecord, len(jobs))
	inParallel(ctx, len(jobs), func(i int) {
		if known := jobs[i].lane.ruledOut(jobs[i].from); known != nil {
			keys[i] = known.span
			return
		}
		decoded[i] = borrowScratch()
		var log *nameLog
		if !r.ignoresNames {
			log = &decoded[i].names
		}
		b := jobs[i].lane.decode(jobs[i].from, decoded[i], log)
		seen[i] = slices.Clone(decoded[i].names.take())
		keys[i] = b.keySpan()
		b.dropHidden()
	})
	for i, s := range decoded {
		f := &r.feeds[lanes[i]]
		if s != nil {
			s.block.raiseKeys(f.reached)
			f.weight = len(s.block.Data)
			into.names = append(into.names, namesOf{f.lane.Stream.Tasks, seen[i], settled.Add(-f.lane.offset)})
			if s.block.Len() > 0 {
				f.queue = append(f.queue, s)
			} else {
				into.spent = append(into.spent, s)
			}
		}
		if !keys[i].Empty() {
			f.reached, f.pace = max(f.reached, keys[i].Last), keys[i].Last-keys[i].First
		}
	}
	r.done += len(jobs)
	r.merge(into)
}

// plan picks blocks from the lanes that lag, guessing how far each will get.
func (r *rounds) plan() (lanes []int, jobs []job) {
	expected := make([]model.Time, len(r.feeds))
	for i := range r.feeds {
		expected[i] = r.feeds[i].reached + r.feeds[i].lane.offset
	}
	// A round costs a look at every lane, so with thousands it takes more blocks.
	size := max(roundBlocks, len(r.feeds)/roundBlocks)
	var behind []int
	for i := range r.feeds {
		if r.feeds[i].from < r.feeds[i].to {
			behind = append(behind, i)
		}
	}
	if len(behind) > size {
		slices.SortFunc(behind, func(a, b int) int { return cmp.Or(cmp.Compare(expected[a], expected[b]), a-b) })
		behind = behind[:size]
		slices.Sort(behind)
	}
	for weight := 0; len(jobs) < size && weight < roundBytes; {
		lagging := -1
		for _, i := range behind {
			if f := &r.feeds[i]; f.from < f.to && (lagging < 0 || expected[i] < expected[lagging]) {
				lagging = i
			}
		}
		if lagging < 0 {
			break
		}
		f := &r.feeds[lagging]
		lanes, jobs = append(lanes, lagging), append(jobs, job{lane: f.lane.track, from: f.from, to: f.from + 1})
		f.from, weight = f.from+1, weight+f.weight
		expected[lagging] = expected[lagging].Add(f.pace)
	}
	return lanes, jobs
}

func (r *rounds) merge(into *round) {
	m := merger{nextBlock: func(lane int) *Block {
		f := &r.feeds[lane]
		into.spent = append(into.spent, f.queue[0])
		if f.queue, f.row = f.queue[1:], 0; len(f.queue) == 0 {
			return nil
		}
		return &f.queue[0].block
	}}
	// A row that is still to be decoded comes no earlier than the horizon.
	horizon := cursor{key: model.MaxTime}
	for i := range r.feeds {
		f := &r.feeds[i]
		if next := (cursor{key: f.reached + f.lane.offset, lane: i}); f.from < f.to && next.before(&horizon) {
			horizon = next
		}
		if len(f.queue) > 0 {
			m.add(i, f.lane.offset, &f.queue[0].block, f.row)
		}
	}
	for at := m.first(); at != nil && !horizon.before(at); at = m.first() {
		into.rows = append(into.rows, rowRef{at.block, int32(at.lane), int32(at.row)})
		m.advance()
	}
	for _, at := range m.cursors {
		r.feeds[at.lane].row = at.row
	}
}
