package painter

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
)

// eachWork visits the stretches of some times in which a process's threads are not asleep
// or, with no states, are in a slice.
func eachWork(threads []Made, shown model.Span, grain model.Time, visit func(Made, *table.Summary)) {
	for _, made := range threads {
		many := func(s *table.Summary) {
			if !s.Faint() {
				visit(made, s)
			}
		}
		if !made.IsCounter && len(made.Rows) > 0 {
			made.Rows[0].Draw(shown.Shift(-made.Offset), grain, many, func(r *table.Span) { many(new(r.Summary())) })
		}
	}
}

// paintProcess shows by a column's height for how much of it any thread was awake.
func (j *laneJob) paintProcess() {
	const floor, threadsPerGrain, maxGrains = 0.2, 16, 8
	grid, box := j.frame.Grid, j.frame.rowBox(j.band, 0)
	j.short = slices.Grow(j.short[:0], grid.Columns())[:grid.Columns()]
	clear(j.short)
	// Many threads are read more coarsely, so that a frame costs about the same.
	grain := j.grain() * model.Time(min(1+len(j.band.Lane.Threads)/threadsPerGrain, maxGrains))
	eachWork(j.band.Lane.Threads, grid.Span(), grain, func(made Made, s *table.Summary) {
		from, to := j.columnsOf(made, s.Start, s.End)
		for x := from; x < to; x++ {
			j.short[x].Count++
			j.short[x].Busy += s.Busy / model.Time(to-from)
		}
	})
	shade := j.band.Group.taskColor(model.PID(j.band.Lane.Number), model.MaxTime)
	for x := range j.short {
		if column := grid.Column(x); j.short[x].Count > 0 {
			bar := j.boxOf(box, x, x+1)
			bar.Min.Y += int(float64(box.Dy()) * (1 - floor) * max(1-float64(j.short[x].Busy)/float64(column.Last-column.First+1), 0))
			fill(j.img, bar, shade)
		}
	}
}

func (f *Frame) describeProcess(band Band, x int) []string {
	const maxNamed = 5
	var names []string
	column := f.Grid.Column(f.columnAt(x))
	eachWork(band.Lane.Threads, column, column.Last-column.First, func(made Made, _ *table.Summary) {
		pid, _ := made.Owner.Task()
		if name := model.Printable(describe.Task(made.Stream().Tasks.Name(pid, column.First.Add(-made.Offset)), pid)); len(names) < maxNamed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	lines := []string{band.Lane.Label + separator + describe.Count(int64(len(band.Lane.Threads)), "thread")}
	if len(names) > 0 {
		lines = append(lines, "Awake here: "+strings.Join(names, ", "))
	}
	return append(lines, "A click opens or folds it")
}
