package painter

import (
	"image"
	"image/draw"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Fonts are the typefaces to paint in, as the contents of font files. Go's own
// stand in for any that is missing.
type Fonts struct {
	Regular, Bold []byte
	// Fallback finds a font for a character that the others lack. It and its
	// result may be nil.
	Fallback func(rune) *opentype.Font
}

// phases is the number of positions within a pixel at which a glyph is cached.
// Small text is unevenly spaced if each glyph snaps to a whole pixel.
const phases = 4

type glyph struct {
	advance fixed.Int26_6
	masks   [phases]*image.Alpha
}

// face is one typeface at one size, with its glyphs cached. It is safe for
// concurrent use.
type face struct {
	size      float64
	capHeight int
	fallback  func(rune) *opentype.Font
	ascii     [utf8.RuneSelf]atomic.Pointer[glyph]

	mu     sync.Mutex
	chain  []font.Face
	others map[rune]*glyph
}

func newFace(size float64, fallback func(rune) *opentype.Font, files ...[]byte) *face {
	f := &face{size: size, fallback: fallback, others: map[rune]*glyph{}}
	for _, file := range files {
		if parsed, err := opentype.Parse(file); err == nil {
			f.extend(parsed)
		}
	}
	f.capHeight = -f.glyph('H').masks[0].Rect.Min.Y
	return f
}

func (fonts Fonts) regular(size float64) *face {
	return newFace(size, fonts.Fallback, fonts.Regular, goregular.TTF)
}

func (fonts Fonts) bold(size float64) *face {
	return newFace(size, fonts.Fallback, fonts.Bold, gobold.TTF)
}

func (f *face) extend(parsed *opentype.Font) {
	if sized, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: f.size, DPI: 72}); err == nil {
		f.chain = append(f.chain, sized)
	}
}

func (f *face) glyph(r rune) *glyph {
	if r < utf8.RuneSelf {
		if cached := f.ascii[r].Load(); cached != nil {
			return cached
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	g := f.others[r]
	if g == nil {
		g = f.rasterize(r)
		f.others[r] = g
	}
	if r < utf8.RuneSelf {
		f.ascii[r].Store(g)
	}
	return g
}

func (f *face) rasterize(r rune) *glyph {
	has := func(sized font.Face) bool {
		_, ok := sized.GlyphAdvance(r)
		return ok
	}
	if !slices.ContainsFunc(f.chain, has) && f.fallback != nil {
		if found := f.fallback(r); found != nil {
			if f.extend(found); !has(f.chain[len(f.chain)-1]) {
				f.chain = f.chain[:len(f.chain)-1]
			}
		}
	}
	i := slices.IndexFunc(f.chain, has)
	if i < 0 && r != utf8.RuneError {
		return f.rasterize(utf8.RuneError)
	}
	g := &glyph{}
	for phase := range g.masks {
		bounds, mask, at, advance, _ := f.chain[max(i, 0)].Glyph(fixed.Point26_6{X: fixed.Int26_6(64 * phase / phases)}, r)
		g.advance, g.masks[phase] = advance, image.NewAlpha(bounds)
		if mask != nil {
			draw.Draw(g.masks[phase], bounds, mask, at, draw.Src)
		}
	}
	return g
}
