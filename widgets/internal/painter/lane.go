package painter

import (
	"context"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// brush holds the buffers for painting one lane.
type brush struct {
	samples
	// ground is one line of the lane's background, and line one being built.
	ground, line []byte
	// starts holds, for each x, the line of a strip at which its colour begins.
	starts []byte
	colors []color.RGBA
	// short holds what the short spans of a row make of each column, and long the others.
	short []table.Summary
	long  []table.Span
}

// laneJob is one lane being painted.
type laneJob struct {
	*Painter
	*brush
	img   *image.RGBA
	frame *Frame
	band  Band
	// bars and ticks are the two strips of the lane's plot.
	plot, bars, ticks image.Rectangle
	background        color.RGBA
}

// lane reports whether it painted exactly.
func (p *Painter) lane(ctx context.Context, img *image.RGBA, f *Frame, band Band, b *brush) bool {
	j := laneJob{Painter: p, brush: b, img: img, frame: f, band: band, background: f.Palette.Background}
	if band.striped {
		j.background = f.Palette.Stripe
	}
	if j.divide(); band.Lane.Kind == PluginLane {
		j.paintPluginLane()
		j.paintGaps()
		return true
	}
	exact := b.take(ctx, band, f.Grid)
	if made := band.Lane.Made; made.Lane != nil && len(made.Rows) > 0 {
		bars := j.bars
		j.bars = image.Rectangle{}
		j.paintGround()
		j.paintSpans(made, 0, bars)
		j.paintTicks()
		j.bars = bars
		j.paintGaps()
		return exact
	}
	j.paintGround()
	j.paintBars()
	j.paintTicks()
	j.labelBars()
	j.paintPending()
	j.paintDoubts()
	exact = j.paintLosses(ctx) && exact
	j.paintGaps()
	return exact
}

func (j *laneJob) divide() {
	j.plot = j.frame.bounds(j.band)
	j.plot.Min.X = j.frame.Plot.Min.X
	rows := func(top, bottom int) image.Rectangle {
		return image.Rect(j.plot.Min.X, max(top, bottom-blank+1), j.plot.Max.X, bottom)
	}
	bottom := j.plot.Max.Y - j.px(1)
	j.ticks = rows(bottom-min(max((bottom-j.plot.Min.Y)/4, j.px(5)), j.px(10)), bottom)
	j.bars = rows(j.plot.Min.Y+max(j.plot.Dy()/12, j.px(1)), j.ticks.Min.Y-j.px(1))
}

func (j *laneJob) paintGround() {
	gutter := j.frame.bounds(j.band)
	gutter.Max.X = j.plot.Min.X
	fill(j.img, gutter, j.background)
	j.streamStripe(j.img, gutter, j.band.Group.Color)
	fill(j.img, image.Rect(gutter.Max.X-j.px(1), gutter.Min.Y, gutter.Max.X, gutter.Max.Y), j.frame.Palette.Line)
	gutter.Min.X, gutter.Max.X = j.px(FoldWidth), gutter.Max.X-j.px(3)
	j.paintName(gutter)

	width := j.plot.Dx()
	j.ground = slices.Grow(j.ground[:0], 4*width)[:4*width]
	line := &image.RGBA{Pix: j.ground, Stride: 4 * width, Rect: image.Rect(j.plot.Min.X, 0, j.plot.Max.X, 1)}
	fill(line, line.Rect, j.background)
	for _, x := range j.frame.lines {
		fill(line, image.Rect(x, 0, x+j.px(1), 1), mix(j.background, j.frame.Palette.Line, 0.6))
	}
	for y := j.plot.Min.Y; y < j.plot.Max.Y; y++ {
		if (y < j.bars.Min.Y || y >= j.bars.Max.Y) && (y < j.ticks.Min.Y || y >= j.ticks.Max.Y) {
			j.copyLine(y, j.ground)
		}
	}
	j.starts, j.colors = slices.Grow(j.starts[:0], width)[:width], slices.Grow(j.colors[:0], width)[:width]
}

func (j *laneJob) paintName(gutter image.Rectangle) {
	lane, palette := j.band.Lane, &j.frame.Palette
	if gutter.Min.X += lane.Indent * j.px(indent); lane.Folds() {
		pointing := rightwards
		if lane.Open {
			pointing = down
		}
		triangle(j.img, image.Pt(gutter.Min.X-j.px(9), gutter.Min.Y+gutter.Dy()/2), j.px(3), pointing, palette.Muted)
	}
	if lane.Kind == PluginLane && lane.Made.IsCounter {
		gutter.Max.Y -= j.px(peakHeight)
	}
	switch {
	case lane.Role == Process:
		count := strconv.Itoa(len(lane.Threads))
		gutter.Max.X -= j.small.width(count) + j.px(3)
		j.regular.draw(j.img, gutter, lane.Label, palette.Text)
		j.small.draw(j.img, image.Rect(gutter.Max.X+j.px(2), gutter.Min.Y, j.plot.Min.X, gutter.Max.Y), count, palette.Muted)
	case lane.Role == Thread && lane.Indent > 0:
		j.small.draw(j.img, gutter, lane.Label, palette.Text)
	case lane.Role == Thread, lane.Drawn && !lane.Child:
		j.regular.draw(j.img, gutter, lane.Label, palette.Text)
	case lane.Child:
		gutter.Min.X, gutter.Max.Y = gutter.Min.X+j.px(indent), min(gutter.Max.Y, gutter.Min.Y+j.px(counterHeight))
		j.small.draw(j.img, gutter, lane.Label, palette.Muted)
	case lane.Kind == PluginLane:
		lines := j.small.wrap(lane.Label, gutter.Dx())
		name := model.Printable(lane.Made.Name)
		if owner := strings.TrimSuffix(lane.Label, " "+name); len(lines) > 1 && owner != lane.Label {
			lines = []string{owner, name}
		} else if len(lines) > 2 {
			lines = []string{lines[0], strings.Join(lines[1:], " ")}
		}
		// A tall lane's name stays in sight while it scrolls.
		top := min(max(gutter.Min.Y, j.img.Rect.Min.Y), gutter.Max.Y-min(j.px(aloneHeight), gutter.Dy())) + (min(j.px(aloneHeight), gutter.Dy())-len(lines)*j.px(14))/2
		for i, line := range lines {
			j.small.draw(j.img, image.Rect(gutter.Min.X, top+i*j.px(14), gutter.Max.X, top+(i+1)*j.px(14)), line, palette.Text)
		}
	default:
		end := j.regular.draw(j.img, gutter, lane.Label, palette.Text)
		// A pinned lane has no header above it to tell its stream.
		if gutter.Min.X = end + j.px(6); j.band.Pinned() && len(j.frame.Groups) > 1 {
			j.small.draw(j.img, gutter, j.band.Group.Name, palette.Muted)
		}
	}
}

func (j *laneJob) copyLine(y int, line []byte) {
	if visible := j.plot.Intersect(j.img.Rect); y >= visible.Min.Y && y < visible.Max.Y {
		copy(rowOf(j.img, visible, y), line)
	}
}

// pixelsOf returns the pixels of the plot that show some columns.
func (j *laneJob) pixelsOf(from, to int) (left, right int) {
	if j.frame.Grid.Columns() == len(j.starts) {
		return from, to
	}
	return j.frame.columnStart(from), j.frame.columnStart(to)
}

// boxOf returns the part of a strip that shows some columns.
func (j *laneJob) boxOf(strip image.Rectangle, from, to int) image.Rectangle {
	left, right := j.pixelsOf(from, to)
	return image.Rect(strip.Min.X+left, strip.Min.Y, strip.Min.X+right, strip.Max.Y)
}
