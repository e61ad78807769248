// Package kit holds the parts that tracefin's widgets are built from, where the
// toolkit lacks them or its own fall short.
package kit

import (
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// Surface shows images that are painted off the UI thread, pixel for pixel.
// One image is one texture, where a canvas object for each bar or cell would
// be thousands of draw calls.
type Surface struct {
	Raster *canvas.Raster
	// Size is in device pixels. It is zero until the toolkit first draws.
	Size    image.Point
	Painter *painter.Painter
	owner   fyne.CanvasObject
	front   *image.RGBA
	// spare holds the images that are no longer shown.
	spare chan *image.RGBA
}

// NewSurface calls resized whenever a picture of a new size is needed.
func NewSurface(owner fyne.CanvasObject, resized func()) *Surface {
	s := &Surface{owner: owner, front: image.NewRGBA(image.Rect(0, 0, 1, 1)), spare: make(chan *image.RGBA, 2)}
	s.Raster = canvas.NewRaster(func(width, height int) image.Image {
		scale := scaleOf(owner)
		if s.Painter == nil || s.Painter.Scale() != scale {
			s.Painter, s.Size = painter.New(themeFonts(), scale), image.Point{}
		}
		if size := image.Pt(width, height); size != s.Size {
			s.Size = size
			resized()
		}
		return s.front
	})
	s.Raster.ScaleMode = canvas.ImageScalePixels
	return s
}

// scaleOf returns the device pixels to a point, which the canvas's own scale
// does not tell on every platform.
func scaleOf(object fyne.CanvasObject) float64 {
	c := fyne.CurrentApp().Driver().CanvasForObject(object)
	if c == nil {
		return 1
	}
	const points = 1000
	pixels, _ := c.PixelCoordinateForPosition(fyne.NewPos(points, 0))
	return math.Round(float64(pixels)/10) / 100
}

// Ready reports whether the size is known.
func (s *Surface) Ready() bool { return s.Size.X > 0 && s.Size.Y > 0 }

// Blank returns an image to paint on. It may be called from any goroutine.
func (s *Surface) Blank(size image.Point) *image.RGBA {
	select {
	case img := <-s.spare:
		if img.Rect.Size() == size {
			return img
		}
	default:
	}
	return image.NewRGBA(image.Rectangle{Max: size})
}

// Show puts a finished image on the screen.
func (s *Surface) Show(img *image.RGBA) {
	select {
	case s.spare <- s.front:
	default:
	}
	s.front = img
	s.Raster.Refresh()
}

// Pixel returns the pixel at a position in the owner.
func (s *Surface) Pixel(at fyne.Position) image.Point {
	scale := s.Painter.Scale()
	return image.Pt(int(float64(at.X)*scale), int(float64(at.Y)*scale))
}

// Points returns a number of pixels in the toolkit's unit.
func (s *Surface) Points(pixels int) float32 { return float32(float64(pixels) / s.Painter.Scale()) }

// Place lays the surface out beside a scroll bar. It takes a whole number of
// pixels, or the toolkit would drop a line of the image to make it fit.
func (s *Surface) Place(size fyne.Size, bar *ScrollBar) {
	scale := scaleOf(s.owner)
	whole := func(points float32) float32 { return float32((math.Floor(float64(points)*scale) - 0.01) / scale) }
	Place(s.Raster, 0, 0, whole(size.Width-ScrollBarWidth), whole(size.Height))
	Place(bar, size.Width-ScrollBarWidth, 0, ScrollBarWidth, size.Height)
}

// Release drops the images.
func (s *Surface) Release() {
	s.front = image.NewRGBA(image.Rect(0, 0, 1, 1))
	for len(s.spare) > 0 {
		s.Blank(image.Point{})
	}
}
