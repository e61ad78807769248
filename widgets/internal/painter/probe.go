package painter

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Pick returns the row of a lane that is nearest to x in the image, if one is
// in sight. It may decode a block.
func (f *Frame) Pick(lane, x int) (stream.Row, bool) {
	column := f.Grid.Column(f.ColumnAt(x))
	row, found := f.View.Nearest(lane, column.First+(column.Last-column.First)/2)
	return row, found && f.Grid.Span().Contains(row.Time)
}

// Describe says what a lane shows at x in the image, in printable lines: the
// task, the time and the event. It may decode blocks.
func (f *Frame) Describe(ctx context.Context, band Band, x int) []string {
	pixels := make([]stream.Pixel, f.Grid.Columns())
	f.View.Pixels(ctx, band.Lane, f.Grid, pixels)
	pixel, column := pixels[f.ColumnAt(x)], f.Grid.Column(f.ColumnAt(x))
	lines := []string{
		f.describeTask(band, pixel, column),
		fmt.Sprintf("%s · CPU %d · %s", model.Printable(band.Stream.Name), band.CPU, FormatTime(band.Stream.Unit, column.First)),
	}
	if width := column.Last - column.First + 1; pixel.Events > 1 {
		line := fmt.Sprintf("%s events in this %s", humanize.Comma(int64(pixel.Events)), band.Stream.Unit.FormatDuration(width))
		if f.View.StreamTotals(band.Stream).Switches {
			line += fmt.Sprintf(", %.0f %% busy", 100*pixel.Busy/float64(width))
		}
		lines = append(lines, line)
	}
	const reach, longest = 5, 110
	if row, found := f.Pick(band.Lane, x); found && (max(f.X(row.Time)-x, x-f.X(row.Time)) <= reach || pixel.Lost && row.IsLoss()) {
		text := []rune(model.Printable(row.Type.Name) + ": " + OneLine(row.Text()))
		if len(text) > longest {
			text = append(text[:longest], ellipsis)
		}
		lines = append(lines, string(text))
	}
	return lines
}

func (f *Frame) describeTask(band Band, pixel stream.Pixel, column model.Span) string {
	switch {
	case pixel.Task > model.Idle:
		text := fmt.Sprintf("%s (pid %d)", model.Printable(band.Stream.Tasks.Name(pixel.Task, column.First)), pixel.Task)
		if !f.View.StreamTotals(band.Stream).Switches {
			text += ", inferred from its events"
		}
		return text
	case pixel.Lost:
		return "Events were lost here"
	case pixel.Pending:
		return "Not loaded yet"
	case pixel.Task == model.Idle:
		return "Idle"
	default:
		return "The trace does not tell who ran here"
	}
}
