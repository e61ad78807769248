package painter

import (
	"fmt"
	"image"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// header paints a stream's name, and what a reader of its lanes should know.
func (p *Painter) header(img *image.RGBA, f *Frame, band Band) {
	box := f.Bounds(band)
	fill(img, box, f.Palette.Header)
	fill(img, image.Rect(0, box.Min.Y, box.Max.X, box.Min.Y+p.px(1)), f.Palette.Line)
	p.streamStripe(img, box, band.Position)
	box.Min.X = p.px(10)
	box.Min.X = p.bold.draw(img, box, model.Printable(band.Stream.Name), f.Palette.Text) + p.px(12)
	box.Min.X = max(box.Min.X, f.Plot.Min.X)

	totals := f.View.StreamTotals(band.Stream)
	box.Min.X = p.small.draw(img, box, caption(band.Stream, totals, f.View.Progress() == 1), f.Palette.Muted)
	if totals.Losses > 0 {
		box.Min.X = p.small.draw(img, box, separator, f.Palette.Muted)
		p.small.draw(img, box, lostLabel(totals.Lost), f.Palette.Lost)
	}
}

func (p *Painter) streamStripe(img *image.RGBA, box image.Rectangle, position int) {
	box.Max.X = box.Min.X + p.px(3)
	fill(img, box, StreamColor(position))
}

const separator = "  ·  "

func caption(s *stream.Stream, totals stream.Totals, complete bool) string {
	parts := []string{humanize.Comma(totals.Events) + " events"}
	switch {
	case len(s.CPUs) == 0 || totals.Events == 0 && complete:
		return "no events"
	case !complete:
		parts[0] += " so far"
	case totals.Events == 1:
		parts[0] = "1 event"
	}
	for _, detail := range s.Details {
		if detail.Name == "tracer" || detail.Name == "latency" || detail.Name == "task" {
			parts = append(parts, detail.Name+" "+detail.Value)
		}
	}
	if s.Unit == model.Ticks {
		parts = append(parts, s.Clock+" clock, in ticks")
	} else if s.Clock != "" {
		parts = append(parts, s.Clock+" clock")
	}
	if !totals.Switches && totals.Events > 0 {
		parts = append(parts, "tasks inferred: no sched_switch")
	}
	return model.Printable(strings.Join(parts, separator))
}

// lostLabel takes 0 for a number that the trace does not tell.
func lostLabel(count int64) string {
	if count == 0 {
		return "events lost"
	}
	return fmt.Sprintf("%s lost", humanize.Comma(count))
}
