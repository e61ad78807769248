package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
)

// Card is a tooltip. The toolkit has none, and a pop-up would swallow the
// pointer's events.
type Card struct {
	Content *fyne.Container
	ground  *canvas.Rectangle
	lines   []*canvas.Text
}

// NewCard returns a hidden card, for a container that does not lay it out.
func NewCard() *Card {
	c := &Card{ground: &canvas.Rectangle{StrokeWidth: 1, CornerRadius: 4}}
	c.Content = container.NewWithoutLayout(c.ground)
	c.Content.Hide()
	return c
}

// Show puts the card beside a point and inside the bounds. The first of several
// lines is bold.
func (c *Card) Show(lines []string, point fyne.Position, bounds fyne.Size) {
	const margin, lineHeight, textSize, gap, longest = 7, 17, 12, 14, 130
	for len(c.lines) < len(lines) {
		line := &canvas.Text{TextSize: textSize}
		c.lines = append(c.lines, line)
		c.Content.Add(line)
	}
	size, palette := fyne.NewSize(0, float32(2*margin+len(lines)*lineHeight)), Palette()
	for i, line := range c.lines {
		if line.Text, line.Color, line.TextStyle.Bold = "", palette.Text, i == 0 && len(lines) > 1; i < len(lines) {
			line.Text = Shorten(lines[i], longest)
		}
		size.Width = max(size.Width, line.MinSize().Width+2*margin)
		Place(line, margin, float32(margin+i*lineHeight), line.MinSize().Width, lineHeight)
	}
	c.ground.FillColor, c.ground.StrokeColor = palette.Header, palette.Muted
	c.ground.Resize(size)
	beside := func(point, length, bound float32) float32 {
		if point+gap+length <= bound {
			return point + gap
		}
		return max(point-gap-length, 0)
	}
	Place(c.Content, beside(point.X, size.Width, bounds.Width), beside(point.Y, size.Height, bounds.Height), size.Width, size.Height)
	c.Content.Show()
	c.Content.Refresh()
}
