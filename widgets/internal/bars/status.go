// Package bars holds the bars around the timeline and the panels. Each shows what it
// is given and reports what the user does.
package bars

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// firstSteps stands where there is nothing else to say.
const firstSteps = "The wheel zooms, a drag pans, and the right button has more. Ctrl+P lists every command."

// Status is what the status bar says. Its texts are printable.
type Status struct {
	Summary, Warning, Markers string
	// Damaged is the number of places that cannot be read.
	Damaged int
	// Faults is the number of plugins that have stopped.
	Faults int
	// Doing names the running job, if any, and Done is its share from 0 to 1.
	Doing string
	Done  float64
	// Stopped is set if the user cancelled a job that can go on.
	Stopped bool
}

// StatusActions is what the status bar's buttons do.
type StatusActions struct {
	Cancel, Resume, ShowDamage, ShowFaults func()
}

// StatusBar is the line at the bottom of a tab.
type StatusBar struct {
	Content fyne.CanvasObject
	// Status is what it now says.
	Status Status

	summary, warning, markers      *widget.Label
	progress                       *widget.ProgressBar
	line, right, progressBox       *fyne.Container
	damage, faults, cancel, resume *widget.Button
}

// NewStatusBar returns a bar that says nothing yet.
func NewStatusBar(actions StatusActions) *StatusBar {
	b := &StatusBar{
		summary: &widget.Label{}, markers: &widget.Label{}, progress: widget.NewProgressBar(),
		warning: &widget.Label{Importance: widget.WarningImportance, Truncation: fyne.TextTruncateEllipsis},
		damage:  &widget.Button{Icon: theme.WarningIcon(), Importance: widget.DangerImportance, OnTapped: actions.ShowDamage},
		faults:  &widget.Button{Icon: theme.WarningIcon(), Importance: widget.WarningImportance, OnTapped: actions.ShowFaults},
		cancel:  widget.NewButtonWithIcon("Cancel", theme.CancelIcon(), actions.Cancel),
		resume:  widget.NewButtonWithIcon("Carry on", theme.MediaPlayIcon(), actions.Resume),
	}
	b.progress.TextFormatter = func() string { return fmt.Sprintf("%s %.0f %%", b.Status.Doing, 100*b.Status.Done) }
	b.progressBox = container.New(layout.NewGridWrapLayout(fyne.NewSize(200, b.summary.MinSize().Height)), b.progress)
	b.right = container.NewHBox(b.markers, b.faults, b.damage, b.progressBox, b.cancel, b.resume)
	b.line = container.NewBorder(nil, nil, b.summary, b.right, b.warning)
	b.Content = container.New(layout.NewCustomPaddedVBoxLayout(0), widget.NewSeparator(), container.NewHScroll(b.line))
	return b
}

// Set changes what the bar says.
func (b *StatusBar) Set(status Status) {
	if status == b.Status {
		return
	}
	before := b.Status
	b.Status = status
	b.summary.Text, b.markers.Text, b.progress.Value = status.Summary, status.Markers, status.Done
	if b.warning.Text, b.warning.Importance = kit.Line(status.Warning), widget.WarningImportance; status.Warning == "" && status.Markers == "" {
		b.warning.Text, b.warning.Importance = firstSteps, widget.LowImportance
	}
	b.damage.Text, b.damage.Hidden = "Damaged in "+describe.Count(int64(status.Damaged), "place"), status.Damaged == 0
	b.faults.Text, b.faults.Hidden = describe.Count(int64(status.Faults), "plugin")+" stopped", status.Faults == 0
	b.progressBox.Hidden, b.cancel.Hidden, b.resume.Hidden = status.Doing == "", status.Doing == "" || status.Stopped, !status.Stopped
	// The toolkit draws a button's icon anew at each refresh, and mostly only the texts change.
	if status.Damaged != before.Damaged || status.Faults != before.Faults || status.Doing != before.Doing || status.Stopped != before.Stopped || before.Summary == "" {
		b.Content.Refresh()
		return
	}
	for _, changed := range []fyne.CanvasObject{b.summary, b.warning, b.markers, b.progress} {
		changed.Refresh()
	}
	for _, box := range []*fyne.Container{b.line, b.right} {
		box.Layout.Layout(box.Objects, box.Size())
	}
}
