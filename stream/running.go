package stream

import (
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// A task ran from one row of a CPU to the next if it had the CPU after the first
// and at the second, and no gap lies between. This file applies that rule inside
// a block, and where blocks meet.

// holders returns the task that has the CPU up to each row.
func (b *Block) holders() []model.PID {
	if len(b.settled) == 0 {
		return b.pids
	}
	return b.settled
}

// switchTargets returns the task that each row switches to, or else its own.
func (b *Block) switchTargets() []model.PID {
	if len(b.unsettled) == 0 {
		return b.successors
	}
	return b.unsettled
}

// setSuccessors changes who has the CPU after the rows from one up to another.
func (b *Block) setSuccessors(from, to int, pid model.PID) {
	if len(b.unsettled) == 0 {
		b.unsettled = append(b.unsettled, b.successors...)
	}
	for row := from; row < to; row++ {
		b.successors[row] = pid
	}
}

// cutAtGaps leaves nobody running through the block's gaps.
func (b *Block) cutAtGaps() {
	for _, g := range b.outline.gaps {
		// Of the rows that share the gap's first key, the last is followed by it.
		from := sort.Search(b.Len(), func(i int) bool { return b.keys[i] > g.span.First })
		to, _ := slices.BinarySearch(b.keys, g.span.Last)
		b.setSuccessors(max(from-1, 0), to, model.NoPID)
	}
}

// endOfRun skips the rows of one task that are not switches.
func (b *Block) endOfRun(row int, pid model.PID) int {
	for row < len(b.pids) && b.pids[row] == pid && b.successors[row] == pid {
		row++
	}
	return row
}

// settleSwitches accounts for rows that trail a switch. The kernel records the
// switch before making it, so its stack, or the functions that carry it out,
// still bear the old task. Their time is the new one's.
func (b *Block) settleSwitches() {
	pids, successors := b.pids, b.successors[:len(b.pids)]
	for row := b.lead; row+1 < len(pids); row++ {
		next := successors[row]
		if pids[row+1] == next || next == model.NoPID || pids[row+1] == model.NoPID {
			continue
		}
		end := b.endOfRun(row+1, pids[row])
		if end == row+1 || end < len(pids) && pids[end] != next {
			b.mismatches++
			continue
		}
		if len(b.settled) == 0 {
			b.settled = append(b.settled, pids...)
		}
		b.setSuccessors(row+1, end, next)
		for ; row+1 < end; row++ {
			b.settled[row+1] = next
		}
	}
}

// findLead sets aside the first rows if they may trail a switch in the block before.
func (b *Block) findLead() {
	first := b.pids[0]
	if end := b.endOfRun(0, first); end < b.Len() && b.pids[end] != first && first != model.NoPID && b.pids[end] != model.NoPID {
		b.lead = end
		b.setSuccessors(0, end, model.NoPID)
	}
}

// joint is the end of a run of rows.
type joint struct {
	time model.Time
	// pid has the CPU after the last row, which is rowPID's.
	pid, rowPID model.PID
	valid       bool
	// anyone stands for the start of a stream, where whoever is seen first was
	// already running.
	anyone bool
}

// streamStart is the joint before a lane's first row.
func streamStart(t model.Time, switches bool) joint {
	return joint{time: t, pid: model.NoPID, rowPID: model.NoPID, valid: true, anyone: switches}
}

func (b *Block) jointAfter(row int) joint {
	return joint{time: b.keys[row], pid: b.successors[row], rowPID: b.pids[row], valid: true}
}

// opening is the start of a run of rows. Who ran there depends on what came before.
type opening struct {
	// The rows from first to last are pid's. If heir is a task, its row follows
	// them at heirAt with no switch between.
	first, last, heirAt model.Time
	pid, heir           model.PID
	// afterGap is set if a gap lies before the first row, and isLoss if that is a loss.
	afterGap, isLoss bool
}

func (b *Block) openingAt(row int) opening {
	key := b.keys[row]
	o := opening{first: key, last: key, pid: b.holders()[row], heir: model.NoPID, isLoss: b.types[row] == LossType}
	if row > 0 {
		return o
	}
	o.afterGap = slices.ContainsFunc(b.outline.gaps, func(g laneGap) bool { return g.span.First == model.MinTime })
	if b.lead > 0 {
		o.last, o.heirAt, o.heir = b.keys[b.lead-1], b.keys[b.lead], b.pids[b.lead]
	}
	return o
}

// trails reports whether the opening's rows trail a switch before the joint.
func (o *opening) trails(j joint) bool {
	return o.heir != model.NoPID && !o.afterGap && j.pid == o.heir && j.rowPID == o.pid
}

// leadsFrom reports whether the opening's task ran from a joint up to its first row.
func (o *opening) leadsFrom(j joint) bool { return !o.afterGap && (j.anyone || j.pid == o.pid) }

// stretches calls ran for who ran from a joint through the opening.
func (o *opening) stretches(from joint, ran func(pid model.PID, start, end model.Time)) {
	if o.trails(from) {
		ran(o.heir, from.time, o.heirAt)
		return
	}
	if o.leadsFrom(from) {
		ran(o.pid, from.time, o.first)
	}
	ran(o.pid, o.first, o.last)
}
