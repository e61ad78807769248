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

// maxRows is the length of a tool's table.
const maxRows = 1000

// A tool keeps what it finds as rows of ts, dur and these.
const (
	cpuCell = iota + table.Dur + 1
	labelCell
	pidCell
	// earliness is greatest for the first row.
	earliness
)

// foundSchema has a row's task by name too, for the filters.
func foundSchema(s plugins.Stream, texts *table.Texts) *table.Schema {
	comm := func(row table.Row) int64 {
		return int64(texts.Intern(s.TaskName(model.PID(row[pidCell]), row.Start())))
	}
	return &table.Schema{Name: "a measurement", Columns: []table.Column{
		{Name: "ts", Type: table.Time}, {Name: "dur", Type: table.Duration}, {Name: "cpu"}, {Name: "label", Type: table.Text}, {Name: "pid"},
		{Hidden: true, Compute: func() func(table.Row) int64 { return func(row table.Row) int64 { return -row[table.TS] } }},
		{Name: "comm", Type: table.Text, Compute: func() func(table.Row) int64 { return comm }},
	}}
}

// found is a tool's rows. They can be read once the stream has ended.
type found struct {
	*table.Table
	writer *table.Writer
	series *table.Appender
}

func newFound(s plugins.Stream) *found {
	store := table.NewStoreBeside(s.Tables().All()[0])
	f := &found{writer: store.NewWriter(foundSchema(s, store.Texts))}
	f.series = f.writer.Series(table.Key{})
	s.OnEnd(func(context.Context, model.Time) { f.Table = f.writer.Snapshot() })
	return f
}

func (f *found) add(start model.Time, pid model.PID, end *plugins.Event, label table.TextID) {
	f.series.Append(int64(start), int64(end.Time-start), int64(end.CPU), int64(label), int64(pid))
}

func (f *found) label(row table.Row) plugins.Cell {
	return plugins.Text(f.Text(labelCell, row[labelCell]))
}

func placeOf(row table.Row) *plugins.Place {
	return &plugins.Place{Start: row.Start(), End: row.End(), CPU: int(row[cpuCell])}
}

// Count returns a plugin with a table of how often a field has each value. A row
// leads to the first event with its value.
func Count(event, field string) (*plugins.Plugin, error) {
	if err := checkNames(event, field); err != nil {
		return nil, err
	}
	what := shortName(event) + " by " + field
	return tool("count "+what, "A table of "+what, func(s plugins.Stream) {
		var text []byte
		read, rows := reader(field), newFound(s)
		s.On(event, func(e *plugins.Event) {
			if value := read(e); value.Kind() != model.KindNone {
				text = value.Append(text[:0])
				rows.add(e.Time, e.PID, e, rows.writer.Texts().InternBytes(text))
			}
		})
		s.Table("Count of "+what, func(ctx context.Context) (plugins.Table, error) { return countTable(ctx, rows, field) })
	}, event), nil
}

func countTable(ctx context.Context, rows *found, field string) (plugins.Table, error) {
	result := plugins.Table{Columns: []string{field, "Count", "Share"}, Note: "Click a value to go to its first event."}
	groups, err := table.GroupBy(ctx, rows, table.Grouping{By: []int{labelCell}, Of: []int{earliness}})
	switch {
	case errors.Is(err, table.ErrTooManyGroups):
		result.Note = "There are too many values to count within the memory budget."
		return result, nil
	case err != nil:
		return result, err
	case len(groups) == 0:
		result.Note = "No such event has that field."
	case len(groups) > maxRows:
		result.Note = fmt.Sprintf("The commonest of %s values. %s", humanize.Comma(int64(len(groups))), result.Note)
	}
	slices.SortStableFunc(groups, func(a, b table.Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Of[0].Max, a.Of[0].Max))
	})
	total := rows.Len()
	rest := total
	add := func(value plugins.Cell, count int64, place *plugins.Place) {
		rest -= count
		result.Rows = append(result.Rows, plugins.Row{Place: place, Cells: []plugins.Cell{value, plugins.Count(count), plugins.Share(count, total)}})
	}
	for _, g := range groups[:min(len(groups), maxRows)] {
		add(rows.label(g.Of[0].MaxRow), g.Count, placeOf(g.Of[0].MaxRow))
	}
	if rest > 0 {
		add(plugins.Text("(other values)"), rest, nil)
	}
	return result, rows.Err()
}
