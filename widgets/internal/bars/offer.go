package bars

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Choice is one button of an [Offer].
type Choice struct {
	Label string
	Run   func()
}

// NewOffer returns a hidden line that says something, with what can be done about it.
func NewOffer(text string, dismiss func(), choices ...Choice) *fyne.Container {
	buttons := container.NewHBox()
	for _, choice := range choices {
		buttons.Add(&widget.Button{Text: choice.Label, Importance: widget.HighImportance, OnTapped: choice.Run})
	}
	buttons.Add(kit.NewButton("", theme.CancelIcon(), "Dismiss this offer", dismiss))
	line := container.NewBorder(nil, widget.NewSeparator(), container.NewPadded(widget.NewIcon(theme.InfoIcon())), buttons,
		&widget.Label{Text: text, Truncation: fyne.TextTruncateEllipsis})
	line.Hide()
	return line
}
