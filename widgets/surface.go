package widgets

import (
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// surface shows images that are painted off the UI thread, pixel for pixel.
// One image is one texture, where a canvas object for each bar or cell would
// be thousands of draw calls.
type surface struct {
	raster *canvas.Raster
	// size is in device pixels. It is zero until the toolkit first draws.
	size    image.Point
	painter *painter.Painter
	front   *image.RGBA
	// spare holds the images that are no longer shown.
	spare chan *image.RGBA
}

// newSurface calls resized whenever a picture of a new size is needed.
func newSurface(owner fyne.CanvasObject, resized func()) *surface {
	s := &surface{front: image.NewRGBA(image.Rect(0, 0, 1, 1)), spare: make(chan *image.RGBA, 2)}
	s.raster = canvas.NewRaster(func(width, height int) image.Image {
		scale := scaleOf(owner)
		if s.painter == nil || s.painter.Scale() != scale {
			s.painter, s.size = painter.New(themeFonts(), scale), image.Point{}
		}
		if size := image.Pt(width, height); size != s.size {
			s.size = size
			resized()
		}
		return s.front
	})
	s.raster.ScaleMode = canvas.ImageScalePixels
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

func (s *surface) ready() bool { return s.size.X > 0 && s.size.Y > 0 }

// blank returns an image to paint on. It may be called from any goroutine.
func (s *surface) blank(size image.Point) *image.RGBA {
	select {
	case img := <-s.spare:
		if img.Rect.Size() == size {
			return img
		}
	default:
	}
	return image.NewRGBA(image.Rectangle{Max: size})
}

func (s *surface) show(img *image.RGBA) {
	select {
	case s.spare <- s.front:
	default:
	}
	s.front = img
	s.raster.Refresh()
}

func (s *surface) pixel(at fyne.Position) image.Point {
	scale := s.painter.Scale()
	return image.Pt(int(float64(at.X)*scale), int(float64(at.Y)*scale))
}

func (s *surface) points(pixels int) float32 { return float32(float64(pixels) / s.painter.Scale()) }
