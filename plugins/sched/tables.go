package sched

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/internal/ranking"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

const noWaits = "No task was woken and then ran."

func (a *analysis) worstTable(context.Context) (plugins.Table, error) {
	table := a.waitTable(a.worst.Sorted(), a.worst.Seen())
	table.Note += " Click one to see why."
	if len(table.Rows) == 0 {
		table.Note = noWaits
	}
	return table, nil
}

// waitTable lists some waits, which are the longest of so many.
func (a *analysis) waitTable(waits []Wait, of int64) plugins.Table {
	table := plugins.Table{Columns: []string{"Latency", "Task", "Prio", "CPU", "Woken at"}, Note: "From each wake-up to the switch in."}
	if int64(len(waits)) < of {
		table.Note = fmt.Sprintf("The longest %d of %s waits from a wake-up to the switch in.", len(waits), humanize.Comma(of))
	}
	for _, w := range waits {
		table.Rows = append(table.Rows, plugins.Row{
			Cells: []plugins.Cell{
				plugins.Duration(w.Latency()), plugins.Text(taskLabel(a.stream, w.PID, w.Ran)),
				plugins.Count(int64(w.Priority)), plugins.Count(int64(w.CPU)), plugins.Time(w.Woken),
			},
			Place: w.place(), Open: a.explainer(w),
		})
	}
	return table
}

func (a *analysis) explainer(w Wait) func(context.Context) (plugins.Answer, error) {
	return func(ctx context.Context) (plugins.Answer, error) {
		whole, _, err := a.complete(ctx, w)
		if err != nil {
			return plugins.Answer{}, err
		}
		return a.answer(ctx, whole)
	}
}

func (a *analysis) taskTable(ctx context.Context) (plugins.Table, error) {
	table := plugins.Table{
		Columns: []string{"Task", "Waits", "Median", "90 %", "99 %", "Worst", "Prio"}, Note: "Click a task to see why its worst wait was so long.",
	}
	var latencies []model.Time
	for _, pid := range slices.Sorted(maps.Keys(a.tracker.tasks)) {
		if err := ctx.Err(); err != nil {
			return table, err
		}
		var worst Wait
		latencies = latencies[:0]
		for w := range a.waitsOf(pid, model.AllTime()) {
			if latencies = append(latencies, w.Latency()); len(latencies) == 1 || w.Latency() > worst.Latency() {
				worst = w
			}
		}
		if len(latencies) == 0 {
			continue
		}
		spread := ranking.SpreadOf(latencies)
		table.Rows = append(table.Rows, plugins.Row{Place: worst.place(), Open: a.explainer(worst), Cells: []plugins.Cell{
			plugins.Text(taskLabel(a.stream, pid, model.MaxTime)), plugins.Count(int64(spread.Count)),
			plugins.Duration(spread.Median), plugins.Duration(spread.P90), plugins.Duration(spread.P99), plugins.Duration(spread.Max),
			plugins.Count(int64(worst.Priority)),
		}})
	}
	slices.SortStableFunc(table.Rows, func(x, y plugins.Row) int { return cmp.Compare(y.Place.End-y.Place.Start, x.Place.End-x.Place.Start) })
	if len(table.Rows) == 0 {
		table.Note = noWaits
	}
	return table, nil
}

func (a *analysis) histogramTable(context.Context) (plugins.Table, error) {
	table, total := plugins.Table{Columns: []string{"From", "Under", "Waits", "Share"}, Note: "Click a range to list its waits."}, a.worst.Seen()
	if total == 0 {
		table.Note = noWaits
	}
	var seen int64
	for bucket, count := range a.histogram {
		if seen == total || seen+count == 0 {
			continue
		}
		seen += count
		table.Rows = append(table.Rows, plugins.Row{
			Cells: []plugins.Cell{
				plugins.Duration(bucketStart(bucket)), plugins.Duration(bucketStart(min(bucket+1, len(a.histogram)-1))),
				plugins.Count(count), plugins.Share(count, total),
			},
			Open: func(ctx context.Context) (plugins.Answer, error) { return a.bucketAnswer(ctx, bucket) },
		})
	}
	return table, nil
}

func (a *analysis) bucketAnswer(ctx context.Context, bucket int) (plugins.Answer, error) {
	worst := ranking.NewTop(mostRows, LongestFirst)
	for pid := range a.tracker.tasks {
		if err := ctx.Err(); err != nil {
			return plugins.Answer{}, err
		}
		for w := range a.waitsOf(pid, model.AllTime()) {
			if bucketOf(w.Latency()) == bucket {
				worst.Add(w)
			}
		}
	}
	if a.histogram[bucket] == 0 {
		return plugins.Answer{Text: "No wait was in that range."}, nil
	}
	return plugins.Answer{Tables: []plugins.Table{a.waitTable(worst.Sorted(), a.histogram[bucket])}}, nil
}
