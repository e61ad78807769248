package kvm

import (
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/describe"
)

const switchEvent = "sched_switch"

// drawTasks gives a vCPU's lane a second row, of the tasks that the guest ran there.
func (a *analysis) drawTasks(ctx context.Context, lane plugins.Lane, guest plugins.Source, cpu int) {
	var (
		prev, next     = plugins.NewField("prev_pid", "prev_tid"), plugins.NewField("next_pid", "next_tid")
		running, since = model.NoPID, guest.Span().First
		labels         = map[model.PID]taskLabel{}
		pieces         []plugins.Span
	)
	draw := func(until model.Time) {
		if running == model.NoPID {
			return
		}
		piece := plugins.Span{Row: 1, Kind: a.guestIdle}
		if running != model.Idle {
			name := guest.TaskName(running, since+(until-since)/2)
			if known, found := labels[running]; !found || known.name != name {
				labels[running] = taskLabel{name, describe.Task(name, running)}
			}
			piece.Kind, piece.Label = a.guestTask, labels[running].text
		}
		pieces = pieces[:0]
		for span := range lane.Over(model.Span{First: since, Last: until}) {
			if span.Row > 0 {
				break
			}
			if piece.Start, piece.End = max(span.Start, since), min(span.End, until); span.Kind == a.inGuest && piece.Start < piece.End {
				pieces = append(pieces, piece)
			}
		}
		for _, piece := range pieces {
			lane.Add(piece)
		}
	}
	err := guest.Replay(ctx, model.AllTime(), []int{cpu}, switchEvent+" lost_events", func(e *plugins.Event) {
		if e.IsLoss() {
			// Who ran since the last switch is not known.
			running = model.NoPID
		} else {
			running = model.PID(prev.Int(e))
			draw(e.Time)
			running = model.PID(next.Int(e))
		}
		since = max(since, e.Time)
	})
	if err == nil {
		draw(guest.Span().Last)
	}
}

type taskLabel struct{ name, text string }
