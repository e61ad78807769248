package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// banner is a line above the tab that tells or offers something, and can be dismissed.
type banner struct {
	content *fyne.Container
	text    *widget.Label
	button  *widget.Button
	// bar shows only for work that can tell how far it is.
	bar      *fyne.Container
	progress *widget.ProgressBar
	// dismissed is called if the user closes the banner.
	dismissed func()
	resized   func()
}

func newBanner(resized func()) *banner {
	b := &banner{text: &widget.Label{Truncation: fyne.TextTruncateEllipsis}, button: &widget.Button{Importance: widget.HighImportance}, resized: resized}
	dismiss := prompt.NewButton("", theme.CancelIcon(), "Dismiss this message", func() {
		dismissed := b.dismissed
		if b.hide(); dismissed != nil {
			dismissed()
		}
	})
	b.progress = widget.NewProgressBar()
	b.bar = container.NewGridWrap(fyne.NewSize(240, dismiss.MinSize().Height), b.progress)
	// An empty top makes a margin under the menu bar.
	b.content = container.NewBorder(&canvas.Rectangle{}, widget.NewSeparator(), container.NewPadded(widget.NewIcon(theme.InfoIcon())), container.NewHBox(b.bar, b.button, dismiss), b.text)
	b.content.Hide()
	return b
}

// show takes "" and nil for a banner with no button.
func (b *banner) show(text, label string, action func()) {
	b.text.Text, b.dismissed = model.Printable(text), nil
	b.button.Text, b.button.OnTapped, b.button.Hidden = label, action, action == nil
	b.bar.Hidden = true
	appeared := b.content.Hidden
	b.content.Show()
	b.content.Refresh()
	if appeared {
		b.resized()
	}
}

func (b *banner) showProgress(share float64) {
	b.progress.Value, b.bar.Hidden = share, false
	b.content.Refresh()
}

func (b *banner) hide() {
	if b.dismissed, b.button.OnTapped = nil, nil; b.content.Visible() {
		b.content.Hide()
		b.resized()
	}
}
