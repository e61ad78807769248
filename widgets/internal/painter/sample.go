package painter

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// cpuAsTask lifts every CPU's number, -1 too, above the idle task's.
const cpuAsTask = 2

// samples is what a band shows in each column of a grid.
type samples struct {
	// pixels holds, for a task lane, the CPU's number plus cpuAsTask as the task.
	pixels, spare []stream.Pixel
	// borrowed is set where the runs come from a sibling or are inferred.
	borrowed bool
	// doubts is empty if no column has any.
	doubts []doubt
}

// take reports whether the samples are exact.
func (s *samples) take(ctx context.Context, band Band, grid *stream.Grid) (exact bool) {
	defer s.takeDoubts(band, grid)
	n := grid.Columns()
	s.pixels, s.spare = slices.Grow(s.pixels[:0], n)[:n], slices.Grow(s.spare[:0], n)[:n]
	teller := band.Group.runsFrom()
	if band.Lane.Kind == state.TaskLane {
		s.borrowed, exact = teller != band.Group.View, s.takeTask(ctx, band.Lane.Task, grid)
		if s.borrowed {
			s.doubtLongStretches(grid)
		}
		return exact
	}
	exact = band.Group.View.Pixels(ctx, laneOf(band.Group.View, band.Lane.Number), grid, s.pixels)
	if s.borrowed = teller != band.Group.View; teller == nil {
		s.doubtLongStretches(grid)
	}
	if !s.borrowed || teller == nil {
		return exact
	}
	if lane := laneOf(teller, band.Lane.Number); lane >= 0 {
		exact = teller.Pixels(ctx, lane, grid, s.spare) && exact
		for x, known := range s.spare {
			// Where the sibling does not know, a guess could put a task on two CPUs.
			s.pixels[x].Task, s.pixels[x].Busy = known.Task, known.Busy
		}
	} else {
		for x := range s.pixels {
			s.pixels[x].Task, s.pixels[x].Busy = model.NoPID, 0
		}
	}
	return exact
}

// doubtLongStretches thins the bars that join two events of a task across more
// than a time slice. With no switches recorded, it may well have left between.
func (s *samples) doubtLongStretches(grid *stream.Grid) {
	const timeSlice = 10_000_000
	for from, to := range runs(s.pixels, func(p *stream.Pixel) bool { return p.Events == 0 }) {
		if s.pixels[from].Events == 0 && grid.Column(to-1).Last-grid.Column(from).First > timeSlice {
			for x := from; x < to; x++ {
				s.pixels[x].Busy = 0
			}
		}
	}
}

// takeTask adds up a task's CPUs, and keeps the one that it ran on most.
func (s *samples) takeTask(ctx context.Context, task *stream.View, grid *stream.Grid) (exact bool) {
	most := make([]float64, len(s.pixels))
	for x := range s.pixels {
		s.pixels[x] = stream.Pixel{Task: model.NoPID}
	}
	exact = true
	for i, lane := range task.Lanes() {
		exact = task.Pixels(ctx, i, grid, s.spare) && exact
		for x, part := range s.spare {
			sum := &s.pixels[x]
			sum.Events, sum.Busy, sum.Pending = sum.Events+part.Events, sum.Busy+part.Busy, sum.Pending || part.Pending
			if part.Busy > most[x] {
				most[x], sum.Task = part.Busy, model.PID(lane.CPU+cpuAsTask)
			}
		}
	}
	return exact
}

// nearest returns the row of a band that is closest to t.
func (b Band) nearest(t model.Time) (nearest stream.Row, found bool) {
	if b.Lane.Kind == state.CPULane {
		return b.Group.View.Nearest(laneOf(b.Group.View, b.Lane.Number), t)
	}
	view, cpu, ofCPU := b.Lane.Task, 0, false
	if b.Lane.Kind == PluginLane {
		view = b.Lane.Made.Events
		cpu, ofCPU = b.Lane.Made.Owner.CPU()
	}
	for i, lane := range view.Lanes() {
		if ofCPU && lane.CPU != cpu {
			continue
		}
		if row, ok := view.Nearest(i, t); ok && (!found || distance(row.Time, t) < distance(nearest.Time, t)) {
			nearest, found = row, true
		}
	}
	return nearest, found
}

func distance[Number int | model.Time](a, b Number) uint64 { return uint64(max(a, b) - min(a, b)) }
