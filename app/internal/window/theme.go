package window

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/font/gofont/gomono"

	"github.com/tracefin/tracefin/app/internal/settings"
)

// compactTheme is the toolkit's theme at the density of a desktop tool.
type compactTheme struct {
	fyne.Theme
	choice     settings.Theme
	fixedWidth fyne.Resource
}

func newTheme(choice settings.Theme) fyne.Theme {
	return compactTheme{theme.DefaultTheme(), choice, fyne.NewStaticResource("Go-Mono.ttf", gomono.TTF)}
}

// Font replaces the toolkit's fixed-width font, whose underscore is cut off at some scales.
func (t compactTheme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return t.fixedWidth
	}
	return t.Theme.Font(style)
}

func (t compactTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch t.choice {
	case settings.Light:
		variant = theme.VariantLight
	case settings.Dark:
		variant = theme.VariantDark
	}
	switch light := variant == theme.VariantLight; {
	// The toolkit's own colours for these are too pale to read.
	case name == theme.ColorNameWarning && light:
		return color.NRGBA{R: 0x9a, G: 0x52, A: 0xff}
	case name == theme.ColorNameDisabled && light:
		return color.Gray{Y: 0x68}
	case name == theme.ColorNameDisabled:
		return color.Gray{Y: 0x9c}
	case name == theme.ColorNameInputBorder && light:
		return color.Gray{Y: 0xb0}
	case name == theme.ColorNameInputBorder:
		return color.Gray{Y: 0x60}
	case name == theme.ColorNameForeground:
		// Fyne 2.7 takes the low byte of 95 % of this alpha as that of a menu's keys,
		// which leaves them all but unseen unless it is a hair under opaque.
		r, g, b, _ := t.Theme.Color(name, variant).RGBA()
		return color.RGBA64{R: uint16(r), G: uint16(g), B: uint16(b), A: 0xffb0}
	default:
		return t.Theme.Color(name, variant)
	}
}

func (t compactTheme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameInnerPadding:
		return 6
	case theme.SizeNamePadding:
		return 3
	case theme.SizeNameInlineIcon:
		return 17
	default:
		return t.Theme.Size(name)
	}
}
