package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// UnderToolbars puts a body under two bars. They stand side by side, or one above
// the other in a narrow window.
func UnderToolbars(first, second, body fyne.CanvasObject) *fyne.Container {
	return container.New(toolbarLayout{}, first, second, body)
}

type toolbarLayout struct{}

const barGap = 3

func (toolbarLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	bar, body := objects[0].MinSize().Max(objects[1].MinSize()), objects[2].MinSize()
	return fyne.NewSize(max(bar.Width+2*barGap, body.Width), 2*bar.Height+3*barGap+body.Height)
}

func (toolbarLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const roomToType, firstShare = 80, 0.43
	first, second := objects[0].MinSize().AddWidthHeight(roomToType, 0), objects[1].MinSize().AddWidthHeight(roomToType, 0)
	width, height, y := size.Width-2*barGap, max(first.Height, second.Height), float32(barGap)
	if width < first.Width+second.Width {
		Place(objects[0], barGap, y, width, height)
		y += height + barGap
		Place(objects[1], barGap, y, width, height)
	} else {
		left := min(max(firstShare*width, first.Width), width-second.Width)
		Place(objects[0], barGap, y, left, height)
		Place(objects[1], left+2*barGap, y, width-left-barGap, height)
	}
	y += height + barGap
	Place(objects[2], 0, y, size.Width, size.Height-y)
}
