package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/table"
)

const noSpans = "No start was followed by an end with the same value."

func duration(cell int64) plugins.Cell { return plugins.Duration(model.Time(cell)) }

func (m *measurement) longestTable(ctx context.Context) (plugins.Table, error) {
	result := plugins.Table{Columns: []string{"Duration", m.field, "Start"}}
	longest, seen, err := table.Top(ctx, plugins.Narrow(ctx, m.spans), maxRows, table.Greatest(m.spans, table.Dur))
	if seen == 0 {
		result.Note = noSpans
	} else if seen > maxRows {
		result.Note = fmt.Sprintf("The longest of %s.", humanize.Comma(seen))
	}
	for _, row := range longest {
		result.Rows = append(result.Rows, plugins.Row{
			Place: placeOf(row), Cells: []plugins.Cell{duration(row[table.Dur]), m.spans.label(row), plugins.Time(row.Start())},
		})
	}
	return result, cmp.Or(err, m.spans.Err())
}

func (m *measurement) spreadTable(ctx context.Context) (plugins.Table, error) {
	const maxValues = 10 * maxRows
	result := plugins.Table{Columns: []string{m.field, "Count", "Median", "99 %", "Worst"}, Note: "Click a row to go to its worst."}
	add := func(label plugins.Cell, of table.Stats) {
		result.Rows = append(result.Rows, plugins.Row{Place: placeOf(of.MaxRow), Cells: []plugins.Cell{
			label, plugins.Count(of.Count), duration(of.Percentiles[0]), duration(of.Percentiles[1]), duration(of.Max),
		}})
	}
	spans := plugins.Narrow(ctx, m.spans)
	how := table.Grouping{Of: []int{table.Dur}, Percentiles: []float64{50, 99}}
	groups, err := table.GroupBy(ctx, spans, how)
	if len(groups) == 0 {
		result.Note = noSpans
		return result, err
	}
	add(plugins.Text("(all)"), groups[0].Of[0])
	how.By = []int{labelCell}
	if groups, err = table.GroupBy(ctx, spans, how); errors.Is(err, table.ErrTooManyGroups) || len(groups) > maxValues {
		result.Note = "There are too many values to list each."
		return result, nil
	}
	slices.SortStableFunc(groups, func(a, b table.Group) int {
		return cmp.Or(cmp.Compare(b.Of[0].Max, a.Of[0].Max), cmp.Compare(a.Of[0].MaxRow.Start(), b.Of[0].MaxRow.Start()))
	})
	for _, g := range groups {
		add(m.spans.label(g.Of[0].MaxRow), g.Of[0])
	}
	return result, cmp.Or(err, m.spans.Err())
}
