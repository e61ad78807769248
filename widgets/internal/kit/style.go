package kit

import (
	"bytes"
	"image/color"
	"io"
	"log"
	"os"
	"sync"

	"fyne.io/fyne/v2/theme"
	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/font/opentype"

	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// Palette returns the painter's colours that go with the toolkit's.
func Palette() painter.Palette {
	gray, _ := color.GrayModel.Convert(theme.Color(theme.ColorNameBackground)).(color.Gray)
	return painter.PaletteFor(gray.Y < 128)
}

func themeFonts() painter.Fonts {
	return painter.Fonts{Regular: theme.TextFont().Content(), Bold: theme.TextBoldFont().Content(), Fallback: systemFont}
}

// installedFonts lists the desktop's fonts. Most traces never need one.
var installedFonts = sync.OnceValue(func() []fontscan.Footprint {
	// With no list, a character that the theme's font lacks shows as U+FFFD.
	fonts, _ := fontscan.SystemFonts(log.New(io.Discard, "", 0), "")
	return fonts
})

// systemFont returns an installed font that has a character, or nil.
func systemFont(r rune) *opentype.Font {
	for _, installed := range installedFonts() {
		if !installed.Runes.Contains(r) {
			continue
		}
		data, err := os.ReadFile(installed.Location.File)
		if err != nil {
			continue
		}
		if collection, err := opentype.ParseCollectionReaderAt(bytes.NewReader(data)); err == nil {
			if font, err := collection.Font(int(installed.Location.Index)); err == nil {
				return font
			}
		}
	}
	return nil
}
