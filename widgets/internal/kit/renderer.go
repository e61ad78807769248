package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

type renderer struct {
	objects []fyne.CanvasObject
	minSize fyne.Size
	layout  func(fyne.Size)
	refresh func()
}

// NewRenderer returns the renderer of a widget that places its own objects.
func NewRenderer(minSize fyne.Size, layout func(fyne.Size), refresh func(), objects ...fyne.CanvasObject) fyne.WidgetRenderer {
	return &renderer{objects, minSize, layout, refresh}
}

func (r *renderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *renderer) MinSize() fyne.Size           { return r.minSize }
func (r *renderer) Layout(size fyne.Size)        { r.layout(size) }
func (r *renderer) Refresh()                     { r.refresh() }
func (r *renderer) Destroy()                     {}

// Place moves and sizes an object.
func Place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(width, height))
}

// Strut returns an unseen object that keeps its container from getting narrower.
func Strut(width float32) fyne.CanvasObject {
	strut := &canvas.Rectangle{}
	strut.SetMinSize(fyne.NewSize(width, 0))
	return strut
}

// SetVisible shows or hides an object, at no cost if it already is so.
func SetVisible(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
		object.Refresh()
	default:
		object.Hide()
	}
}
