package window

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/tracefin/tracefin/app/internal/settings"
)

// compactTheme is the toolkit's theme at the density of a desktop tool.
type compactTheme struct {
	fyne.Theme
	choice settings.Theme
}

func newTheme(choice settings.Theme) fyne.Theme { return compactTheme{theme.DefaultTheme(), choice} }

func (t compactTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch t.choice {
	case settings.Light:
		variant = theme.VariantLight
	case settings.Dark:
		variant = theme.VariantDark
	}
	// The toolkit's orange is too pale to read on white.
	if name == theme.ColorNameWarning && variant == theme.VariantLight {
		return color.NRGBA{R: 0x9a, G: 0x52, A: 0xff}
	}
	// The keys in its menus are in this colour, and would be all but unseen.
	if name == theme.ColorNameDisabled && variant == theme.VariantLight {
		return color.Gray{Y: 0x68}
	} else if name == theme.ColorNameDisabled {
		return color.Gray{Y: 0x9c}
	}
	return t.Theme.Color(name, variant)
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
