package painter

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// ChartStyle is how a chart's counts are drawn.
type ChartStyle int

// The styles.
const (
	// Bars has one row of bins, and a strip of its own for each series.
	Bars ChartStyle = iota
	// Dots marks each bin that has any, and Heat shades it by their number.
	Dots
	Heat
)

// Chart is counts in bins. Its texts are printable.
type Chart struct {
	Style ChartStyle
	// Bins is the number across and up. It is zero for a chart that has only its title.
	Bins   image.Point
	Series []Series
	// Across and Up label the edge before a bin. Bars needs no Up.
	Across, Up func(edge int) string
	Title      string
	// Selected is in bins.
	Selected image.Rectangle
	Palette  Palette
}

// Series holds a count for each bin, the lowest row first.
type Series struct {
	Name   string
	Counts []int64
	// Color stands in for the palette's accent, unless it is transparent.
	Color color.RGBA
}

// ChartFrame is a painted chart's geometry.
type ChartFrame struct {
	// Plot is where the bins are.
	Plot image.Rectangle
	bins image.Point
}

// BinAt returns the bin nearest to a point.
func (f *ChartFrame) BinAt(at image.Point) image.Point {
	x, y := (at.X-f.Plot.Min.X)*f.bins.X/f.Plot.Dx(), (f.Plot.Max.Y-1-at.Y)*f.bins.Y/f.Plot.Dy()
	return image.Pt(min(max(x, 0), f.bins.X-1), min(max(y, 0), f.bins.Y-1))
}

func (f *ChartFrame) boxOf(bins image.Rectangle) image.Rectangle {
	x := func(edge int) int { return f.Plot.Min.X + edge*f.Plot.Dx()/f.bins.X }
	y := func(edge int) int { return f.Plot.Max.Y - edge*f.Plot.Dy()/f.bins.Y }
	return image.Rect(x(bins.Min.X), y(bins.Max.Y), x(bins.Max.X), y(bins.Min.Y))
}

// Chart paints a chart over the whole image. It returns nil if there are no bins, or no room for them.
func (p *Painter) Chart(img *image.RGBA, c Chart) *ChartFrame {
	line, margin := p.RowHeight(), p.px(cellMargin)
	fill(img, img.Rect, c.Palette.Background)
	p.regular.draw(img, image.Rect(margin, 0, img.Rect.Max.X, line), c.Title, c.Palette.Muted)
	f := &ChartFrame{bins: c.Bins, Plot: image.Rectangle{image.Pt(p.px(68), line+p.px(9)), img.Rect.Max.Sub(image.Pt(2*margin, line))}}
	if c.Bins.X == 0 || f.Plot.Empty() {
		return nil
	}
	if !c.Selected.Empty() {
		fill(img, f.boxOf(c.Selected), c.Palette.Selected)
	}
	if c.Style == Bars {
		p.chartBars(img, f, &c)
	} else {
		p.chartCells(img, f, &c)
	}
	if !c.Selected.Empty() {
		outline(img, f.boxOf(c.Selected).Inset(-p.px(1)), p.px(1), c.Palette.Text)
	}
	fill(img, image.Rect(f.Plot.Min.X, f.Plot.Max.Y, f.Plot.Max.X, f.Plot.Max.Y+1), c.Palette.Muted)
	room := max(p.small.width(c.Across(0)), p.small.width(c.Across(c.Bins.X/2)), p.small.width(c.Across(c.Bins.X))) + 3*margin
	for edge, step := 0, room*c.Bins.X/f.Plot.Dx()+1; edge <= c.Bins.X; edge += step {
		x, label := f.boxOf(image.Rect(edge, 0, edge, 0)).Min.X, c.Across(edge)
		if left := x - p.small.width(label)/2; left+p.small.width(label) <= img.Rect.Max.X {
			fill(img, image.Rect(x, f.Plot.Max.Y, x+1, f.Plot.Max.Y+p.px(4)), c.Palette.Muted)
			p.small.draw(img, image.Rect(left, f.Plot.Max.Y+p.px(2), img.Rect.Max.X, img.Rect.Max.Y), label, c.Palette.Muted)
		}
	}
	return f
}

func (p *Painter) chartLabel(img *image.RGBA, f *ChartFrame, y int, label string, ink color.RGBA) {
	(&Column{number: true}).draw(p.small, img, image.Rect(0, y-p.px(7), f.Plot.Min.X-p.px(5), y+p.px(7)), label, ink)
}

// chartBars scales each series to its own strip. A single row still shows.
func (p *Painter) chartBars(img *image.RGBA, f *ChartFrame, c *Chart) {
	for i, series := range c.Series {
		top, bottom := f.Plot.Min.Y+i*f.Plot.Dy()/len(c.Series), f.Plot.Min.Y+(i+1)*f.Plot.Dy()/len(c.Series)
		most, ink := max(slices.Max(series.Counts), 1), series.Color
		if ink.A == 0 {
			ink = c.Palette.Accent
		}
		if series.Name == "" {
			p.chartLabel(img, f, top+p.px(4), humanize.Comma(most), c.Palette.Muted)
			p.chartLabel(img, f, bottom-p.px(4), "0", c.Palette.Muted)
		} else {
			p.chartLabel(img, f, (top+bottom)/2, series.Name, c.Palette.Text)
		}
		fill(img, image.Rect(f.Plot.Min.X, bottom, f.Plot.Max.X, bottom+1), c.Palette.Line)
		for x, count := range series.Counts {
			bar := f.boxOf(image.Rect(x, 0, x+1, 1))
			bar.Min.Y, bar.Max.Y = bottom-max(int(float64(bottom-top-p.px(3))*float64(count)/float64(most)), p.px(2)), bottom
			if bar.Max.X = max(bar.Max.X-1, bar.Min.X+1); count > 0 {
				fill(img, bar, ink)
			}
		}
	}
}

func (p *Painter) chartCells(img *image.RGBA, f *ChartFrame, c *Chart) {
	labels := min(max(f.Plot.Dy()/p.px(36), 1), c.Bins.Y)
	for i := range labels + 1 {
		edge := i * c.Bins.Y / labels
		y := f.boxOf(image.Rect(0, edge, 0, edge)).Min.Y
		fill(img, image.Rect(f.Plot.Min.X, y, f.Plot.Max.X, y+1), c.Palette.Line)
		p.chartLabel(img, f, y, c.Up(edge), c.Palette.Muted)
	}
	counts := c.Series[0].Counts
	most := math.Log(float64(max(slices.Max(counts), 2)))
	// Dots that overlap would make one blot, so then each bin is shaded by its count.
	const crowded = 20
	asDots := c.Style == Dots && len(slices.DeleteFunc(slices.Clone(counts), func(n int64) bool { return n == 0 })) < len(counts)/crowded
	for i, count := range counts {
		if count == 0 {
			continue
		}
		box := f.boxOf(image.Rect(0, 0, 1, 1).Add(image.Pt(i%c.Bins.X, i/c.Bins.X)))
		if asDots {
			fill(img, image.Rectangle{Max: image.Pt(p.px(3), p.px(3))}.Add(box.Min).Sub(image.Pt(p.px(1), p.px(1))), c.Palette.Accent)
			continue
		}
		box.Max = image.Pt(max(box.Max.X, box.Min.X+1), max(box.Max.Y, box.Min.Y+1))
		// The palest must differ from the background, and from the selection.
		const palest = 0.3
		share := float32(math.Log(float64(count)) / most)
		fill(img, box, mix(mix(c.Palette.Background, c.Palette.Accent, min(palest+share, 1)), c.Palette.Text, max(palest+share-1, 0)*2))
	}
}
