package painter

import (
	"bytes"
	"image"
	"image/color"
	"math/bits"

	"github.com/tracefin/tracefin/model"
)

// blank in brush.starts leaves a column of a strip unpainted.
const blank = 255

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
			if shade = j.taskColor(task, column); j.borrowed {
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
