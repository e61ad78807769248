package painter

import (
	"context"
	"image"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/state"
)

// Picked is a span that was pointed at, in its stream's own times.
type Picked struct {
	Stream     *stream.Stream
	Start, End model.Time
	// PID is the task that it is of, or [model.NoPID].
	PID model.PID
	// Label is printable.
	Label string

	// It lies in a row of a plugin's lane, or if that is nil on a CPU's.
	lane     *engine.Lane
	row, cpu int
}

// PickSpan returns the span that a lane shows at a point of the image, or nil. On a CPU's
// lane that is a task's turn, unless the point is among the ticks. It may decode blocks.
func (f *Frame) PickSpan(ctx context.Context, band Band, at image.Point) *Picked {
	made := band.Lane.Made
	if band.Lane.Kind == state.CPULane {
		if box := f.bounds(band); at.Y < box.Max.Y-box.Dy()/4 {
			return f.pickRun(ctx, band, at.X)
		}
	}
	if made.Lane == nil || made.IsCounter || band.Lane.Role == Process {
		return nil
	}
	row := 0
	if band.Lane.Kind == PluginLane {
		row = f.rowAt(band, at.Y)
	}
	span, found := f.spanAt(made, row, at.X)
	if !found {
		return nil
	}
	picked := &Picked{Stream: made.Stream(), Start: span.Start, End: span.End, PID: model.NoPID, Label: spanLabel(made, &span), lane: made.Lane, row: row}
	if pid, ofTask := made.Owner.Task(); ofTask {
		picked.PID = pid
	}
	return picked
}

func (f *Frame) pickRun(ctx context.Context, band Band, x int) (picked *Picked) {
	const maxLooked = 100_000
	set, task, looked := band.Group.runTables(), f.TaskAt(ctx, band, x), 0
	if set == nil || task <= model.Idle {
		return nil
	}
	for row := range set.Series(tables.CPUSlices, int64(band.Lane.Number)).Over(f.Grid.Column(f.columnAt(x)).Shift(-band.Group.Offset)) {
		if run := tables.CPUSliceOf(row); run.PID == task && (picked == nil || run.End-run.Start > picked.End-picked.Start) {
			label := "running on " + describe.CPU(run.CPU)
			if priority := why.Priority(run.Priority); priority != "" {
				label += ", " + priority
			}
			picked = &Picked{Stream: set.Stream, Start: run.Start, End: run.End, PID: task, Label: label, cpu: run.CPU}
		}
		if looked++; looked == maxLooked {
			break
		}
	}
	return picked
}

// outlinePicked frames the span that was clicked.
func (p *Painter) outlinePicked(img *image.RGBA, f *Frame) {
	c := f.Clicked
	for _, band := range f.Bands {
		if c == nil || band.Lane == nil || band.Lane.Role == Process || f.Visible(band).Empty() {
			continue
		}
		box, offset := f.bounds(band), band.Group.Offset
		switch lane := band.Lane; {
		case c.lane != nil && lane.Made.Lane == c.lane && lane.Kind == PluginLane:
			box, offset = f.rowBox(band, c.row), lane.Made.Offset
		case c.lane != nil && lane.Made.Lane == c.lane:
		case c.lane == nil && lane.Kind == state.CPULane && lane.Number == c.cpu && band.Group.Stream == c.Stream:
		default:
			continue
		}
		if times := (model.Span{First: c.Start, Last: c.End}).Shift(offset); times.Overlaps(f.Grid.Span()) {
			box.Min.X, box.Max.X = f.X(times.First)-p.px(1), f.X(times.Last)+p.px(2)
			outline(clip(img, f.Visible(band)), box, p.px(2), f.Palette.Text)
		}
	}
}
