package painter

import (
	"fmt"
	"image"
	"path/filepath"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// holeWidth is the least that a hole is drawn, in points.
const holeWidth = 8

// holeAt is a hole and the pixels of a lane that show it.
type holeAt struct {
	stream.Hole
	box image.Rectangle
}

// holesOn returns those in sight on a CPU's lane, or on one that a plugin made of it.
func (f *Frame) holesOn(band Band) (found []holeAt) {
	cpu, ofCPU := band.Lane.CPU()
	for _, hole := range f.holes[band.Group.Stream] {
		span := hole.Span
		if hole.Final {
			span.Last = model.MaxTime
		}
		if !ofCPU || hole.CPU != cpu || hole.Vague && band.Lane.Child || !span.Overlaps(f.Grid.Span()) {
			continue
		}
		box := f.bounds(band)
		box.Min.X, box.Max.X = f.X(span.First)+1, f.X(span.Last)
		if lack := f.leastHole - box.Dx(); lack > 0 {
			left := max(min(box.Min.X-lack/2, f.Plot.Max.X-f.leastHole), f.Plot.Min.X)
			box.Min.X, box.Max.X = left, left+f.leastHole
		}
		found = append(found, holeAt{hole, box})
	}
	return found
}

// paintHoles draws damage as a piece torn out of the lane, which no colour is
// needed to tell from a loss.
func (j *laneJob) paintHoles() {
	palette, hair := &j.frame.Palette, j.px(1)
	for _, hole := range j.frame.holesOn(j.band) {
		box := hole.box
		if hole.Vague {
			// The events there are real, so they stay in sight.
			box.Max.Y = box.Min.Y + j.px(5)
			fill(j.img, box, palette.LostBackground)
			j.zigzag(box, false)
			continue
		}
		fill(j.img, box, palette.LostBackground)
		for y := box.Min.Y + j.px(3); y < box.Max.Y; y += j.px(6) {
			for x := box.Min.X + j.px(7); x < box.Max.X-j.px(6); x += j.px(6) {
				fill(j.img, image.Rect(x, y, x+hair, y+hair), palette.Lost)
			}
		}
		edge := image.Rect(0, box.Min.Y, j.px(holeWidth/2), box.Max.Y)
		if j.frame.Grid.Span().Contains(hole.Span.First) {
			j.zigzag(edge.Add(image.Pt(box.Min.X, 0)), true)
		}
		if !hole.Final && j.frame.Grid.Span().Contains(hole.Span.Last) {
			j.zigzag(edge.Add(image.Pt(box.Max.X-edge.Dx(), 0)), true)
		}
		label := "damaged"
		if hole.Final {
			label = "cut off"
		}
		if told := label + ": " + model.Printable(hole.Cause.Error()); j.small.width(told)+j.px(24) <= box.Dx() {
			label = told
		}
		j.tag(box, label, palette.Lost, palette.LostBackground)
	}
}

// zigzag paints a torn edge that runs down a box, or along it.
func (j *laneJob) zigzag(box image.Rectangle, upright bool) {
	pen, length, depth := j.px(2), box.Dx(), box.Dy()
	if upright {
		length, depth = depth, length
	}
	swing := max(depth-pen, 1)
	for along := range length {
		across := int(distance(along%(2*swing), swing))
		dot := image.Rect(along, across, along+1, across+pen)
		if upright {
			dot = image.Rect(across, along, across+pen, along+1)
		}
		fill(j.img, dot.Add(box.Min), j.frame.Palette.Lost)
	}
}

// describeHole says in printable lines what is wrong, where, and why.
func describeHole(hole stream.Hole) []string {
	what := "Events cannot be read here"
	if hole.Final {
		what = "Nothing more of this CPU can be read"
	} else if hole.Vague {
		what = "Some events of this stretch cannot be read"
	}
	where := fmt.Sprintf("%s · stream %s · %s", filepath.Base(hole.Stream.File), hole.Stream.Name, describe.CPU(hole.CPU))
	return []string{what, model.Printable(where), model.Printable(hole.Cause.Error())}
}
