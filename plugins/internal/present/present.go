// Package present shows the canonical tables as the built-in plugins' lanes and reports.
package present

import (
	"cmp"
	"context"
	"image/color"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// RGB returns an opaque colour, as in 0xrrggbb.
func RGB(rgb uint32) color.RGBA {
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

// Drawings returns the lanes that a plugin's fold started. styles is indexed by their rows' kinds.
func Drawings(set *tables.Set, plugin string, styles []plugins.Style) (drawings []plugins.Drawing) {
	for row := range set.Series(tables.Lanes, 0).Over(model.AllTime()) {
		lane := tables.LaneOf(row)
		if set.Text(lane.Plugin) != plugin {
			continue
		}
		spec := plugins.LaneSpec{Name: set.Text(lane.Name), Unit: set.Text(lane.Unit)}
		if lane.PID != model.NoPID {
			spec.Owner = plugins.OfTask(lane.PID)
		} else if lane.CPU != tables.NoCPU {
			spec.Owner = plugins.OfCPU(lane.CPU)
		}
		if lane.Prominent {
			spec.Display = plugins.Prominent
		}
		drawings = append(drawings, plugins.Drawing{LaneSpec: spec, Rows: set.Tables[lane.In].Tiers(lane.ID, lane.Number), Styles: styles})
	}
	return drawings
}

// Lanes draws what [Drawings] returns, and reports whether that is any.
func Lanes(s plugins.Stream, plugin string, styles []plugins.Style) bool {
	drawings := Drawings(s.Tables(), plugin, styles)
	for _, drawing := range drawings {
		s.Draw(drawing)
	}
	return len(drawings) > 0
}

// CPULanes draws a lane for each CPU that has rows in a table.
func CPULanes(s plugins.Stream, in tables.ID, spec plugins.LaneSpec, styles []plugins.Style) {
	from := s.Tables().Tables[in]
	var cpus []int64
	for _, series := range from.All() {
		cpus = append(cpus, series.Key().ID)
	}
	slices.Sort(cpus)
	for _, cpu := range slices.Compact(cpus) {
		spec.Owner = plugins.OfCPU(int(cpu))
		s.Draw(plugins.Drawing{LaneSpec: spec, Rows: from.Tiers(cpu, 0), Styles: styles})
	}
}

// Column returns the position of a column, hidden or not.
func Column(from table.Source, name string) int {
	return slices.IndexFunc(from.Schema().Columns, func(c table.Column) bool { return c.Name == name })
}

// Summary describes a report with a row for each name: a count, any extra, a total and the worst.
type Summary struct {
	Title, Note string
	Columns     []string
	From        table.Source
	// Where may be nil.
	Where func(table.Row) bool
	// These name columns of From. Extra is summed, and may be "".
	Name, Extra, Total, Worst string
}

// Offer gives a stream the report, with the greatest total first. A row leads to its worst.
func (r Summary) Offer(s plugins.Stream) {
	s.Table(r.Title, func(ctx context.Context) (plugins.Table, error) {
		from := plugins.Narrow(ctx, r.From)
		if r.Where != nil {
			from = table.Select(from, model.AllTime(), func() func(table.Row) bool { return r.Where })
		}
		how := table.Grouping{By: []int{Column(from, r.Name)}, Of: []int{Column(from, r.Total), Column(from, r.Worst)}}
		if r.Extra != "" {
			how.Of = append(how.Of, Column(from, r.Extra))
		}
		groups, err := table.GroupBy(ctx, from, how)
		slices.SortStableFunc(groups, func(a, b table.Group) int { return cmp.Compare(b.Of[0].Sum, a.Of[0].Sum) })
		report := plugins.Table{Columns: r.Columns, Note: r.Note + " Click a row to go to its longest."}
		for _, group := range groups {
			if group.Of[0].Count > 0 {
				report.Rows = append(report.Rows, r.row(from, how, &group))
			}
		}
		if len(report.Rows) == 0 {
			report.Note = "None has both its start and its end in what this covers."
		}
		return report, err
	})
}

func (r Summary) row(from table.Source, how table.Grouping, group *table.Group) plugins.Row {
	cells := []plugins.Cell{plugins.Text(table.TextOf(from, how.By[0], group.Key[0])), plugins.Count(group.Of[0].Count)}
	if r.Extra != "" {
		if cells = append(cells, plugins.Count(group.Of[2].Sum)); from.Schema().Columns[how.Of[2]].Type == table.Duration {
			cells[2].Kind = plugins.DurationCell
		}
	}
	worst := group.Of[1].MaxRow
	known := func(name string) int64 { return max(from.Schema().Cell(Column(from, name))(worst), -1) }
	return plugins.Row{
		Cells: append(cells, plugins.Duration(model.Time(group.Of[0].Sum)), plugins.Duration(model.Time(group.Of[1].Max))),
		Place: &plugins.Place{Start: worst.Start(), End: worst.End(), CPU: int(known("cpu")), PID: model.PID(known("pid"))},
	}
}

// OfOrigin returns the test for the slices that some analyses made.
func OfOrigin(origins ...tables.Origin) func(table.Row) bool {
	return func(row table.Row) bool { return slices.Contains(origins, tables.SliceOf(row).Origin) }
}

// At returns the span of one moment.
func At(t model.Time) model.Span { return model.Span{First: t, Last: t} }
