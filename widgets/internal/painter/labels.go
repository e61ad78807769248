package painter

import (
	"context"
	"image"
	"image/color"
	"iter"
	"strconv"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/state"
)

// runs yields the ranges of columns over which a key stays the same.
func runs[Key comparable](pixels []stream.Pixel, key func(*stream.Pixel) Key) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < len(pixels); {
			same, to := key(&pixels[from]), from+1
			for to < len(pixels) && key(&pixels[to]) == same {
				to++
			}
			if !yield(from, to) {
				return
			}
			from = to
		}
	}
}

// labelBars names the task on each bar that has room, and rules a line between
// wide bars, whose colours may be the same.
func (j *laneJob) labelBars() {
	margin, narrowest := j.px(4), j.px(30)
	for from, to := range runs(j.pixels, func(p *stream.Pixel) model.PID { return p.Task }) {
		task, box := j.pixels[from].Task, j.boxOf(j.bars, from, to)
		if task <= model.Idle || box.Dx() < j.px(6) {
			continue
		}
		if from > 0 && j.pixels[from-1].Task > model.Idle {
			fill(j.img, image.Rect(box.Min.X, box.Min.Y, box.Min.X+j.px(1), box.Max.Y), j.background)
		}
		if box.Dx() < narrowest || !j.mostlyBusy(from, to) {
			continue
		}
		box.Min.X, box.Max.X = box.Min.X+margin, box.Max.X-margin/2
		j.writeOn(box, j.barLabel(task, (from+to)/2, box.Dx()), j.taskColor(task, from))
	}
}

func (j *laneJob) barLabel(task model.PID, column, room int) string {
	if j.band.Lane.Kind == state.TaskLane {
		return describe.CPU(int(task) - cpuAsTask)
	}
	group := j.band.Group
	name := model.Printable(group.View.TaskName(group.Stream, task, j.frame.Grid.Column(column).First))
	if withPID := name + "-" + strconv.Itoa(int(task)); name == "" || j.small.width(withPID) <= room {
		return withPID
	}
	return name
}

// mostlyBusy reports whether a bar is solid enough to write on.
func (j *laneJob) mostlyBusy(from, to int) bool {
	var busy float64
	for column := from; column < to; column++ {
		busy += j.busyShare(column)
	}
	return busy > 0.85*float64(to-from)
}

func (j *laneJob) paintPending() {
	palette := &j.frame.Palette
	for from, to := range runs(j.pixels, func(p *stream.Pixel) bool { return p.Pending && p.Events == 0 }) {
		if j.pixels[from].Pending && j.pixels[from].Events == 0 {
			box := j.boxOf(j.bars, from, to)
			hatch(j.img, box, palette.Line, j.background, j.px(1))
			j.tag(box, "not loaded yet", palette.Muted, j.background)
		}
	}
}

// paintLosses reports false if there was no time to read the counts.
func (j *laneJob) paintLosses(ctx context.Context) (exact bool) {
	palette := &j.frame.Palette
	exact = true
	for from, to := range runs(j.pixels, func(p *stream.Pixel) bool { return p.Lost }) {
		if !j.pixels[from].Lost {
			continue
		}
		box := j.boxOf(j.bars.Union(j.ticks), from, to)
		hatch(j.img, box, mix(palette.Lost, palette.LostBackground, 0.5), palette.LostBackground, j.px(1))
		fill(j.img, image.Rect(box.Max.X-j.px(2), j.plot.Min.Y, box.Max.X, box.Max.Y), palette.Lost)
		if box.Dx() < j.px(60) {
			continue
		}
		// Events inside the run would mean several losses, each with its own count.
		var count int64
		if single := j.nextEvents(from+1) >= to-1; single && expired(ctx) {
			exact = false
		} else if row, found := j.band.nearest(j.frame.Grid.Column(to - 1).First); single && found && row.IsLoss() {
			count = row.Field("count").Int()
		}
		j.tag(box, lostLabel(count), palette.Lost, palette.LostBackground)
	}
	return exact
}

// nextEvents returns the first column with events from one on, or the end.
func (j *laneJob) nextEvents(column int) int {
	for column < len(j.pixels) && j.pixels[column].Events == 0 {
		column++
	}
	return column
}

// writeOn writes on a bar. A darker one gets a lighter patch under the text.
func (j *laneJob) writeOn(box image.Rectangle, label string, shade color.RGBA) {
	const darkest = 158
	if gray, _ := color.GrayModel.Convert(shade).(color.Gray); gray.Y < darkest {
		height := min(box.Dy(), j.px(14))
		patch := image.Rect(0, 0, j.small.width(label)+j.px(4), height).Add(box.Min).Add(image.Pt(-j.px(2), (box.Dy()-height)/2))
		patch.Max.X = min(patch.Max.X, box.Max.X)
		fill(j.img, patch, mix(shade, rgb(0xffffff), 0.45))
	}
	j.small.draw(j.img, box, label, rgb(barText))
}

// expired does not wait for the context's timer, which is late on busy cores.
func expired(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return ctx.Err() != nil || set && time.Now().After(deadline)
}

// tag writes a label on a patch in the middle of a box, if it fits.
func (j *laneJob) tag(box image.Rectangle, label string, ink, patch color.RGBA) {
	width, margin := j.small.width(label), j.px(4)
	if box.Dx() < width+3*margin {
		return
	}
	box = box.Intersect(image.Rectangle{Max: image.Pt(width+2*margin, j.px(14))}.
		Add(box.Min).Add(image.Pt((box.Dx()-width)/2-margin, (box.Dy()-j.px(14))/2)))
	j.pill(j.img, box, label, ink, patch)
}
