package sched

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/table"
)

// Worst returns the n longest of some rows of the table wait, or all for 0, and how many there are.
func Worst(ctx context.Context, waits table.Source, n int) (worst []Wait, of int64, err error) {
	rows, of, err := table.Top(ctx, waits, n, table.Greatest(waits, table.Dur))
	for _, row := range rows {
		worst = append(worst, WaitOf(tables.WaitOf(row)))
	}
	return worst, of, err
}

// Spread is the waits of one task, which is one life of a pid.
type Spread struct {
	Count            int64
	Median, P90, P99 model.Time
	Worst            Wait
	// Comm is the task's last name.
	Comm string
}

// ByTask sums up some rows of a set's table wait, with the worst task first. Percentiles are by nearest rank.
func ByTask(ctx context.Context, set *tables.Set, waits table.Source) (spreads []Spread, err error) {
	schema := waits.Schema()
	groups, err := table.GroupBy(ctx, waits, table.Grouping{
		By: []int{schema.Column("pid"), schema.Column("life")}, Of: []int{table.Dur}, Percentiles: []float64{50, 90, 99},
	})
	for _, group := range groups {
		stats := group.Of[0]
		worst := WaitOf(tables.WaitOf(stats.MaxRow))
		end := worst.Ran
		if life := set.Series(tables.Threads, int64(worst.PID)).Cursor().MoveTo(group.Key[1]); life != nil {
			end = max(life.End()-1, end)
		}
		spreads = append(spreads, Spread{
			group.Count, model.Time(stats.Percentiles[0]), model.Time(stats.Percentiles[1]), model.Time(stats.Percentiles[2]), worst, set.Comm(worst.PID, end),
		})
	}
	slices.SortStableFunc(spreads, func(a, b Spread) int { return cmp.Compare(b.Worst.Latency(), a.Worst.Latency()) })
	return spreads, err
}

// reports makes the plugin's tables.
type reports struct{ set *tables.Set }

const (
	noWaits = "No task was woken and then ran."
	// maxRows is the length of a list of the worst waits.
	maxRows = 500
)

func (r reports) waits(ctx context.Context) table.Source {
	return plugins.Narrow(ctx, r.set.Tables[tables.Waits])
}

func (r reports) worst(ctx context.Context) (plugins.Table, error) {
	report, err := r.list(ctx, r.waits(ctx))
	if report.Note += " Click one to see why."; len(report.Rows) == 0 {
		report.Note = noWaits
	}
	return report, err
}

func (r reports) list(ctx context.Context, from table.Source) (plugins.Table, error) {
	waits, of, err := Worst(ctx, from, maxRows)
	report := plugins.Table{Columns: []string{"Latency", "Task", "Priority", "CPU", "Woken at"}, Note: "From each wake-up to the switch in."}
	if int64(len(waits)) < of {
		report.Note = fmt.Sprintf("The longest %d of %s waits from a wake-up to the switch in.", len(waits), humanize.Comma(of))
	}
	for _, w := range waits {
		report.Rows = append(report.Rows, r.row(w,
			plugins.Duration(w.Latency()), plugins.Text(labelOf(r.set.Comm(w.PID, w.Ran), w.PID)),
			plugins.Text(why.Priority(w.Priority)), plugins.Count(int64(w.CPU)), plugins.Time(w.Woken)))
	}
	return report, err
}

func (r reports) row(w Wait, cells ...plugins.Cell) plugins.Row {
	return plugins.Row{Cells: cells, Place: w.place(), Open: func(context.Context) (plugins.Answer, error) {
		return NewExplainer(r.set).Explain(w).Answer(), r.set.Err()
	}}
}

func (r reports) byTask(ctx context.Context) (plugins.Table, error) {
	report := plugins.Table{
		Columns: []string{"Task", "Waits", "Median", "90 %", "99 %", "Worst", "Priority"}, Note: "Click a task to see why its worst wait was so long.",
	}
	spreads, err := ByTask(ctx, r.set, r.waits(ctx))
	for _, s := range spreads {
		report.Rows = append(report.Rows, r.row(s.Worst,
			plugins.Text(labelOf(s.Comm, s.Worst.PID)), plugins.Count(s.Count), plugins.Duration(s.Median), plugins.Duration(s.P90), plugins.Duration(s.P99),
			plugins.Duration(s.Worst.Latency()), plugins.Text(why.Priority(s.Worst.Priority))))
	}
	if len(spreads) == 0 {
		report.Note = noWaits
	}
	return report, err
}

func (r reports) histogram(ctx context.Context) (plugins.Table, error) {
	const microsecond = 1000
	report := plugins.Table{Columns: []string{"From", "Under", "Waits", "Share"}, Note: "Click a range to list its waits."}
	waits := r.waits(ctx)
	buckets, err := table.Histogram(ctx, waits, table.Dur, microsecond)
	if len(buckets) == 0 {
		report.Note = noWaits
	}
	var total int64
	for _, bucket := range buckets {
		total += bucket.Count
	}
	for _, bucket := range buckets {
		report.Rows = append(report.Rows, plugins.Row{
			Cells: []plugins.Cell{
				plugins.Duration(model.Time(bucket.From)), plugins.Duration(model.Time(bucket.Under)), plugins.Count(bucket.Count), plugins.Share(bucket.Count, total),
			},
			Open: func(ctx context.Context) (plugins.Answer, error) {
				if bucket.Count == 0 {
					return plugins.Answer{Text: "No wait was in that range."}, nil
				}
				list, err := r.list(ctx, table.Select(waits, model.AllTime(), bucket.Where))
				return plugins.Answer{Tables: []plugins.Table{list}}, err
			},
		})
	}
	return report, err
}
