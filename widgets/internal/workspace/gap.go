package workspace

import (
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Gap is a time through which a task did not run, between two rows of its own.
type Gap struct {
	From, To stream.Row
}

// LongestGap finds the longest time between two runs of a task in a view of one
// stream. Where the stream records no switches it is the longest between two of
// the task's events. It reports false if there is none.
func LongestGap(ctx context.Context, whole *stream.View, pid model.PID, progress stream.Progress) (longest Gap, found bool, err error) {
	task := whole.Follow(pid)
	if err := task.Index(ctx); err != nil {
		return Gap{}, false, err
	}
	const page = 8192
	var previous *stream.Row
	switches, count := task.Totals().Switches, task.RowCount()
	for first := int64(0); first < count && ctx.Err() == nil; first += page {
		rows := task.Rows(first, page)
		for i := range rows {
			// The one row of another task that the view holds is a switch to this one.
			row := &rows[i]
			ends := previous != nil && previous.PID == pid && (row.PID != pid || !switches || handsOver(previous, pid))
			if ends && (!found || row.Time-previous.Time > longest.To.Time-longest.From.Time) {
				longest, found = Gap{*previous, *row}, true
			}
			previous = row
		}
		progress(float64(first) / float64(count))
	}
	return longest, found, ctx.Err()
}

// handsOver reports whether a row switches away from a task, which ends its run
// even if the switch back to it went unrecorded.
func handsOver(row *stream.Row, pid model.PID) bool {
	next := max(row.Field("next_pid").Int(), row.Field("next_tid").Int())
	return row.Type.Name == "switch_out" || row.Type.Name == "sched_switch" && model.PID(next) != pid
}
