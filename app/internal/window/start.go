package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/assets"
)

// Icon returns the application's icon.
func Icon() fyne.Resource { return fyne.NewStaticResource("tracefin.svg", assets.Icon()) }

// startPage is what shows while no trace is open.
func (w *Window) startPage() fyne.CanvasObject {
	icon := canvas.NewImageFromResource(Icon())
	icon.FillMode = canvas.ImageFillContain
	icon.SetMinSize(fyne.NewSize(520, 88))
	centred := func(label *widget.Label) *widget.Label {
		label.Alignment = fyne.TextAlignCenter
		return label
	}
	open := widget.NewButtonWithIcon("Open a trace…", theme.FolderOpenIcon(), w.chooseTraces)
	open.Importance = widget.HighImportance
	page := container.NewVBox(
		icon,
		centred(&widget.Label{Text: programName, TextStyle: fyne.TextStyle{Bold: true}, SizeName: theme.SizeNameHeadingText}),
		centred(widget.NewLabel("Open a trace.dat, ftrace text, a perf.data or a CTF folder, or drop one on this window.")),
		container.NewCenter(container.NewHBox(
			open,
			widget.NewButtonWithIcon("Open a folder…", theme.FolderIcon(), w.chooseTraceFolder),
			widget.NewButtonWithIcon("Open the sample", theme.MediaPlayIcon(), w.openSample),
			widget.NewButtonWithIcon("Record a trace…", theme.MediaRecordIcon(), w.showForm),
		)),
	)
	if w.hasLastSession() {
		page.Add(container.NewCenter(&widget.Button{Text: "Restore the last session", Icon: theme.HistoryIcon(), Importance: widget.LowImportance, OnTapped: w.restoreLast}))
	}
	if len(w.settings.Recent) > 0 {
		page.Add(widget.NewLabel(""))
		page.Add(widget.NewLabelWithStyle("Recent files", fyne.TextAlignLeading, fyne.TextStyle{Bold: true}))
		page.Add(widget.NewSeparator())
	}
	for _, path := range w.settings.Recent {
		button := widget.NewButtonWithIcon(recentLabel(path), theme.FileIcon(), func() { w.openPaths([]string{path}) })
		button.Alignment, button.Importance = widget.ButtonAlignLeading, widget.LowImportance
		page.Add(button)
	}
	return container.NewVScroll(container.NewCenter(page))
}
