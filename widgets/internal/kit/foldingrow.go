package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// NewFoldingRow puts two bars side by side, the first in a share of the width, or
// one above the other in a narrow window.
func NewFoldingRow(share float32, first, second fyne.CanvasObject) *fyne.Container {
	return container.New(&foldingRow{share: share}, first, second)
}

type foldingRow struct {
	share  float32
	folded bool
}

// roomToType is what each bar needs beyond its least width.
const roomToType, barGap = 80, 3

func (r *foldingRow) MinSize(bars []fyne.CanvasObject) fyne.Size {
	size := bars[0].MinSize().Max(bars[1].MinSize())
	if r.folded {
		size.Height = 2*size.Height + barGap
	}
	return size
}

func (r *foldingRow) Layout(bars []fyne.CanvasObject, size fyne.Size) {
	first, second := bars[0].MinSize(), bars[1].MinSize()
	height := max(first.Height, second.Height)
	if r.folded = size.Width > 0 && size.Width < first.Width+second.Width+2*roomToType; r.folded {
		Place(bars[0], 0, 0, size.Width, height)
		Place(bars[1], 0, height+barGap, size.Width, height)
		return
	}
	left := min(max(r.share*size.Width, first.Width+roomToType), size.Width-second.Width-roomToType)
	Place(bars[0], 0, 0, left, height)
	Place(bars[1], left+barGap, 0, size.Width-left-barGap, height)
}
