package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

func (w streamWait) taskCell(pid model.PID, t model.Time) plugins.Cell {
	if pid == model.NoPID {
		return plugins.Text("unknown")
	}
	return plugins.Text(describe.Task(w.in.Comm(pid, t), pid))
}

// latencyText lists the worst waits, and the tasks that had the worst.
func latencyText(ctx context.Context, streams []Latencies, waits []streamWait, top int) (string, error) {
	if len(waits) == 0 {
		return "No task was woken and then ran.\n", nil
	}
	worst := plugins.Table{Columns: []string{"Latency", "Task", "Prio", "CPU", "Woken at", "Woken in the time of", "Stream"}}
	for _, w := range waits {
		worst.Rows = append(worst.Rows, plugins.Row{Cells: []plugins.Cell{
			plugins.Duration(w.Latency()), w.taskCell(w.PID, w.Ran), plugins.Count(int64(w.Priority)), plugins.Count(int64(w.CPU)), plugins.Time(w.Woken),
			w.taskCell(w.Waker.PID, w.Waker.Time), plugins.Text(w.in.Stream.Name),
		}})
	}
	tasks := plugins.Table{Columns: []string{"Worst", "Task", "Waits", "Median", "90 %", "99 %", "Stream"}}
	var (
		total   int64
		sources []*stream.Stream
	)
	for _, in := range streams {
		sources = append(sources, in.Set.Stream)
		spreads, err := sched.ByTask(ctx, in.Set, in.Waits)
		if err != nil {
			return "", err
		}
		for _, spread := range spreads {
			total += spread.Count
			tasks.Rows = append(tasks.Rows, plugins.Row{Cells: []plugins.Cell{
				plugins.Duration(spread.Worst.Latency()), plugins.Text(describe.Task(spread.Comm, spread.Worst.PID)), plugins.Count(spread.Count),
				plugins.Duration(spread.Median), plugins.Duration(spread.P90), plugins.Duration(spread.P99), plugins.Text(in.Set.Stream.Name),
			}})
		}
	}
	slices.SortStableFunc(tasks.Rows, func(a, b plugins.Row) int { return cmp.Compare(b.Cells[0].Number, a.Cells[0].Number) })
	allTasks := len(tasks.Rows)
	if top > 0 {
		tasks.Rows = tasks.Rows[:min(allTasks, top)]
	}
	worst.Title = fmt.Sprintf("The worst %d of %s", len(waits), describe.Count(total, "wait"))
	tasks.Title = fmt.Sprintf("The worst %d of %s", len(tasks.Rows), describe.Count(int64(allTasks), "task"))
	if len(streams) == 1 {
		worst.Columns, tasks.Columns = worst.Columns[:len(worst.Columns)-1], tasks.Columns[:len(tasks.Columns)-1]
	}
	return engine.Clock{Unit: stream.UnitOf(sources)}.AnswerText(plugins.Answer{Tables: []plugins.Table{worst, tasks}}), nil
}

func appendExplanation(dst []byte, position int, w streamWait, why *sched.Explanation, nameStream bool) []byte {
	if position > 0 {
		dst = append(dst, '\n')
	}
	unit := w.in.Stream.Unit
	if dst = fmt.Appendf(dst, "%d. From %s to %s", position+1, unit.Format(w.Woken), unit.Format(w.Ran)); nameStream {
		dst = append(dst, " in "+model.Printable(w.in.Stream.Name)...)
	}
	answer := why.Answer()
	answer.Text = model.Printable(answer.Text)
	return append(append(dst, '\n'), engine.Clock{Unit: unit}.AnswerText(answer)...)
}
