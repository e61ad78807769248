package timeline

import (
	"context"
	"image/color"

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
		if t.pointer != nil && frame != nil && frame.PinAt(t.surface.Pixel(*t.pointer)) >= 0 {
			t.card.Show([]string{frame.Pins[frame.PinAt(t.surface.Pixel(*t.pointer))].Label}, *t.pointer, t.surface.Raster.Size())
			return
		}
		kit.SetVisible(t.card.Content, false)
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
				t.card.Show(lines, pointer, t.surface.Raster.Size())
			}
		})
	})
}
