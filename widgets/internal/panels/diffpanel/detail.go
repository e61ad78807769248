package diffpanel

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/diff"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// detail is the lengths of one name's rows in both runs, on one axis.
type detail struct {
	chart painter.Chart
	// typical holds a row of the median length from each run, in its stream's own time.
	typical [2]query.Place
}

func sidesOf(c *diff.Change) [2]*diff.Side { return [2]*diff.Side{&c.Before, &c.After} }

// eachPlace passes on the rows of one side, if it has any. progress may be nil.
func eachPlace(ctx context.Context, side *diff.Side, progress stream.Progress, visit func(query.Place)) error {
	if side.Count == 0 {
		return nil
	}
	return side.Rows.WithProgress(progress, 1).Each(ctx, func(row query.Row) bool {
		visit(row.Place())
		return true
	})
}

// readDetail spreads the bins by magnitude between the least length and the greatest.
// Powers of two would hide a change of a fifth.
func readDetail(ctx context.Context, c *diff.Change, unit model.Unit, progress stream.Progress) (*detail, error) {
	const bins, scans = 64, 4
	during := func(scan int) stream.Progress { return func(done float64) { progress((float64(scan) + done) / scans) } }
	d, low, high := &detail{}, math.Inf(1), math.Inf(-1)
	scaled := func(p query.Place) float64 { return math.Asinh(float64(p.End - p.Start)) }
	for i, side := range sidesOf(c) {
		nearest := model.MaxTime
		err := eachPlace(ctx, side, during(i), func(p query.Place) {
			low, high = min(low, scaled(p)), max(high, scaled(p))
			if off := p.End - p.Start - side.Median; max(off, -off) < nearest {
				d.typical[i], nearest = p, max(off, -off)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	const narrowest = 0.1
	width := max(high-low, narrowest)
	d.chart = painter.Chart{
		Bins:  image.Pt(bins, 1),
		Title: fmt.Sprintf("%s: lengths of %s before, %s after", kit.Name(c.Name), humanize.Comma(c.Before.Count), humanize.Comma(c.After.Count)),
		Across: func(edge int) string {
			return unit.FormatDuration(model.Time(math.Round(math.Sinh(low + width*float64(edge)/bins))))
		},
	}
	for i, side := range sidesOf(c) {
		series := painter.Series{Name: sideNames[i], Counts: make([]int64, bins), Color: painter.NameColor(c.Name)}
		err := eachPlace(ctx, side, during(2+i), func(p query.Place) { series.Counts[min(int((scaled(p)-low)/width*bins), bins-1)]++ })
		if err != nil {
			return nil, err
		}
		d.chart.Series = append(d.chart.Series, series)
	}
	return d, nil
}

func (d *detail) describe(bin image.Point) string {
	c := &d.chart
	return fmt.Sprintf("%s to %s: %s before, %s after", c.Across(bin.X), c.Across(bin.X+1),
		humanize.Comma(c.Series[0].Counts[bin.X]), humanize.Comma(c.Series[1].Counts[bin.X]))
}

func drawnName(side int) string { return "Diff: " + sideNames[side] }

func (p *Panel) undraw() {
	for side := range sideNames {
		p.host.Draw(drawnName(side), nil, nil)
	}
}

// draw gives each run a lane of the name's rows.
func (p *Panel) draw(ctx context.Context, c *diff.Change) {
	for i, side := range sidesOf(c) {
		if side.Count == 0 {
			p.host.Draw(drawnName(i), nil, nil)
			continue
		}
		p.host.Draw(drawnName(i), p.host.Workspace().EntryOf(p.detail.typical[i].Stream), func(s plugins.Stream) error {
			lane := s.Lane(plugins.LaneSpec{Name: sideNames[i] + ": " + c.Name})
			err := eachPlace(ctx, side, nil, func(at query.Place) { lane.Add(plugins.Span{Start: at.Start, End: at.End, Label: c.Name}) })
			// Another change has been chosen, whose lanes take the place of these.
			if ctx.Err() != nil {
				return nil //nolint:nilerr // It is no fault.
			}
			return err
		})
	}
}

// alignTypical frames the longer of the two.
func (p *Panel) alignTypical() {
	if p.detail == nil {
		return
	}
	w, places := p.host.Workspace(), p.detail.typical
	before, after := w.EntryOf(places[0].Stream), w.EntryOf(places[1].Stream)
	p.host.ShiftFile(after, places[0].Start.Add(before.Offset).Add(-places[1].Start.Add(after.Offset)))
	longer, e := places[1], after
	if places[0].End-places[0].Start > longer.End-longer.Start {
		longer, e = places[0], before
	}
	p.host.GoTo(e, plugins.Place{Start: longer.Start, End: longer.End, CPU: -1})
}
