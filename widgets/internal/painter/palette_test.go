package painter

import (
	"image/color"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

type matrix [3][3]float64

func (m matrix) times(v [3]float64) (product [3]float64) {
	for i, row := range m {
		product[i] = row[0]*v[0] + row[1]*v[1] + row[2]*v[2]
	}
	return product
}

// eyes holds what each kind of vision makes of linear RGB, at full severity
// (Machado, Oliveira and Fernandes, 2009).
var eyes = map[string]matrix{
	"normal": {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
	"protan": {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
	"deutan": {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
	"tritan": {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}},
}

func each(v [3]float64, f func(float64) float64) [3]float64 {
	return [3]float64{f(v[0]), f(v[1]), f(v[2])}
}

func seen(eye matrix, c color.RGBA) [3]float64 {
	linear := each([3]float64{float64(c.R) / 255, float64(c.G) / 255, float64(c.B) / 255}, func(x float64) float64 {
		if x <= 0.04045 {
			return x / 12.92
		}
		return math.Pow((x+0.055)/1.055, 2.4)
	})
	return each(eye.times(linear), func(x float64) float64 { return min(max(x, 0), 1) })
}

// apart is the distance in Oklab, times 100. About 2 can just be noticed.
func apart(eye matrix, a, b color.RGBA) float64 {
	oklab := func(c color.RGBA) [3]float64 {
		cones := matrix{{0.412221, 0.536333, 0.051446}, {0.211903, 0.680700, 0.107397}, {0.088302, 0.281719, 0.629979}}.times(seen(eye, c))
		return matrix{{0.210454, 0.793618, -0.004072}, {1.977998, -2.428592, 0.450594}, {0.025904, 0.782772, -0.808676}}.times(each(cones, math.Cbrt))
	}
	p, q := oklab(a), oklab(b)
	return 100 * math.Hypot(p[0]-q[0], math.Hypot(p[1]-q[1], p[2]-q[2]))
}

// contrast is WCAG's ratio.
func contrast(eye matrix, a, b color.RGBA) float64 {
	light := func(c color.RGBA) float64 { return matrix{{0.2126, 0.7152, 0.0722}}.times(seen(eye, c))[0] + 0.05 }
	return max(light(a)/light(b), light(b)/light(a))
}

func TestColoursDifferForEveryKindOfEye(t *testing.T) {
	colours := func(codes []uint32) (all []color.RGBA) {
		for _, code := range codes {
			all = append(all, rgb(code))
		}
		return all
	}
	light, dark := PaletteFor(false), PaletteFor(true)
	for _, set := range []struct {
		colours []color.RGBA
		least   float64
	}{
		{colours(taskColors[:]), 6},
		{colours(streamColors[:]), 10},
		{[]color.RGBA{light.Accent, light.Lost, light.Marker, light.Bookmark, light.Hit}, 10},
		{[]color.RGBA{dark.Accent, dark.Lost, dark.Marker, dark.Bookmark, dark.Hit}, 10},
	} {
		for name, eye := range eyes {
			for i, a := range set.colours {
				for _, b := range set.colours[:i] {
					assert.GreaterOrEqual(t, apart(eye, a, b), set.least, "%s: %x and %x", name, a, b)
				}
			}
		}
	}
}

func TestTextIsLegibleForEveryKindOfEye(t *testing.T) {
	for _, p := range []Palette{PaletteFor(false), PaletteFor(true)} {
		pairs := [][2]color.RGBA{
			{p.Text, p.Selected}, {p.Muted, p.Header}, {p.Lost, p.Header}, {p.Lost, p.LostBackground}, {p.Background, p.Marker}, {p.Background, p.Bookmark},
		}
		for _, task := range taskColors {
			pairs = append(pairs, [2]color.RGBA{rgb(barText), rgb(task)})
		}
		for name, eye := range eyes {
			for _, pair := range pairs {
				assert.GreaterOrEqual(t, contrast(eye, pair[0], pair[1]), 3.5, "%s: %x", name, pair)
			}
		}
	}
}
