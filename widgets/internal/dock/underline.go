package dock

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// underline marks the tab of a panel that is in sight. It follows the theme.
type underline struct {
	widget.BaseWidget
	on bool
}

func newUnderline() *underline {
	u := &underline{}
	u.ExtendBaseWidget(u)
	return u
}

func (u *underline) set(on bool) {
	u.on = on
	u.Refresh()
}

func (u *underline) CreateRenderer() fyne.WidgetRenderer {
	line := &canvas.Rectangle{}
	refresh := func() {
		if line.FillColor = color.Transparent; u.on {
			line.FillColor = theme.Color(theme.ColorNamePrimary)
		}
		line.Refresh()
	}
	refresh()
	return kit.NewRenderer(fyne.NewSize(0, 2), line.Resize, refresh, line)
}
