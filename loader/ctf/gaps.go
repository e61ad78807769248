package ctf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// addLoss shows a count in only one of the lanes that share a channel.
func (r *pieceReader) addLoss(t model.Time, count uint64) {
	isShared := count > 0 && len(r.channel.cpus) > 1
	r.addGap(row{time: t, lost: count, unshown: isShared && r.batch.cpu != slices.Min(r.channel.lanes())})
}

func (r *pieceReader) addGap(gap row) {
	if r.advance(gap.time) {
		gap.key, gap.hidesSwitches = r.key, r.channel.events.switches[r.channel.stream]
		r.batch.rows = append(r.batch.rows, gap)
	}
}

// both joins two faults, either of which may be nil, on one line.
func both(first, second error) error {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	return fmt.Errorf("%w; %w", first, second)
}

// addHole keeps the first few faults of those that lie among the wanted rows.
func (r *pieceReader) addHole(t model.Time, fault error) {
	if r.addGap(row{time: t, hole: true, unshown: true}); r.wanted.Contains(r.key) && r.faults < 3 {
		r.fault, r.faults = both(r.fault, fault), r.faults+1
	}
}

// doubtUntil notes that the channel's rows are unreadable from the latest up to a time.
func (r *pieceReader) doubtUntil(end model.Time) {
	if span := (model.Span{First: r.key + 1, Last: min(end, r.ceiling-1)}); span.Overlaps(r.wanted) {
		r.batch.doubts = append(r.batch.doubts, span)
	}
}
