package window

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// rateInterval is about how long the rate is averaged over.
const rateInterval = time.Second

type liveActions struct {
	follow                             func(bool)
	snapshot, stop, save, showMessages func()
}

// liveBar is the line above a Live tab: how the capture stands, and its controls.
type liveBar struct {
	content        *fyne.Container
	state, figures *widget.Label
	follow         *widget.Check
	snapshot, stop *prompt.Button
	save, messages *prompt.Button
	isFlight       bool
	// older and newer are two past statuses, the newer less than rateInterval old.
	older, newer capture.Status
}

func newLiveBar(isFlight bool, actions liveActions) *liveBar {
	b := &liveBar{
		isFlight: isFlight, follow: widget.NewCheck("Follow", actions.follow),
		state: &widget.Label{TextStyle: fyne.TextStyle{Bold: true}}, figures: &widget.Label{Truncation: fyne.TextTruncateEllipsis},
		snapshot: prompt.NewButton("Snapshot", theme.MediaPhotoIcon(), "Read what the kernel's buffers hold now (Ctrl+Space)", actions.snapshot),
		stop:     prompt.NewButton("Stop", theme.MediaStopIcon(), "Stop recording (Ctrl+Shift+R)", actions.stop),
		save:     prompt.NewButton("Save…", theme.DocumentSaveIcon(), "Save the capture as a trace.dat (Ctrl+S)", actions.save),
		messages: prompt.NewButton("Messages", theme.InfoIcon(), "The recorder's warnings, and what your command printed", actions.showMessages),
	}
	b.stop.Importance = widget.HighImportance
	controls := container.NewHBox(b.messages, b.follow, b.snapshot, b.stop, b.save)
	b.content = container.NewVBox(container.NewBorder(nil, nil, b.state, controls, b.figures), widget.NewSeparator())
	return b
}

func (b *liveBar) show(l *liveCapture, following bool) {
	now := l.Status()
	if now.Elapsed-b.newer.Elapsed >= rateInterval {
		b.older, b.newer = b.newer, now
	}
	figures, importance := now.Progress(b.older, l.Bytes()), widget.MediumImportance
	if l.hasEnded {
		figures = now.Summary()
	} else if b.isFlight && now.Snapshots == 0 {
		figures += ". Events show after a snapshot."
	}
	// A flight recorder is meant to overwrite.
	if now.Lost > 0 && !b.isFlight {
		importance = widget.WarningImportance
	}
	if figures != b.figures.Text {
		b.figures.Text, b.figures.Importance = figures, importance
		b.figures.Refresh()
	}
	state, isQuiet := stateOf(l), l.Err() == nil && len(l.Notes()) == 0 && (len(l.setup.Command) == 0 || l.Output() == "")
	if state == b.state.Text && following == b.follow.Checked && isQuiet == b.messages.Hidden {
		return
	}
	b.state.Text, b.state.Importance, b.save.Importance = state, widget.DangerImportance, widget.LowImportance
	if l.hasEnded {
		b.state.Importance, b.save.Importance = widget.MediumImportance, widget.HighImportance
	}
	b.follow.Checked, b.messages.Hidden = following, isQuiet
	b.follow.Hidden, b.stop.Hidden, b.snapshot.Hidden = l.hasEnded, l.hasEnded, l.hasEnded || !b.isFlight
	b.content.Refresh()
}

func stateOf(l *liveCapture) string {
	switch {
	case l.hasEnded && l.Err() != nil:
		return "Ended early, not saved"
	case l.hasEnded:
		return "Stopped, not saved"
	case l.isStopping:
		return "Stopping…"
	case l.Status().Elapsed == 0:
		return "Starting…"
	default:
		return "Recording"
	}
}
