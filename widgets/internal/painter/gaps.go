package painter

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// holeWidth is the least that damage is drawn, in points.
const holeWidth = 8

// gapAt is a gap and the pixels of a lane that show it.
type gapAt struct {
	stream.Gap
	box image.Rectangle
}

// gapsOf starts no gap before the view's first event, where other files may be shown.
func gapsOf(view *stream.View) []stream.Gap {
	gaps, extent := view.UnlistedGaps(), view.Extent()
	for i := range gaps {
		if span := &gaps[i].Span; span.First == model.MinTime && !extent.Empty() {
			span.First = min(extent.First, span.Last)
		}
	}
	return gaps
}

// gapsOn returns those in sight on a CPU's lane, or on one that a plugin made of it.
func (f *Frame) gapsOn(band Band) (found []gapAt) {
	cpu, ofCPU := band.Lane.CPU()
	if !ofCPU {
		return nil
	}
	for _, gap := range f.gaps[band.Group.Stream] {
		if !gap.Covers(cpu) || gap.Vague && band.Lane.Child || !gap.Span.Overlaps(f.Grid.Span()) {
			continue
		}
		box, minWidth := f.bounds(band), 1
		box.Min.X, box.Max.X = f.X(gap.Span.First)+1, f.X(gap.Span.Last)
		if gap.IsDamage() {
			minWidth = f.minHole
		}
		if lack := minWidth - box.Dx(); lack > 0 {
			left := max(min(box.Min.X-lack/2, f.Plot.Max.X-minWidth), f.Plot.Min.X)
			box.Min.X, box.Max.X = left, left+minWidth
		}
		if len(found) == 0 || box != found[len(found)-1].box {
			found = append(found, gapAt{gap, box})
		}
	}
	return found
}

// paintGaps hatches the gaps that are neither damage nor a loss with a row. The
// events that lie in one stay in sight below.
func (j *laneJob) paintGaps() {
	gaps := j.frame.gapsOn(j.band)
	for _, gap := range gaps {
		if gap.IsDamage() {
			continue
		}
		box := gap.box
		if j.band.Lane.Kind != PluginLane {
			box.Min.Y, box.Max.Y = j.bars.Min.Y, j.bars.Max.Y
		}
		j.paintUnknown(box, gap.Reason)
	}
	for _, gap := range gaps {
		if gap.IsDamage() {
			j.paintHole(gap)
		}
	}
}

func (j *laneJob) paintUnknown(box image.Rectangle, reason model.GapReason) {
	muted := j.frame.Palette.Muted
	hatch(j.img, box, mix(muted, j.background, 0.5), j.background, j.px(1))
	j.tag(box, "unknown: "+reason.String(), muted, j.background)
}

// paintHole draws damage as a piece torn out of the lane, which no colour is
// needed to tell from a loss.
func (j *laneJob) paintHole(hole gapAt) {
	palette, hair, box := &j.frame.Palette, j.px(1), hole.box
	if hole.Vague {
		// The events there are real, so they stay in sight.
		box.Max.Y = box.Min.Y + j.px(5)
		fill(j.img, box, palette.LostBackground)
		j.zigzag(box, false)
		return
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
	if j.frame.Grid.Span().Contains(hole.Span.Last) {
		j.zigzag(edge.Add(image.Pt(box.Max.X-edge.Dx(), 0)), true)
	}
	label := "damaged"
	if hole.Reason == model.GapCutShort {
		label = "cut off"
	}
	if full := label + ": " + model.Printable(hole.Cause.Error()); j.small.width(full)+j.px(24) <= box.Dx() {
		label = full
	}
	j.tag(box, label, palette.Lost, palette.LostBackground)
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

// describeGap says in printable lines what is wrong, where, and why.
func describeGap(gap stream.Gap, cpu int) []string {
	where := fmt.Sprintf("%s · stream %s · %s", filepath.Base(gap.Stream.File), gap.Stream.Name, describe.CPU(cpu))
	lines := []string{describe.Gap(gap), model.Printable(where)}
	if gap.IsDamage() {
		lines = append(lines, model.Printable(gap.Cause.Error()))
	}
	return lines
}

// holes returns the gaps of a stream that are damage.
func (f *Frame) holes(s *stream.Stream) []stream.Gap {
	return slices.DeleteFunc(slices.Clone(f.gaps[s]), func(gap stream.Gap) bool { return !gap.IsDamage() })
}
