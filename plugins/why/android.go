package why

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
)

// readAndroid tells the link of the task on the path what Android's own events say of its sleep.
// A binder transaction for the task also shows that its sender, and no interrupt, woke it.
func (w *Walker) readAndroid(sleep *tables.StateSpan) {
	task, by := w.task(), &sleep.Waker
	if set := w.Set.With(1 << record.BlockedIn); set != nil && sleep.State == tables.Blocked {
		// Kernels record it as the sleep starts, or just after its waking.
		for row := range set.MarksOf(tables.TaskMarks, int64(sleep.PID)).Over(model.Span{First: sleep.Start, Last: sleep.End.Add(handlerReach)}) {
			if mark := tables.MarkOf(row); mark.Kind == tables.WasBlocked {
				if task.forIO = mark.A == 1; !strings.HasPrefix(set.Text(mark.Name), "0x") {
					task.function, _, _ = strings.Cut(set.Text(mark.Name), "+")
				}
				break
			}
		}
	}
	set := w.Set.With(1 << record.BinderSend)
	if set == nil || !by.Known() || by.Context > tables.InTask {
		return
	}
	for row := range set.MarksOf(tables.TaskMarks, int64(by.PID)).Over(model.Span{First: by.Time - handlerReach, Last: by.Time}) {
		mark := tables.MarkOf(row)
		if mark.Kind == tables.BinderSent && (mark.A == int64(sleep.PID) || mark.A == 0 && strings.Contains(strings.ToLower(task.Comm), "binder")) {
			by.Context, task.Binder = tables.InTask, mark.B == 1
		}
	}
}
