package findingspanel

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// maxTop is the length of the overview's lists of tasks and processes.
const maxTop = 5

// overview sums up a stream: how busy each CPU was, who ran most, and the time in each
// state. It is empty for a stream that does not tell who ran.
func overview(ctx context.Context, set *tables.Set, processes []workspace.Process) (made []plugins.Table, err error) {
	runs := set.Tables[tables.CPUSlices]
	schema := runs.Schema()
	if runs.Len() == 0 {
		return nil, nil
	}
	pidOf := schema.Column("pid")
	work, isWork := table.Extend(runs, table.Column{Name: "busy", Compute: func() func(table.Row) int64 {
		pid := schema.Cell(pidOf)
		return func(row table.Row) int64 { return min(max(pid(row), 0), 1) * row[table.Dur] }
	}})
	byCPU, err := table.GroupBy(ctx, work, table.Grouping{By: []int{schema.Column("cpu")}, Of: []int{table.Dur, isWork}})
	if err != nil {
		return nil, err
	}
	length, busy := int64(set.Span.Last-set.Span.First), int64(0)
	cpus := plugins.Table{Columns: []string{"CPU", "Busy", "Of the trace"}}
	for _, group := range byCPU {
		name := describe.CPU(int(group.Key[0]))
		if known := group.Of[0].Sum; known < length/10*9 {
			name += fmt.Sprintf(" (%.0f %% unknown)", 100-100*float64(known)/float64(length))
		}
		busy += group.Of[1].Sum
		cpus.Rows = append(cpus.Rows, shareRow(name, group.Of[1].Sum, length, &plugins.Place{Start: set.Span.First, End: set.Span.First, CPU: int(group.Key[0])}))
	}
	states, err := byState(ctx, set)
	return slices.Concat([]plugins.Table{cpus}, busiest(set, processes, busy), []plugins.Table{states}), err
}

func shareRow(name string, part, whole int64, place *plugins.Place) plugins.Row {
	return plugins.Row{Cells: []plugins.Cell{plugins.Text(name), plugins.Duration(model.Time(part)), plugins.Share(part, whole)}, Place: place}
}

// busiest lists the top tasks, and the top processes if any has more than one thread.
func busiest(set *tables.Set, processes []workspace.Process, busy int64) (made []plugins.Table) {
	row := func(pid, shown model.PID, running model.Time) plugins.Row {
		place := &plugins.Place{Start: set.Span.First, End: set.Span.First, CPU: -1, PID: shown}
		if first := set.Series(tables.States, int64(shown)); first != nil {
			place.Start, place.End = first.Whole().Start, first.Whole().Start
		}
		return shareRow(describe.Task(set.Comm(pid, model.MaxTime), pid), int64(running), busy, place)
	}
	var threads []workspace.Thread
	top := plugins.Table{Columns: []string{"Process", "Ran", "Of all work"}}
	for i, process := range processes {
		if threads = append(threads, process.Threads...); i < maxTop {
			top.Rows = append(top.Rows, row(process.PID, process.Threads[0].PID, process.Running))
		}
	}
	if len(threads) > len(processes) {
		made = append(made, top)
	}
	slices.SortStableFunc(threads, func(a, b workspace.Thread) int { return cmp.Compare(b.Running, a.Running) })
	top = plugins.Table{Columns: []string{"Task", "Ran", "Of all work"}}
	for _, thread := range threads[:min(len(threads), maxTop)] {
		top.Rows = append(top.Rows, row(thread.PID, thread.PID, thread.Running))
	}
	return append(made, top)
}

// byState adds up all tasks' time. A row leads to its longest span.
func byState(ctx context.Context, set *tables.Set) (plugins.Table, error) {
	states := set.Tables[tables.States]
	groups, err := table.GroupBy(ctx, states, table.Grouping{By: []int{states.Schema().Column("state")}, Of: []int{table.Dur}})
	slices.SortFunc(groups, func(a, b table.Group) int { return cmp.Compare(a.Key[0], b.Key[0]) })
	made, whole := plugins.Table{Columns: []string{"State", "All tasks", "Share"}}, 0.0
	for _, group := range groups {
		whole += group.Of[0].Mean * float64(group.Count)
	}
	for _, group := range groups {
		longest := tables.StateOf(group.Of[0].MaxRow)
		row := shareRow(longest.State.String(), group.Of[0].Sum, 0, &plugins.Place{Start: longest.Start, End: longest.End, CPU: longest.CPU, PID: longest.PID})
		if row.Cells[2].Share = group.Of[0].Mean * float64(group.Count) / max(whole, 1); group.Of[0].Sum == table.Null {
			row.Cells[1] = plugins.Text("too long to add up")
		}
		made.Rows = append(made.Rows, row)
	}
	return made, err
}
