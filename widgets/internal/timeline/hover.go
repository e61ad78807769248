package timeline

import (
	"context"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// hover shows what lies under the pointer, or hides the card.
func (t *Widget) hover() {
	var (
		band  painter.Band
		found bool
	)
	frame := t.frame
	if t.pointer != nil && frame != nil && t.surface.Pixel(*t.pointer).In(frame.Plot) {
		band, found = frame.BandAt(t.surface.Pixel(*t.pointer).Y)
	}
	onLane := found && band.Lane != nil
	if kit.SetVisible(t.pointerLine, onLane); !onLane {
		t.probing.Cancel()
		kit.SetVisible(t.card.content, false)
		return
	}
	pointer, at := *t.pointer, t.surface.Pixel(*t.pointer)
	shade := frame.Palette.Muted
	t.pointerLine.FillColor = color.NRGBA{R: shade.R, G: shade.G, B: shade.B, A: 0x80}
	kit.Place(t.pointerLine, t.surface.Points(at.X), t.surface.Points(frame.Ruler.Min.Y), 1, t.Size().Height-t.surface.Points(frame.Ruler.Min.Y))
	t.pointerLine.Refresh()
	t.probing.Start(func(ctx context.Context, show func(func())) {
		lines := frame.Describe(ctx, band, at)
		show(func() {
			if ctx.Err() == nil {
				t.card.show(lines, pointer, t.surface.Raster.Size(), frame.Palette)
			}
		})
	})
}

// hoverCard is a tooltip. The toolkit has none, and a pop-up would swallow the
// pointer's events.
type hoverCard struct {
	content *fyne.Container
	ground  *canvas.Rectangle
	lines   []*canvas.Text
}

func newHoverCard() *hoverCard {
	c := &hoverCard{ground: &canvas.Rectangle{StrokeWidth: 1, CornerRadius: 4}}
	c.content = container.NewWithoutLayout(c.ground)
	c.content.Hide()
	return c
}

// show puts the card beside the pointer and inside the bounds, its first line
// in bold.
func (c *hoverCard) show(lines []string, pointer fyne.Position, bounds fyne.Size, palette painter.Palette) {
	const margin, lineHeight, textSize, gap = 7, 17, 12, 14
	for len(c.lines) < len(lines) {
		line := &canvas.Text{TextSize: textSize, TextStyle: fyne.TextStyle{Bold: len(c.lines) == 0}}
		c.lines = append(c.lines, line)
		c.content.Add(line)
	}
	size := fyne.NewSize(0, float32(2*margin+len(lines)*lineHeight))
	for i, line := range c.lines {
		if line.Text, line.Color = "", palette.Text; i < len(lines) {
			line.Text = lines[i]
		}
		size.Width = max(size.Width, line.MinSize().Width+2*margin)
		kit.Place(line, margin, float32(margin+i*lineHeight), line.MinSize().Width, lineHeight)
	}
	c.ground.FillColor, c.ground.StrokeColor = palette.Header, palette.Muted
	c.ground.Resize(size)
	beside := func(pointer, length, bound float32) float32 {
		if pointer+gap+length <= bound {
			return pointer + gap
		}
		return max(pointer-gap-length, 0)
	}
	kit.Place(c.content, beside(pointer.X, size.Width, bounds.Width), beside(pointer.Y, size.Height, bounds.Height), size.Width, size.Height)
	c.content.Show()
	c.content.Refresh()
}
