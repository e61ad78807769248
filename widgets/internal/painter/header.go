package painter

import (
	"image"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
)

// FoldWidth is how far from the left a header's triangle reaches, in points.
const FoldWidth = 20

// header paints a stream's name, and what a reader of its lanes should know.
func (p *Painter) header(img *image.RGBA, f *Frame, band Band) {
	box, group := f.bounds(band), band.Group
	fill(img, box, f.Palette.Header)
	fill(img, image.Rect(0, box.Min.Y, box.Max.X, box.Min.Y+p.px(1)), f.Palette.Line)
	p.streamStripe(img, box, group.Color)
	if len(group.Lanes) > 0 {
		pointing := down
		if group.Collapsed {
			pointing = rightwards
		}
		triangle(img, image.Pt(p.px(11), box.Min.Y+box.Dy()/2), p.px(4), pointing, f.Palette.Muted)
	}
	box.Min.X = p.px(FoldWidth)
	box.Min.X = max(p.bold.draw(img, box, group.Name, f.Palette.Text)+p.px(12), f.Plot.Min.X)
	if band.headsProcesses {
		p.small.draw(img, box, "processes, the busiest first", f.Palette.Muted)
		return
	}
	box.Min.X = p.small.draw(img, box, caption(group), f.Palette.Muted)
	if totals := group.View.Totals(); totals.Losses > 0 {
		box.Min.X = p.small.draw(img, box, separator, f.Palette.Muted)
		box.Min.X = p.small.draw(img, box, lostLabel(totals.Lost), f.Palette.Lost)
	}
	if holes := len(f.holes(group.Stream)); holes > 0 {
		box.Min.X = p.small.draw(img, box, separator, f.Palette.Muted)
		p.small.draw(img, box, "damaged in "+describe.Count(int64(holes), "place"), f.Palette.Lost)
	}
}

func (p *Painter) streamStripe(img *image.RGBA, box image.Rectangle, number int) {
	box.Max.X = box.Min.X + p.px(3)
	fill(img, box, StreamColor(number))
}

const separator = "  ·  "

func caption(group *Group) string {
	s, totals := group.Stream, group.View.Totals()
	parts := []string{describe.Count(totals.Events, "event")}
	switch {
	case group.View.Progress() < 1 && !group.Excerpt:
		parts[0] += " so far"
	case group.View.Extent().Empty():
		return "no events"
	case group.Filtered:
		parts[0] += " shown"
	}
	for _, detail := range s.Details {
		if detail.Name == "tracer" || detail.Name == "latency" || detail.Name == "task" {
			parts = append(parts, detail.Name+" "+detail.Value)
		}
	}
	if s.Clock != "" {
		parts = append(parts, describe.Clock(s))
	}
	if group.Offset != 0 {
		parts = append(parts, describe.Shift(s.Unit, group.Offset))
	}
	if runs := group.runsFrom(); runs == nil && totals.Events > 0 {
		parts = append(parts, "tasks inferred: no sched_switch")
	} else if runs != nil && runs != group.View {
		parts = append(parts, "tasks from "+runs.Streams()[0].Name)
	}
	if group.MoreProcesses > 0 {
		parts = append(parts, humanize.Comma(int64(group.MoreProcesses))+" more processes: press L")
	}
	if group.Unshown > 0 {
		parts = append(parts, describe.Count(int64(group.Unshown), "more plugin lane")+" not shown")
	}
	return model.Printable(strings.Join(parts, separator))
}

// lostLabel takes 0 for a number that the trace does not tell.
func lostLabel(count int64) string {
	if count == 0 {
		return "events lost"
	}
	return humanize.Comma(count) + " lost"
}
