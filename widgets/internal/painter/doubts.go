package painter

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
	"github.com/tracefin/tracefin/widgets/state"
)

// A doubt is a gap that only the analyses find: a contradiction, or what a filter hid.
// There can be millions, so they are read as a lane's spans are.

// doubt is what the doubts make of one column.
type doubt struct {
	length model.Time
	reason model.GapReason
	found  bool
}

// fills reports whether the doubts take most of a column.
func (d doubt) fills(column model.Span) bool { return d.found && 2*d.length > column.Last-column.First }

// runTables returns those of the stream that tells who ran, or nil.
func (g *Group) runTables() *tables.Set {
	if g.Tables == nil {
		return nil
	}
	if teller := g.runsFrom(); teller != nil {
		for _, set := range g.Tables.Machine {
			if set.Stream == teller.Streams()[0] {
				return set
			}
		}
	}
	return g.Tables
}

// takeDoubts finds those of a CPU's lane, and takes the task from each column that they fill.
func (s *samples) takeDoubts(band Band, grid *stream.Grid) {
	s.doubts = s.doubts[:0]
	set := band.Group.runTables()
	if set == nil || band.Lane.Kind != state.CPULane {
		return
	}
	gaps, offset := set.Tables[tables.Gaps], band.Group.Offset
	note := func(run *table.Summary) {
		reason := model.GapReason(run.Kind)
		if reason != model.GapContradiction && reason != model.GapFiltered {
			return
		}
		if len(s.doubts) == 0 {
			s.doubts = append(s.doubts, make([]doubt, grid.Columns())...)
		}
		start, end := run.Start.Add(offset), run.End.Add(offset)
		for x := grid.ColumnAt(start); x <= grid.ColumnAt(max(start, end-1)); x++ {
			column := grid.Column(x)
			within := max(min(end, column.Last+1)-max(start, column.First), 0)
			s.doubts[x] = doubt{s.doubts[x].length + min(within, run.Busy), reason, true}
		}
	}
	shown, all := grid.Span(), gaps.Of(int64(band.Lane.Number))
	// A filter on the switches has rows for each CPU. One on other events leaves no doubt of who ran.
	if len(set.Tables[tables.CPUSlices].All()) == 0 {
		all = append(all, gaps.Of(model.AllCPUs)...)
	}
	for _, series := range all {
		series.Draw(shown.Shift(-offset), (shown.Last-shown.First)/model.Time(grid.Columns()), note, func(one *table.Span) { note(new(one.Summary())) })
	}
	for x, d := range s.doubts {
		if d.fills(grid.Column(x)) {
			s.pixels[x].Task, s.pixels[x].Busy = model.NoPID, 0
		}
	}
}

// paintDoubts hatches the columns that they fill, and notches the others.
func (j *laneJob) paintDoubts() {
	palette, grid := &j.frame.Palette, j.frame.Grid
	for from := 0; from < len(j.doubts); from++ {
		first := j.doubts[from]
		if !first.found {
			continue
		}
		if box := j.boxOf(j.bars, from, from+1); !first.fills(grid.Column(from)) {
			box.Max.Y = box.Min.Y + j.px(3)
			fill(j.img, box, palette.Muted)
			continue
		}
		to := from + 1
		for to < len(j.doubts) && j.doubts[to].fills(grid.Column(to)) && j.doubts[to].reason == first.reason {
			to++
		}
		j.paintUnknown(j.boxOf(j.bars, from, to), first.reason)
		from = to - 1
	}
}

// describeDoubt returns the reason for any in a column.
func (s *samples) describeDoubt(column int) []string {
	if column >= len(s.doubts) || !s.doubts[column].found {
		return nil
	}
	return []string{describe.Gap(stream.Gap{Gap: model.Gap{Reason: s.doubts[column].reason}})}
}
