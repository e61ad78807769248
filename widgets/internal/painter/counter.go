package painter

import (
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/table"
)

// levels is the least and the greatest of some. It is empty while low is above high.
type levels struct{ low, high float64 }

func noLevels() levels { return levels{math.Inf(1), math.Inf(-1)} }

func (l *levels) include(low, high float64) { l.low, l.high = min(l.low, low), max(l.high, high) }

// eachLevel visits a counter's steps over some of the times shown.
func eachLevel(made Made, shown model.Span, grain model.Time, visit func(start, end model.Time, low, high float64)) {
	made.Rows[0].Draw(shown.Shift(-made.Offset), grain,
		func(s *table.Summary) { visit(s.Start, s.End, s.Low, s.High) },
		func(r *table.Span) { visit(r.Start, r.End, r.Level(), r.Level()) })
}

// paintCounter fits the levels in sight to the lane. A column shows all that the
// counter had in it, so no peak is lost.
func (j *laneJob) paintCounter(made Made) {
	columns, scale := make([]levels, j.frame.Grid.Columns()), noLevels()
	for x := range columns {
		columns[x] = noLevels()
	}
	eachLevel(made, j.frame.Grid.Span(), j.grain(), func(start, end model.Time, low, high float64) {
		for x, to := j.columnsOf(made, start, end); x < to; x++ {
			columns[x].include(low, high)
		}
		scale.include(low, high)
	})
	if scale.low > scale.high {
		return
	}
	peak, box := scale.high, j.plot
	box.Min.Y, box.Max.Y = box.Min.Y+j.px(2), box.Max.Y-j.px(2)
	// From zero, unless that would flatten a small change in a large number.
	if spread := scale.high/2 - scale.low/2; spread == 0 || spread > math.Abs(scale.high)/200 {
		scale.include(0, 0)
	}
	y := func(level float64) int {
		if scale.high == scale.low {
			return box.Max.Y - 1
		}
		return box.Max.Y - 1 - int(math.Round((level/2-scale.low/2)/(scale.high/2-scale.low/2)*float64(box.Dy()-1)))
	}
	shade := labelColor(&plugins.Style{}, made.Name)
	line, area, base := mix(shade, j.frame.Palette.Text, 0.3), mix(shade, j.background, 0.5), y(min(max(0, scale.low), scale.high))
	for from := 0; from < len(columns); {
		same, to := columns[from], from+1
		for to < len(columns) && columns[to] == same {
			to++
		}
		if strip := j.boxOf(box, from, to); same.low <= same.high {
			top, bottom := y(same.high), y(same.low)
			fill(j.img, image.Rect(strip.Min.X, min(top, base), strip.Max.X, max(bottom, base)+1), area)
			fill(j.img, image.Rect(strip.Min.X, top, strip.Max.X, bottom+j.px(1)), line)
		}
		from = to
	}
	left := j.px(FoldWidth) + j.band.Lane.Indent*j.px(indent)
	if j.band.Lane.Child {
		left += j.px(indent)
	}
	j.small.draw(j.img, image.Rect(left, j.plot.Max.Y-j.px(peakHeight+1), j.plot.Min.X-j.px(3), j.plot.Max.Y-j.px(1)), "max "+levelText(made, peak), j.frame.Palette.Muted)
}

func levelText(made Made, level float64) string {
	switch {
	case math.Abs(level) >= 1<<62:
		return strings.TrimSpace(strconv.FormatFloat(level, 'g', -1, 64) + " " + model.Printable(made.Unit))
	case made.Unit == "ns":
		return model.Nanoseconds.FormatDuration(model.Time(level))
	default:
		return strings.TrimSpace(humanize.Commaf(level) + " " + model.Printable(made.Unit))
	}
}

func (f *Frame) describeCounter(made Made, x int) []string {
	column, seen := f.Grid.Column(f.columnAt(x)), noLevels()
	eachLevel(made, column, (column.Last-column.First)/4, func(start, end model.Time, low, high float64) {
		if end.Add(made.Offset) > column.First || start == end {
			seen.include(low, high)
		}
	})
	switch {
	case seen.low > seen.high:
		return nil
	case seen.low == seen.high:
		return []string{levelText(made, seen.low)}
	default:
		return []string{levelText(made, seen.low) + " to " + levelText(made, seen.high)}
	}
}
