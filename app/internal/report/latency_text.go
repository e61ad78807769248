package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/internal/ranking"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

func (l *Latencies) taskCell(pid model.PID, t model.Time) plugins.Cell {
	return plugins.Text(describe.Task(l.stream.Tasks.Name(pid, t), pid))
}

// latencyText lists the worst waits, and the tasks that had the worst.
func latencyText(streams []*Latencies, waits []streamWait, top int) string {
	if len(waits) == 0 {
		return "No task was woken and then ran.\n"
	}
	worst := plugins.Table{Columns: []string{"Latency", "Task", "Prio", "CPU", "Woken at", "Woken in the time of", "Stream"}}
	for _, w := range waits {
		worst.Rows = append(worst.Rows, plugins.Row{Cells: []plugins.Cell{
			plugins.Duration(w.Latency()), w.in.taskCell(w.PID, w.Ran), plugins.Count(int64(w.Priority)), plugins.Count(int64(w.CPU)), plugins.Time(w.Woken),
			w.in.taskCell(w.Waker.PID, w.Waker.Time), plugins.Text(w.in.stream.Name),
		}})
	}
	tasks := plugins.Table{Columns: []string{"Worst", "Task", "Waits", "Median", "90 %", "99 %", "Stream"}}
	var (
		total   int64
		sources []*stream.Stream
	)
	for _, in := range streams {
		sources = append(sources, in.stream)
		for _, pid := range slices.Sorted(maps.Keys(in.byTask)) {
			spread := ranking.SpreadOf(in.byTask[pid])
			total += int64(spread.Count)
			tasks.Rows = append(tasks.Rows, plugins.Row{Cells: []plugins.Cell{
				plugins.Duration(spread.Max), in.taskCell(pid, model.MaxTime), plugins.Count(int64(spread.Count)),
				plugins.Duration(spread.Median), plugins.Duration(spread.P90), plugins.Duration(spread.P99), plugins.Text(in.stream.Name),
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
	return engine.Clock{Unit: stream.UnitOf(sources)}.AnswerText(plugins.Answer{Tables: []plugins.Table{worst, tasks}})
}

func appendExplanation(dst []byte, position int, w streamWait, why *sched.Explanation, nameStream bool) []byte {
	if position > 0 {
		dst = append(dst, '\n')
	}
	unit := w.in.stream.Unit
	if dst = fmt.Appendf(dst, "%d. From %s to %s", position+1, unit.Format(w.Woken), unit.Format(w.Ran)); nameStream {
		dst = append(dst, " in "+model.Printable(w.in.stream.Name)...)
	}
	answer := why.Answer()
	answer.Text = model.Printable(answer.Text)
	return append(append(dst, '\n'), engine.Clock{Unit: unit}.AnswerText(answer)...)
}
