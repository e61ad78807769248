package tools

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

const noSpans = "No start was followed by an end with the same value."

type measured struct {
	label string
	plugins.Place
}

func (m measured) length() model.Time { return m.End - m.Start }

func longerFirst(a, b measured) int {
	if longer := cmp.Compare(b.length(), a.length()); longer != 0 {
		return longer
	}
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.label, b.label))
}

func (m *measurement) longestTable(context.Context) (plugins.Table, error) {
	table := plugins.Table{Columns: []string{"Duration", m.field, "Start"}}
	if m.longest.Seen() == 0 {
		table.Note = noSpans
	} else if m.longest.Seen() > mostRows {
		table.Note = fmt.Sprintf("The longest of %s.", humanize.Comma(m.longest.Seen()))
	}
	for _, one := range m.longest.Sorted() {
		table.Rows = append(table.Rows, plugins.Row{
			Place: &one.Place, Cells: []plugins.Cell{plugins.Duration(one.length()), plugins.Text(one.label), plugins.Time(one.Start)},
		})
	}
	return table, nil
}

// spread is the spans of one value, with the longest of them.
type spread struct {
	measured
	lengths []model.Time
}

func (s *spread) add(span plugins.Span) {
	length := model.Time(span.Value)
	if s.lengths = append(s.lengths, length); len(s.lengths) == 1 || length > s.length() {
		s.Place = plugins.Place{Start: span.End - length, End: span.End, CPU: -1}
	}
}

func (s *spread) row() plugins.Row {
	of := ranking.SpreadOf(s.lengths)
	return plugins.Row{Place: new(s.Place), Cells: []plugins.Cell{
		plugins.Text(s.label), plugins.Count(int64(of.Count)), plugins.Duration(of.Median), plugins.Duration(of.P99), plugins.Duration(of.Max),
	}}
}

func (m *measurement) spreadTable(ctx context.Context) (plugins.Table, error) {
	table := plugins.Table{Columns: []string{m.field, "Count", "Median", "99 %", "Worst"}, Note: "Click a row to go to its worst."}
	if m.longest.Seen() == 0 {
		table.Note = noSpans
		return table, nil
	}
	all, byValue, tooMany := spread{measured: measured{label: "(all)"}}, map[string]*spread{}, false
	for span := range m.lane.Over(model.AllTime()) {
		if all.add(span); len(all.lengths)%4096 == 0 && ctx.Err() != nil {
			return table, ctx.Err()
		}
		one := byValue[span.Label]
		if one == nil {
			if tooMany = len(byValue) == 10*mostRows; tooMany {
				continue
			}
			one = &spread{measured: measured{label: span.Label}}
			byValue[span.Label] = one
		}
		one.add(span)
	}
	if table.Rows = append(table.Rows, all.row()); tooMany {
		table.Note = "There are too many values to list each."
		return table, nil
	}
	for _, one := range slices.SortedFunc(maps.Values(byValue), func(a, b *spread) int { return longerFirst(a.measured, b.measured) }) {
		table.Rows = append(table.Rows, one.row())
	}
	return table, nil
}
