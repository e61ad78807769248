package widgets

import "fyne.io/fyne/v2"

// renderer is the [fyne.WidgetRenderer] of a widget that places its own objects.
type renderer struct {
	objects []fyne.CanvasObject
	minSize fyne.Size
	layout  func(fyne.Size)
	refresh func()
}

func (r *renderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *renderer) MinSize() fyne.Size           { return r.minSize }
func (r *renderer) Layout(size fyne.Size)        { r.layout(size) }
func (r *renderer) Refresh()                     { r.refresh() }
func (r *renderer) Destroy()                     {}

func place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(width, height))
}

func setVisible(object fyne.CanvasObject, visible bool) {
	if visible == object.Visible() {
		return
	}
	if visible {
		object.Show()
	} else {
		object.Hide()
	}
}
