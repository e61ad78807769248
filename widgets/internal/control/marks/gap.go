package marks

import (
	"context"
	"fmt"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// FindLongestGap puts the markers on the longest time between two runs of a task.
func (k *Marks) FindLongestGap(task workspace.Task) {
	whole, name := k.w.Whole(task.Entry), workspace.TaskLabel(task.Entry.Source, task.PID)
	k.tab.Status.Start(k.finding, "finding the gap", func(ctx context.Context, progress stream.Progress) func() {
		gap, found, _ := workspace.LongestGap(ctx, whole, task.PID, progress) // It fails only if cancelled.
		return func() {
			if !found {
				k.tab.Status.Say(name + " is not seen running twice")
				return
			}
			k.tab.Edit(func(*workspace.Workspace) { task.Entry.SetLane(task.Lane(), true) })
			k.SetMarkers(&gap.From.Time, &gap.To.Time)
			k.cursor.MarkRow(gap.To, nil)
			k.panes.Frame()
			k.panes.RevealLane(task.Entry, task.Lane())
			notice := fmt.Sprintf("The longest gap of %s is %s", name, task.Entry.Source.Unit.FormatDuration(gap.To.Time-gap.From.Time))
			if totals := whole.Totals(); totals.Losses > 0 {
				notice += ", but events were lost"
			} else if !totals.Switches {
				notice += ", between two of its events"
			}
			k.tab.Status.Say(notice)
		}
	})
}
