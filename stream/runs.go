package stream

import (
	"context"
	"iter"

	"github.com/tracefin/tracefin/model"
)

// Run is a time, from Start up to End, for which one task had a CPU.
type Run struct {
	PID        model.PID
	Start, End model.Time
}

// Runs yields who ran on a lane of an indexed view, in order, as [View.Pixels] draws
// it: whichever events the view shows, and never in a gap. Where no switches are
// recorded, a task is not taken to have run through a pause longer than guess. It
// ends early if ctx does.
func (v *View) Runs(ctx context.Context, lane int, guess model.Time) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		t, s := v.lanes[lane], borrowScratch()
		defer s.release()
		totals, recorded := t.root().index.tally.read()
		if totals.Switches {
			guess = model.MaxTime
		}
		unknown, wanted := t.unknown(ctx)
		run := Run{PID: model.NoPID}
		flush := func() {
			if wanted && run.PID != model.NoPID {
				wanted = yield(Run{run.PID, run.Start.Add(t.offset), run.End.Add(t.offset)})
			}
		}
		ran := func(pid model.PID, start, end model.Time) {
			unknown.outside(start, end, func(start, end model.Time) {
				if pid != run.PID || start != run.End {
					flush()
					run = Run{PID: pid, Start: start}
				}
				run.End = end
			})
		}
		previous := streamStart(recorded.First, totals.Switches)
		for block := 0; block < t.blocks(); block++ {
			if !wanted || ctx.Err() != nil {
				return
			}
			previous = t.read(block, s, nil).stretches(previous, guess, ran)
		}
		if totals.Switches {
			ran(previous.pid, previous.time, recorded.Last)
		}
		flush()
	}
}

// stretches calls ran for who ran from a joint to the block's last row, and returns
// the joint there. It raises the keys, and leaves out pauses longer than guess.
func (b *Block) stretches(from joint, guess model.Time, ran func(pid model.PID, start, end model.Time)) joint {
	if b.Len() == 0 {
		return from
	}
	b.raiseKeys(from.time)
	opening, holders, successors := b.openingAt(0), b.holders(), b.successors
	if opening.trails(from) {
		ran(opening.heir, from.time, opening.heirAt)
		opening.pid = model.NoPID
	} else if opening.leadsFrom(from) && opening.first-from.time <= guess {
		ran(opening.pid, from.time, opening.first)
	}
	for row := 1; row < b.Len(); row++ {
		pid := successors[row-1]
		if row < b.lead {
			pid = opening.pid
		}
		if pid == holders[row] && pid != model.NoPID && b.keys[row]-b.keys[row-1] <= guess {
			ran(pid, b.keys[row-1], b.keys[row])
		}
	}
	return b.jointAfter(b.Len() - 1)
}
