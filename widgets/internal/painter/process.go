package painter

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
)

// eachWork visits the stretches of some times in which a process's threads work: those
// in which they run or, with no states, their outermost slices.
func eachWork(threads []Made, shown model.Span, grain model.Time, visit func(Made, *table.Summary)) {
	for _, made := range threads {
		isStates := made.Display == plugins.AsBars
		many := func(s *table.Summary) {
			if !s.Faint() && (!isStates || s.Kind == uint32(tables.Running) || s.Count > 1) {
				visit(made, s)
			}
		}
		if !made.IsCounter && len(made.Rows) > 0 {
			made.Rows[0].Draw(shown.Shift(-made.Offset), grain, many, func(r *table.Span) { many(new(r.Summary())) })
		}
	}
}

// paintProcess shows by a column's height for how much of it any thread was at work.
func (j *laneJob) paintProcess() {
	const floor = 0.2
	grid, box := j.frame.Grid, j.frame.rowBox(j.band, 0)
	j.short = slices.Grow(j.short[:0], grid.Columns())[:grid.Columns()]
	clear(j.short)
	eachWork(j.band.Lane.Threads, grid.Span(), j.grain(), func(made Made, s *table.Summary) {
		from, to := j.columnsOf(made, s.Start, s.End)
		for x := from; x < to; x++ {
			j.short[x].Count++
			j.short[x].Busy += s.Busy / model.Time(to-from)
		}
	})
	shade := TaskColor(model.PID(j.band.Lane.Number))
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
		lines = append(lines, "At work here: "+strings.Join(names, ", "))
	}
	return append(lines, "A click opens or folds it")
}
