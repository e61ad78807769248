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
// it: whichever events the view shows. Where no switches are recorded, a task is not
// taken to have run through a pause longer than guess. It ends early if ctx does.
func (v *View) Runs(ctx context.Context, lane int, guess model.Time) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		t, s := v.lanes[lane], borrowScratch()
		defer s.release()
		root := t.root()
		totals, recorded := root.index.tally.read()
		run, wanted := Run{PID: model.NoPID}, true
		// stretch adds to the run so far, or else hands that over and starts another.
		stretch := func(pid model.PID, start, end model.Time) {
			if pid != run.PID || start != run.End {
				if wanted && run.PID != model.NoPID && run.Start < run.End {
					wanted = yield(Run{run.PID, run.Start.Add(t.offset), run.End.Add(t.offset)})
				}
				run = Run{PID: pid, Start: start}
			}
			run.End = end
		}
		previous := joint{time: recorded.First, pid: model.NoPID, anyone: totals.Switches}
		for block := 0; block < root.blocks(); block++ {
			if !wanted || ctx.Err() != nil {
				return
			}
			b := root.read(block, s, nil)
			b.raiseKeys(previous.time)
			for row, key := range b.keys {
				if previous.leadsTo(b.pids[row]) && (totals.Switches || key-previous.time <= guess) {
					stretch(b.pids[row], previous.time, key)
				}
				previous = joint{time: key, pid: b.successors[row]}
			}
		}
		if totals.Switches {
			stretch(previous.pid, previous.time, recorded.Last)
		}
		stretch(model.NoPID, recorded.Last, recorded.Last)
	}
}
