package painter

import (
	"cmp"
	"hash/fnv"
	"image"
	"image/color"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/table"
)

const (
	spanRowHeight = 15
	counterHeight = 28
	// peakHeight is the line under a counter's name that has its greatest level.
	peakHeight = 13
	indent     = 10
	// aloneHeight has room for the two lines that name a lane with no lane above to do so.
	aloneHeight = 34
)

func (l *Lane) fixedHeight() int {
	if l.Role != Ordinary || l.Drawn && !l.Child && len(l.Made.Rows) == 1 && !l.Made.IsCounter {
		return minLaneHeight
	}
	height := spanRowHeight*max(len(l.Made.Rows), 1) + 2
	if l.Made.IsCounter {
		height = counterHeight
	}
	if !l.Child && l.Made.IsCounter {
		height += spanRowHeight
	} else if !l.Child {
		height = max(height, aloneHeight)
	}
	return height
}

// rows returns how many of its rows a plugin's lane shows.
func (l *Lane) rows() int {
	if l.Role != Ordinary {
		return min(len(l.Made.Rows), 1)
	}
	return len(l.Made.Rows)
}

// rowBox returns where one row of a plugin's lane lies.
func (f *Frame) rowBox(band Band, row int) image.Rectangle {
	box := f.bounds(band)
	rows := band.Lane.rows()
	height := min(f.spanRow, box.Dy()/max(rows, 1))
	box.Min.X, box.Min.Y = f.Plot.Min.X, box.Min.Y+(box.Dy()-height*rows)/2+row*height
	box.Max.Y = box.Min.Y + height - 1
	return box
}

func (j *laneJob) paintPluginLane() {
	j.bars, j.ticks = image.Rectangle{}, image.Rectangle{}
	j.paintGround()
	made := j.band.Lane.Made
	if made.IsCounter {
		j.paintCounter(made)
		return
	}
	if j.band.Lane.Role == Process {
		j.paintProcess()
		return
	}
	for row := range j.band.Lane.rows() {
		if box := j.frame.rowBox(j.band, row); box.Overlaps(j.img.Rect) {
			j.paintSpans(made, row, box)
		}
	}
}

// columnsOf returns those that a stretch in a lane's own times touches.
func (j *laneJob) columnsOf(made Made, start, end model.Time) (from, to int) {
	grid := j.frame.Grid
	return grid.ColumnAt(start.Add(made.Offset)), grid.ColumnAt(max(start, end-1).Add(made.Offset)) + 1
}

func (j *laneJob) grain() model.Time {
	return j.frame.Viewport.Length / model.Time(j.frame.Grid.Columns())
}

// paintSpans gives each column the weightiest of its short spans, so that none
// hides a column's only one, and paints the long ones one by one.
func (j *laneJob) paintSpans(made Made, row int, box image.Rectangle) {
	grid := j.frame.Grid
	j.short, j.long = slices.Grow(j.short[:0], grid.Columns())[:grid.Columns()], j.long[:0]
	clear(j.short)
	many := func(s *table.Summary) {
		from, to := j.columnsOf(made, s.Start, s.End)
		for x := from; x < to; x++ {
			column := &j.short[x]
			if column.Busy += s.Busy / model.Time(to-from); s.Weight+1 >= column.Weight {
				column.Weight, column.Kind, column.Label = s.Weight+1, s.Kind, s.Label
			}
		}
	}
	made.Rows[row].Draw(grid.Span().Shift(-made.Offset), j.grain(), many, func(r *table.Span) {
		if r.End-r.Start >= 3*max(j.grain(), 1) || grid.Columns() < len(j.starts) && r.End > r.Start {
			j.long = append(j.long, *r)
		} else {
			one := r.Summary()
			many(&one)
		}
	})
	j.paintShort(made, box, true)
	for i := range j.long {
		j.paintLong(made, &j.long[i], box)
	}
	j.paintShort(made, box, false)
}

// paintShort shows by a column's height how much of it the spans fill, but in a
// flame chart, whose shape that would blur.
func (j *laneJob) paintShort(made Made, box image.Rectangle, faint bool) {
	const floor = 0.45
	for x := range j.short {
		s := &j.short[x]
		if s.Weight == 0 || s.Faint() != faint {
			continue
		}
		left, _ := j.pixelsOf(x, x+1)
		bar := image.Rect(box.Min.X+left, box.Min.Y, box.Min.X+left+1, box.Max.Y)
		if faint {
			bar = j.thin(bar)
		} else if len(made.Rows) <= 2 {
			column := j.frame.Grid.Column(x)
			bar.Min.Y += int(float64(box.Dy()) * (1 - floor) * max(1-float64(s.Busy)/float64(column.Last-column.First+1), 0))
		}
		// One pixel of a light colour is easily missed.
		shade := mix(j.spanColor(made, s.Kind, s.Label), j.frame.Palette.Text, 0.1)
		for bar = bar.Intersect(j.img.Rect); bar.Min.Y < bar.Max.Y; bar.Min.Y++ {
			setPixel(rowOf(j.img, bar, bar.Min.Y), 0, shade)
		}
	}
}

func (j *laneJob) thin(box image.Rectangle) image.Rectangle {
	box.Min.Y = box.Max.Y - j.px(3)
	return box
}

func (j *laneJob) paintLong(made Made, r *table.Span, row image.Rectangle) {
	from, to := j.columnsOf(made, r.Start, r.End)
	box, style, shade := j.boxOf(row, from, to), made.Style(r.Kind), j.spanColor(made, r.Kind, r.Label)
	if box.Dx() >= j.px(6) && from > 0 {
		box.Min.X++ // Neighbours may have the same colour.
	}
	bar, ink := box, rgb(barText)
	if style.Faint {
		bar, ink = j.thin(box), j.frame.Palette.Muted
		box.Max.Y = bar.Min.Y
	} else if recedes(style) {
		ink = j.frame.Palette.Muted
	}
	if style.Hatched {
		hatch(j.img, bar, mix(shade, rgb(0xffffff), 0.6), shade, j.px(1))
	} else {
		fill(j.img, bar, shade)
	}
	// A word on every sleep would bury the work between them.
	if isQuiet := style.Faint && (j.band.Lane.Role == Thread || box.Dx() < j.px(200)); isQuiet || box.Dx() < j.px(26) || box.Dy() < j.px(10) {
		return
	}
	box.Min.X, box.Max.X = box.Min.X+j.px(3), box.Max.X-j.px(1)
	label := spanLabel(made, r)
	if timed := label + separator + made.Stream().Unit.FormatDuration(r.End-r.Start); j.small.width(timed) <= box.Dx() {
		label = timed
	} else if j.small.width(label) > box.Dx() {
		if label = OneLine(cmp.Or(made.Label(r.Label), style.Name)); style.Faint && j.small.width(label) > box.Dx() {
			return
		}
	}
	if ink == rgb(barText) {
		j.writeOn(box, label, shade)
	} else {
		j.small.draw(j.img, box, label, ink)
	}
}

func spanLabel(made Made, r *table.Span) string {
	style := made.Style(r.Kind)
	label := cmp.Or(made.Label(r.Label), style.Name)
	if style.ValueName != "" {
		label += ", " + style.ValueName + " " + strconv.FormatInt(r.Value, 10)
	}
	return OneLine(label)
}

func (j *laneJob) spanColor(made Made, kind uint32, label table.TextID) color.RGBA {
	style := made.Style(kind)
	shade := color.RGBA{R: style.Color.R, G: style.Color.G, B: style.Color.B, A: 0xff}
	if style.Color.A == 0 {
		shade = labelColor(style, made.Label(label))
	}
	if recedes(style) {
		return mix(shade, j.background, j.frame.Palette.recede)
	}
	return shade
}

// recedes reports whether spans tell of idleness, which must not outshine work.
func recedes(style *plugins.Style) bool { return style.Faint && !style.Hatched || style.Name == "idle" }

// labelColor is the same for one label in every lane and run.
func labelColor(style *plugins.Style, label string) color.RGBA {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(cmp.Or(label, style.Name))) // A hash takes any bytes.
	return rgb(taskColors[hash.Sum32()%uint32(len(taskColors))])
}

// describeSpan says which of a row's spans lies at x, in two lines.
func (f *Frame) describeSpan(made Made, row, x int) []string {
	r, found := f.spanAt(made, row, x)
	if !found {
		return nil
	}
	unit := made.Stream().Unit
	return []string{
		spanLabel(made, &r) + separator + unit.FormatDuration(r.End-r.Start),
		FormatTime(unit, r.Start.Add(made.Offset)) + " to " + FormatTime(unit, r.End.Add(made.Offset)),
	}
}

// spanAt returns the weightiest span in the column at x, or else in those beside it.
func (f *Frame) spanAt(made Made, row, x int) (best table.Span, found bool) {
	const mostLooked = 100_000
	for around := 0; around <= reach/2 && !found && row < len(made.Rows); around++ {
		near := f.Grid.Column(f.columnAt(x - around)).Union(f.Grid.Column(f.columnAt(x + around)))
		looked, weight := 0, uint64(0)
		for r := range made.Rows[row].Spans(near.Shift(-made.Offset)) {
			if one := r.Summary(); one.Weight >= weight && (r.End.Add(made.Offset) > near.First || r.Start == r.End) {
				best, found, weight = r, true, one.Weight
			}
			if looked++; looked == mostLooked {
				break
			}
		}
	}
	return best, found
}

// rowAt returns the row of a plugin's lane at a height in the image.
func (f *Frame) rowAt(band Band, y int) (row int) {
	for row+1 < band.Lane.rows() && y > f.rowBox(band, row).Max.Y {
		row++
	}
	return row
}
