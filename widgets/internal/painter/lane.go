package painter

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"math/bits"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/internal/spanstore"
	"github.com/tracefin/tracefin/model"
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
	short []spanstore.Summary
	long  []spanstore.Record
}

// blank in brush.starts leaves a column of a strip unpainted.
const blank = 255

// laneJob is one lane being painted.
type laneJob struct {
	*Painter
	*brush
	img   *image.RGBA
	frame *Frame
	band  Band
	// bars and ticks are the two strips of the lane's plot, and names the one
	// that tall lanes have for the events' names.
	plot, bars, ticks, names image.Rectangle
	background               color.RGBA
}

// lane reports whether it painted exactly.
func (p *Painter) lane(ctx context.Context, img *image.RGBA, f *Frame, band Band, b *brush) bool {
	j := laneJob{Painter: p, brush: b, img: img, frame: f, band: band, background: f.Palette.Background}
	if band.striped {
		j.background = f.Palette.Stripe
	}
	if j.divide(); band.Lane.Kind == PluginLane {
		j.paintPluginLane()
		j.paintHoles()
		return true
	}
	exact := b.take(ctx, band, f.Grid)
	if made := band.Lane.Made; made.Lane != nil && len(made.Rows) > 0 {
		bars := j.bars
		j.bars = image.Rectangle{}
		j.paintGround()
		j.paintSpans(made, 0, bars)
		j.paintTicks()
		return j.nameEvents(ctx) && exact
	}
	j.paintGround()
	j.paintBars()
	j.paintTicks()
	j.labelBars()
	j.paintPending()
	exact = j.paintLosses(ctx) && j.nameEvents(ctx) && exact
	j.paintHoles()
	return exact
}

func (j *laneJob) divide() {
	j.plot = j.frame.bounds(j.band)
	j.plot.Min.X = j.frame.Plot.Min.X
	rows := func(top, bottom int) image.Rectangle {
		return image.Rect(j.plot.Min.X, max(top, bottom-blank+1), j.plot.Max.X, bottom)
	}
	bottom := j.plot.Max.Y - j.px(1)
	if j.plot.Dy() >= j.px(46) {
		j.names = rows(bottom-j.px(14), bottom)
		bottom = j.names.Min.Y
	}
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
	switch {
	case lane.Child:
		gutter.Min.X, gutter.Max.Y = gutter.Min.X+j.px(10), min(gutter.Max.Y, gutter.Min.Y+j.px(counterHeight))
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
		top := min(max(gutter.Min.Y, j.img.Rect.Min.Y), gutter.Max.Y-j.px(aloneHeight)) + (j.px(aloneHeight)-len(lines)*j.px(14))/2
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

// paintStrip paints each x from its start onwards, walking down the strip or up
// it. Each line is the one before with a few pixels changed, and is copied whole.
func (j *laneJob) paintStrip(strip image.Rectangle, downwards bool) {
	j.line = append(j.line[:0], j.ground...)
	for step := range strip.Dy() {
		for x := 0; x < len(j.starts); x++ {
			if j.starts[x] != byte(step) {
				skipped := bytes.IndexByte(j.starts[x:], byte(step))
				if skipped < 0 {
					break
				}
				x += skipped
			}
			setPixel(j.line, x, j.colors[x])
		}
		if downwards {
			j.copyLine(strip.Min.Y+step, j.line)
		} else {
			j.copyLine(strip.Max.Y-1-step, j.line)
		}
	}
}

// busyShare returns the share of a column through which tasks ran.
func (j *laneJob) busyShare(column int) float64 {
	span := j.frame.Grid.Column(column)
	return j.pixels[column].Busy / float64(span.Last-span.First+1)
}

// paintBars gives each column its task's colour. Its height tells how busy the
// CPU was, above a floor at which the shortest run still shows.
func (j *laneJob) paintBars() {
	const floor, whole = 0.22, 0.999
	filledBy := func(column int, task model.PID) bool {
		return column >= 0 && column < len(j.pixels) && j.pixels[column].Task == task && j.busyShare(column) > whole
	}
	for column := range j.pixels {
		start, task := byte(blank), j.pixels[column].Task
		var shade color.RGBA
		if task > model.Idle {
			// The partly covered pixel at each end of a long run is no dip in load.
			if start = 0; !filledBy(column-1, task) && !filledBy(column+1, task) {
				start = byte(float64(j.bars.Dy()) * (1 - floor) * max(1-j.busyShare(column), 0))
			}
			if shade = TaskColor(task); j.borrowed {
				shade = mix(shade, j.background, j.frame.Palette.fade)
			}
		}
		for x, right := j.pixelsOf(column, column+1); x < right; x++ {
			j.starts[x], j.colors[x] = start, shade
		}
	}
	j.paintStrip(j.bars, true)
}

// paintTicks hangs a tick from the bars for each column with events: the more
// of them, the longer.
func (j *laneJob) paintTicks() {
	for x := range j.starts {
		j.starts[x] = blank
	}
	height := j.ticks.Dy()
	for column := range j.pixels {
		events := j.pixels[column].Events
		if events == 0 {
			continue
		}
		const longestAt = 10 // 2^9 events and more
		length := height/2 + 1 + (height-height/2-1)*(min(bits.Len32(events), longestAt)-1)/(longestAt-1)
		left, _ := j.pixelsOf(column, column+1)
		for x := left; x < min(left+j.px(1), len(j.starts)); x++ {
			j.starts[x], j.colors[x] = min(j.starts[x], byte(height-length)), j.frame.Palette.Tick
		}
	}
	j.paintStrip(j.ticks, false)
}
