package window

import (
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/app/internal/describe"
	"github.com/tracefin/tracefin/model"
)

// statusBar is the line at the bottom: totals, warnings, and the running job.
type statusBar struct {
	window  *Window
	content fyne.CanvasObject

	summary, notice *widget.Label
	damage          *widget.Button
	progress        *widget.ProgressBar
	progressBox     fyne.CanvasObject
	cancel, resume  *widget.Button

	// opening names the file whose headers are being read.
	opening string
	// fault is a problem that is not the trace's.
	fault string
}

func newStatusBar(w *Window) *statusBar {
	b := &statusBar{
		window: w, summary: widget.NewLabel(""), progress: widget.NewProgressBar(),
		notice: &widget.Label{Importance: widget.WarningImportance, Truncation: fyne.TextTruncateEllipsis},
		cancel: widget.NewButtonWithIcon("Cancel", theme.CancelIcon(), w.cancel),
	}
	b.resume = widget.NewButtonWithIcon("Load the rest", theme.MediaPlayIcon(), func() {
		w.document.startIndexing()
		b.update()
	})
	b.damage = widget.NewButtonWithIcon("", theme.WarningIcon(), func() {
		w.showError("Parts of the trace cannot be read", errors.Join(w.document.damage()...))
	})
	b.damage.Importance = widget.DangerImportance
	b.progress.TextFormatter = func() string { return fmt.Sprintf("loading %.0f %%", 100*b.progress.Value) }
	b.progressBox = container.New(layout.NewGridWrapLayout(fyne.NewSize(200, b.summary.MinSize().Height)), b.progress)
	line := container.NewBorder(nil, nil, b.summary, container.NewHBox(b.damage, b.progressBox, b.cancel, b.resume), b.notice)
	b.content = container.New(layout.NewCustomPaddedVBoxLayout(0), widget.NewSeparator(), line)
	return b
}

func (b *statusBar) showOpening(title string) {
	b.opening = title
	b.update()
}

func (b *statusBar) setNotice(fault string) {
	b.fault = fault
	b.update()
}

func (b *statusBar) update() {
	d, opening := b.window.document, b.window.cancelOpen != nil
	summary, notice, damaged := "No trace is open", b.fault, 0
	loading, stopped := false, false
	if d != nil {
		done := d.view.Progress()
		summary, damaged = describe.View(d.view), len(d.damage())
		loading, stopped = d.cancelIndex != nil && done < 1, d.cancelIndex == nil && done < 1
		if stopped {
			summary += fmt.Sprintf(" · loading stopped at %.0f %%", 100*done)
		}
		if warning := describe.ClockWarning(d.view.Streams()); warning != "" {
			notice = warning
		}
		b.progress.SetValue(done)
	}
	if opening {
		summary = "Opening " + model.Printable(b.opening) + "…"
	}
	b.summary.Text, b.notice.Text = summary, model.Printable(notice)
	b.damage.Text, b.damage.Hidden = "Damaged in "+describe.Count(int64(damaged), "place"), damaged == 0
	b.cancel.Hidden, b.resume.Hidden = !opening && !loading, opening || !stopped
	if loading && !opening {
		b.progressBox.Show()
	} else {
		b.progressBox.Hide()
	}
	b.content.Refresh()
}
