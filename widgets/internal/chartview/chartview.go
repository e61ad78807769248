// Package chartview is the widget that shows a histogram, a scatter plot or a heat map.
package chartview

import (
	"context"
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// Widget is a chart. The pointer reads a bin, and a drag selects some.
type Widget struct {
	widget.BaseWidget
	selected func(bins image.Rectangle)
	chart    painter.Chart
	// describe words a bin, which hover then holds.
	describe func(bin image.Point) string
	hover    string
	// frame is nil until there are bins on the screen.
	frame *painter.ChartFrame
	// anchor is the bin in which a drag began, or nil.
	anchor *image.Point

	surface  *kit.Surface
	painting *worker.Worker
}

// New returns an empty chart. selected follows a drag or a click, and may be nil.
func New(workers *worker.Group, selected func(bins image.Rectangle)) *Widget {
	c := &Widget{selected: selected, painting: workers.Worker()}
	c.surface = kit.NewSurface(c, c.repaint)
	c.ExtendBaseWidget(c)
	return c
}

// CreateRenderer makes the chart a widget.
func (c *Widget) CreateRenderer() fyne.WidgetRenderer {
	unseen := kit.NewScrollBar(nil)
	return kit.NewRenderer(fyne.NewSize(120, 40), func(size fyne.Size) {
		c.surface.Place(size.AddWidthHeight(kit.ScrollBarWidth, 0), unseen)
	}, c.repaint, c.surface.Raster)
}

// Set replaces the chart, whose counts must not change afterwards.
func (c *Widget) Set(chart painter.Chart, describe func(bin image.Point) string) {
	c.chart, c.describe, c.hover, c.frame, c.anchor = chart, describe, "", nil, nil
	c.repaint()
}

// Say replaces the chart with a printable line.
func (c *Widget) Say(line string) { c.Set(painter.Chart{Title: line}, nil) }

// Chart returns what is shown.
func (c *Widget) Chart() painter.Chart { return c.chart }

func (c *Widget) repaint() {
	if !c.surface.Ready() {
		return
	}
	chart, brush, size := c.chart, c.surface.Painter, c.surface.Size
	if chart.Palette = kit.Palette(); c.hover != "" {
		chart.Title = c.hover
	}
	c.painting.Start(func(ctx context.Context, show func(func())) {
		img := c.surface.Blank(size)
		frame := brush.Chart(img, chart)
		show(func() {
			if c.surface.Show(img); ctx.Err() == nil {
				c.frame = frame
			}
		})
	})
}

// MouseDown starts a selection.
func (c *Widget) MouseDown(event *desktop.MouseEvent) {
	if c.frame != nil && c.selected != nil {
		c.anchor = new(c.frame.BinAt(c.surface.Pixel(event.Position)))
		c.Dragged(&fyne.DragEvent{PointEvent: event.PointEvent})
	}
}

// Dragged stretches the selection.
func (c *Widget) Dragged(event *fyne.DragEvent) {
	if c.anchor == nil || c.frame == nil {
		return
	}
	bins := image.Rectangle{*c.anchor, c.frame.BinAt(c.surface.Pixel(event.Position))}.Canon()
	c.chart.Selected, c.hover = image.Rectangle{bins.Min, bins.Max.Add(image.Pt(1, 1))}, ""
	c.repaint()
}

// DragEnd tells the owner of the selection.
func (c *Widget) DragEnd() {
	if c.anchor != nil {
		c.anchor = nil
		c.selected(c.chart.Selected)
	}
}

// MouseUp ends a selection that was only a click.
func (c *Widget) MouseUp(*desktop.MouseEvent) { c.DragEnd() }

// MouseIn completes [desktop.Hoverable].
func (c *Widget) MouseIn(event *desktop.MouseEvent) { c.MouseMoved(event) }

// MouseMoved puts the bin under the pointer in place of the title.
func (c *Widget) MouseMoved(event *desktop.MouseEvent) {
	if c.frame == nil || !c.surface.Pixel(event.Position).In(c.frame.Plot) {
		c.MouseOut()
		return
	}
	c.setHover(c.describe(c.frame.BinAt(c.surface.Pixel(event.Position))))
}

// MouseOut brings the title back.
func (c *Widget) MouseOut() { c.setHover("") }

func (c *Widget) setHover(text string) {
	if text != c.hover {
		c.hover = text
		c.repaint()
	}
}
