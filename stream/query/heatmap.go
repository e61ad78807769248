package query

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Grid lays out a [HeatMap]. With a bin for each pixel, that is a scatter plot.
type Grid struct {
	// Times holds the starts of the rows that count. It must not be empty.
	Times         model.Span
	Width, Height int
	// Logarithmic spreads the values by their magnitude. It also takes zero and those below.
	Logarithmic bool
}

// HeatMap counts rows by their start and by the value of a column.
type HeatMap struct {
	Grid
	// Low and High are the least and the greatest value.
	Low, High float64
	// Counts holds Height rows of Width bins, those of the lowest values first.
	Counts []int64

	from *Table
	of   int
}

// HeatMap takes two scans: one for the range of the values, and one to count.
func (t *Table) HeatMap(ctx context.Context, of int, grid Grid) (*HeatMap, error) {
	h := &HeatMap{Grid: grid, Counts: make([]int64, grid.Width*grid.Height), of: of}
	h.from = t.Touching(grid.Times).Where("", func(row Row) bool { return row.Place().Start >= grid.Times.First })
	err := h.from.withSource(ctx, func(s *source) error {
		cell, err := s.addMeasure(of)
		if err != nil {
			return err
		}
		whole, err := table.GroupBy(ctx, s, table.Grouping{Of: []int{cell}})
		if len(whole) == 0 || whole[0].Of[0].Count == 0 || len(h.Counts) == 0 {
			return err
		}
		h.Low, h.High = numberOfCell(s.typeOf(cell), whole[0].Of[0].Min).Float(), numberOfCell(s.typeOf(cell), whole[0].Of[0].Max).Float()
		with, bin := table.Extend(s, table.Column{Compute: func() func(table.Row) int64 {
			return func(row table.Row) int64 {
				value := numberOfCell(s.typeOf(cell), row[cell])
				if value.Kind() == model.KindNone {
					return table.Null
				}
				return int64(h.Y(value.Float())*h.Width + h.X(row.Start()))
			}
		}})
		bins, err := table.GroupBy(ctx, with, table.Grouping{By: []int{bin}})
		for _, b := range bins {
			if b.Key[0] != table.Null {
				h.Counts[b.Key[0]] = b.Count
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

// X returns the bin of one of the grid's times.
func (g *Grid) X(t model.Time) int {
	length := min(uint64(g.Times.Last-g.Times.First), math.MaxUint64-1) + 1
	high, low := bits.Mul64(min(uint64(t-g.Times.First), length-1), uint64(g.Width))
	x, _ := bits.Div64(high, low, length)
	return int(x)
}

// Y returns the bin of a value.
func (h *HeatMap) Y(value float64) int {
	share := (h.scale(value) - h.scale(h.Low)) / (h.scale(h.High) - h.scale(h.Low))
	if !(share > 0) {
		return 0
	}
	return min(int(min(share, 1)*float64(h.Height)), h.Height-1)
}

// ValueAt returns the least value of a bin, for an axis.
func (h *HeatMap) ValueAt(y int) float64 {
	scaled := h.scale(h.Low) + (h.scale(h.High)-h.scale(h.Low))*float64(y)/float64(h.Height)
	if h.Logarithmic {
		return math.Sinh(scaled)
	}
	return scaled
}

func (h *HeatMap) scale(value float64) float64 {
	if h.Logarithmic {
		return math.Asinh(value)
	}
	return value
}

// Rows returns those in a rectangle of bins, both corners included.
func (h *HeatMap) Rows(left, bottom, right, top int) *Table {
	about := fmt.Sprintf("a part of the heat map of %s", h.from.Columns()[h.of].Name)
	return h.from.Where(about, func(row Row) bool {
		value := row.Value(h.of)
		x, y := h.X(row.Place().Start), h.Y(value.Float())
		return value.Kind() != model.KindNone && left <= x && x <= right && bottom <= y && y <= top
	})
}
