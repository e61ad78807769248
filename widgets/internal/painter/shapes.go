package painter

import (
	"image"
	"image/color"
)

// fill paints a rectangle, clipped to the image.
func fill(img *image.RGBA, r image.Rectangle, c color.RGBA) {
	if r = r.Intersect(img.Rect); r.Empty() {
		return
	}
	first := rowOf(img, r, r.Min.Y)
	setPixel(first, 0, c)
	for filled := 4; filled < len(first); filled *= 2 {
		copy(first[filled:], first[:filled])
	}
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(rowOf(img, r, y), first)
	}
}

// rowOf returns the bytes of one line of r, which must lie within the image.
func rowOf(img *image.RGBA, r image.Rectangle, y int) []byte {
	return img.Pix[img.PixOffset(r.Min.X, y):][:4*r.Dx()]
}

func setPixel(row []byte, x int, c color.RGBA) {
	p := row[4*x : 4*x+4 : 4*x+4]
	p[0], p[1], p[2], p[3] = c.R, c.G, c.B, c.A
}

// hatch paints diagonal stripes, which tell a state apart without its colour.
func hatch(img *image.RGBA, r image.Rectangle, stripe, ground color.RGBA, thickness int) {
	fill(img, r, ground)
	r = r.Intersect(img.Rect)
	period := 7 * thickness
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := rowOf(img, r, y)
		for start := -((r.Min.X + y) % period); start < r.Dx(); start += period {
			for x := max(start, 0); x < min(start+thickness, r.Dx()); x++ {
				setPixel(row, x, stripe)
			}
		}
	}
}

// stipple paints a grid of dots, as a second pattern beside [hatch].
func stipple(img *image.RGBA, r image.Rectangle, dot, ground color.RGBA, size int) {
	fill(img, r, ground)
	r = r.Intersect(img.Rect)
	for y := r.Min.Y + size; y < r.Max.Y; y += 4 * size {
		for x := r.Min.X + size; x < r.Max.X; x += 4 * size {
			fill(img, image.Rect(x, y, x+size, y+size).Intersect(r), dot)
		}
	}
}

// clip returns the part of an image within r, sharing its pixels.
func clip(img *image.RGBA, r image.Rectangle) *image.RGBA {
	part, _ := img.SubImage(r).(*image.RGBA)
	return part
}

// outline paints the edges of a rectangle, inwards.
func outline(img *image.RGBA, r image.Rectangle, thickness int, c color.RGBA) {
	fill(img, image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+thickness), c)
	fill(img, image.Rect(r.Min.X, r.Max.Y-thickness, r.Max.X, r.Max.Y), c)
	fill(img, image.Rect(r.Min.X, r.Min.Y, r.Min.X+thickness, r.Max.Y), c)
	fill(img, image.Rect(r.Max.X-thickness, r.Min.Y, r.Max.X, r.Max.Y), c)
}

// The ways that a triangle can point.
var down, up, rightwards = image.Pt(0, 1), image.Pt(0, -1), image.Pt(1, 0)

func triangle(img *image.RGBA, centre image.Point, radius int, pointing image.Point, c color.RGBA) {
	for step := range radius + 1 {
		along, half := (step-radius/2)*(pointing.X+pointing.Y), radius-step
		line := image.Rect(along, -half, along+1, half+1)
		if pointing.X == 0 {
			line = image.Rect(-half, along, half+1, along+1)
		}
		fill(img, line.Add(centre), c)
	}
}
