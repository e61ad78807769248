package live

import (
	"context"
	"io"

	"github.com/tracefin/tracefin/loader/journal"
	"github.com/tracefin/tracefin/model"
)

// waitingSnapshots is how many are kept for a reader that is behind.
const waitingSnapshots = 64

// Snapshot is the events that one snapshot of a flight recorder added.
type Snapshot struct {
	// Number counts from 1.
	Number   int
	unit     model.Unit
	journal  *journal.Writer
	from, to journal.Mark
}

// Save writes it alone as a trace.dat, in a time that does not depend on those before it.
func (s Snapshot) Save(ctx context.Context, w io.WriterAt) error {
	return s.journal.SaveBetween(ctx, w, s.from, s.to)
}

// End returns a time that is at most a page before its last event, if it has pages and its clock tells times.
func (s Snapshot) End() (end model.Time, isKnown bool) {
	end = model.Time(s.journal.LastPageTime(s.to))
	return end, end > 0 && s.unit == model.Nanoseconds
}

// Snapshots yields each one as it arrives, until the recording has ended. The recorder
// never waits for that: a reader that is far behind finds numbers skipped.
func (c *Capture) Snapshots(yield func(Snapshot) bool) {
	for {
		select {
		case s := <-c.snapshots:
			if !yield(s) {
				return
			}
		case <-c.done:
			if len(c.snapshots) == 0 {
				return
			}
		}
	}
}

// noteSnapshots follows a status, which counts them.
func (in *intake) noteSnapshots(count int) {
	if count <= in.latest.Number {
		return
	}
	in.latest = Snapshot{count, (*in.capture.streams.current.Load())[0].Unit, in.Writer, in.latest.to, in.Mark()}
	select {
	case in.capture.snapshots <- in.latest:
	default:
	}
}
