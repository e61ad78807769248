package painter

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/state"
)

// reach is how near to an event, in pixels, the pointer counts as on it.
const reach = 6

// The methods here may decode blocks, so they belong off the UI thread.

// Pick returns the row of a lane that is nearest to x in the image, if one is
// in sight.
func (f *Frame) Pick(band Band, x int) (stream.Row, bool) {
	row, found := band.nearest(f.TimeAt(x))
	return row, found && f.Grid.Span().Contains(row.Time)
}

// PickAt is [Frame.Pick], but on a plugin's span it returns the event that began that.
func (f *Frame) PickAt(band Band, at image.Point) (stream.Row, bool) {
	if made := band.Lane.Made; band.Lane.Kind == PluginLane {
		if span, found := f.spanAt(made, f.rowAt(band, at.Y), at.X); found {
			return band.nearest(span.Start.Add(made.Offset))
		}
	}
	return f.Pick(band, at.X)
}

// Snap returns the time of an event within reach of x, or else the time at x.
// It looks on the lane at height y, or on all in sight if there is none.
func (f *Frame) Snap(x, y int) model.Time {
	bands := slices.DeleteFunc(f.BandsInSight(), func(band Band) bool { return band.Lane != nil && band.Lane.Kind == PluginLane })
	if band, found := f.BandAt(y); found && band.Lane != nil {
		bands = []Band{band}
	}
	pointed := f.TimeAt(x)
	snapped, onEvent := pointed, false
	for _, band := range bands {
		if band.Lane == nil {
			continue
		}
		row, found := f.Pick(band, x)
		if found && distance(f.X(row.Time), x) <= reach && (!onEvent || distance(row.Time, pointed) < distance(snapped, pointed)) {
			snapped, onEvent = row.Time, true
		}
	}
	return snapped
}

// TaskAt returns the task whose bar a lane shows at x, or [model.NoPID].
func (f *Frame) TaskAt(ctx context.Context, band Band, x int) model.PID {
	if band.Lane.Kind == state.TaskLane {
		return model.PID(band.Lane.Number)
	}
	if band.Lane.Kind == PluginLane {
		if pid, ofTask := band.Lane.Made.Owner.Task(); ofTask {
			return pid
		}
		return model.NoPID
	}
	var s samples
	s.take(ctx, band, f.Grid)
	return s.pixels[f.columnAt(x)].Task
}

// Describe says what a lane shows at a point of the image, in printable lines:
// the task, the time and the event.
func (f *Frame) Describe(ctx context.Context, band Band, at image.Point) []string {
	var damage []string
	for _, gap := range f.gapsOn(band) {
		if cpu, _ := band.Lane.CPU(); at.In(gap.box) {
			// Other gaps can hold events, which are described too.
			damage = describeGap(gap.Gap, cpu)
			if gap.IsDamage() && !gap.Vague {
				return damage
			}
		}
	}
	if band.Lane.Role == Process {
		return f.describeProcess(band, at.X)
	}
	if band.Lane.Kind == PluginLane {
		return f.describePluginLane(band, at)
	}
	var s samples
	x := at.X
	s.take(ctx, band, f.Grid)
	pixel, column, unit := s.pixels[f.columnAt(x)], f.Grid.Column(f.columnAt(x)), band.Group.Stream.Unit
	lines := []string{
		describeRun(band, pixel, column.First),
		fmt.Sprintf("%s · %s · %s", band.Group.Name, band.Lane.Label, FormatTime(unit, column.First)),
	}
	if made := band.Lane.Made; made.Lane != nil {
		if span := f.describeSpan(made, 0, x); span != nil {
			lines = slices.Concat(span, lines[1:2])
		}
	}
	if width := column.Last - column.First + 1; pixel.Events > 1 {
		line := fmt.Sprintf("%s events in this %s", humanize.Comma(int64(pixel.Events)), unit.FormatDuration(width))
		if band.Group.runsFrom() != nil {
			line += fmt.Sprintf(", %.0f %% busy", min(100*pixel.Busy/float64(width), 100))
		}
		lines = append(lines, line)
	}
	if row, found := f.Pick(band, x); found && (distance(f.X(row.Time), x) <= reach || pixel.Lost && row.IsLoss()) {
		const longest = 110
		text := []rune(model.Printable(row.Type.Name) + ": " + OneLine(string(f.Wording.AppendText(nil, &row))))
		if len(text) > longest {
			text = append(text[:longest], ellipsis)
		}
		lines = append(lines, string(text))
	}
	if damage == nil {
		damage = s.describeDoubt(f.columnAt(x))
	}
	return append(lines, damage...)
}

func (f *Frame) describePluginLane(band Band, at image.Point) (lines []string) {
	made := band.Lane.Made
	if made.IsCounter {
		lines = f.describeCounter(made, at.X)
	} else {
		lines = f.describeSpan(made, f.rowAt(band, at.Y), at.X)
	}
	return append(lines, fmt.Sprintf("%s · %s · %s", model.Printable(made.Plugin()), made.Title(), FormatTime(made.Stream().Unit, f.TimeAt(at.X))))
}

func describeRun(band Band, pixel stream.Pixel, t model.Time) string {
	inferred := ""
	if band.Group.runsFrom() == nil {
		inferred = ", inferred from its events"
	}
	switch onTask := band.Lane.Kind == state.TaskLane; {
	case pixel.Lost && pixel.Events == 0:
		return "Events were lost here"
	case pixel.Task > model.Idle && onTask:
		return "Running on " + describe.CPU(int(pixel.Task)-cpuAsTask) + inferred
	case pixel.Task > model.Idle:
		return fmt.Sprintf("%s (pid %d)%s", model.Printable(band.Group.View.TaskName(band.Group.Stream, pixel.Task, t)), pixel.Task, inferred)
	case pixel.Pending:
		return "Not loaded yet"
	case onTask:
		return "Not seen running"
	case pixel.Task == model.Idle:
		return "Idle"
	default:
		return "The trace does not tell who ran here"
	}
}
