package tablespanel

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// plot is a chart, and the way back from its bins to their rows.
type plot struct {
	painter.Chart
	rows func(bins image.Rectangle) *query.Table
}

func (p *plot) count() (rows int64) {
	for _, series := range p.Series {
		for _, count := range series.Counts {
			rows += count
		}
	}
	return rows
}

func (p *plot) describe(bin image.Point) string {
	rows := describe.Count(p.Series[0].Counts[bin.Y*p.Bins.X+bin.X], "row")
	switch p.Style {
	case painter.Bars:
		return fmt.Sprintf("%s to under %s: %s", p.Across(bin.X), p.Across(bin.X+1), rows)
	case painter.Heat:
		return fmt.Sprintf("%s to %s, at %s: %s", p.Up(bin.Y), p.Up(bin.Y+1), p.Across(bin.X), rows)
	default:
		return fmt.Sprintf("%s at %s", p.Up(bin.Y), p.Across(bin.X))
	}
}

func (a *answer) plotOf(ctx context.Context, marked *model.Span) (made plot, err error) {
	times := a.catalog.View().Extent()
	if marked != nil {
		times = *marked
	}
	switch {
	case times.Empty():
	case a.View == histogramView && a.Linear:
		made, err = a.linearHistogram(ctx)
	case a.View == histogramView:
		made, err = a.histogram(ctx)
	case a.View == scatterView:
		made, err = a.overTime(ctx, painter.Dots, query.Grid{Times: times, Width: 600, Height: 200})
	default:
		made, err = a.overTime(ctx, painter.Heat, query.Grid{Times: times, Width: 80, Height: 20})
	}
	if made.count() == 0 {
		return plot{Chart: painter.Chart{Title: "No rows."}}, err
	}
	return made, err
}

// valueText rounds a point on the axis of the measured column.
func (a *answer) valueText(value float64) string {
	column := a.table.Columns()[a.of]
	switch size := math.Abs(value); {
	case column.Type == table.Time || column.Type == table.Duration:
		return a.table.Format().Text(column, model.FloatValue(value))
	case size >= 100 && size < 1e9:
		return fmt.Sprintf("%.0f", value)
	default:
		return fmt.Sprintf("%.3g", value)
	}
}

func (a *answer) histogram(ctx context.Context) (plot, error) {
	const from, under, count = 0, 1, 2
	h, err := a.table.Histogram(ctx, nil, a.of)
	if err != nil {
		return plot{}, err
	}
	counts := make([]int64, h.Len())
	for i := range counts {
		counts[i] = h.Value(i, count).Int()
	}
	across := func(edge int) string {
		if edge == h.Len() {
			return a.valueText(h.Value(edge-1, under).Float())
		}
		return a.valueText(h.Value(edge, from).Float())
	}
	return plot{a.bars(counts, across), func(bins image.Rectangle) *query.Table { return h.Rows(bins.Min.X, bins.Max.X-1) }}, nil
}

func (a *answer) linearHistogram(ctx context.Context) (plot, error) {
	h, err := a.table.HeatMap(ctx, a.of, query.Grid{Times: model.AllTime(), Width: 1, Height: 50})
	if err != nil {
		return plot{}, err
	}
	across := func(edge int) string { return a.valueText(h.ValueAt(edge)) }
	return plot{a.bars(h.Counts, across), func(bins image.Rectangle) *query.Table { return h.Rows(0, bins.Min.X, 0, bins.Max.X-1) }}, nil
}

func (a *answer) bars(counts []int64, across func(int) string) painter.Chart {
	return painter.Chart{
		Bins: image.Pt(len(counts), 1), Series: []painter.Series{{Counts: counts}}, Across: across, Title: "Rows by " + a.table.Columns()[a.of].Name,
	}
}

func (a *answer) overTime(ctx context.Context, style painter.ChartStyle, grid query.Grid) (plot, error) {
	if _, err := a.table.Column("ts"); err != nil {
		return plot{}, fmt.Errorf("%s has no times", a.table.Name)
	}
	grid.Logarithmic = !a.Linear
	h, err := a.table.HeatMap(ctx, a.of, grid)
	if err != nil {
		return plot{}, err
	}
	length, unit := float64(grid.Times.Last-grid.Times.First), a.catalog.Unit()
	return plot{painter.Chart{
		Style: style, Bins: image.Pt(grid.Width, grid.Height), Series: []painter.Series{{Counts: h.Counts}},
		Title: a.table.Columns()[a.of].Name + " by the time of each row's start, from " + painter.FormatTime(unit, grid.Times.First),
		Up:    func(edge int) string { return a.valueText(h.ValueAt(edge)) },
		Across: func(edge int) string {
			return "+" + unit.FormatDuration(model.Time(length*float64(edge)/float64(grid.Width)))
		},
	}, func(bins image.Rectangle) *query.Table {
		return h.Rows(bins.Min.X, bins.Min.Y, bins.Max.X-1, bins.Max.Y-1)
	}}, nil
}
