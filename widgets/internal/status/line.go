// Package status is a tab's status bar: its notices, and the progress of its long work.
package status

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Line decides what the bar says.
type Line struct {
	Bar *bars.StatusBar
	// CountDamage returns the number of places that cannot be read.
	CountDamage func() int
	// Progressed is called at intervals while a job runs.
	Progressed func()
	// Faults is the number of plugins that have stopped.
	Faults int
	// LoadStopped is set while the user has cancelled the indexing.
	LoadStopped bool

	w *workspace.Workspace
	// notice is said until the next one.
	notice string
	// running is the job that the bar shows, if any, and halted one that was cancelled and can go on.
	running, halted *job
}

// New returns a line that says nothing yet.
func New(w *workspace.Workspace, actions bars.StatusActions) *Line {
	return &Line{w: w, Bar: bars.NewStatusBar(actions)}
}

// Say puts a sentence in the bar, or for "" takes the last one away.
func (l *Line) Say(notice string) {
	l.notice = model.Printable(notice)
	l.Refresh()
}

// Notice returns what was said last.
func (l *Line) Notice() string { return l.notice }

// Refresh brings the bar up to date.
func (l *Line) Refresh() {
	w := l.w
	status := bars.Status{Summary: describe.View(w.Merged.Whole), Warning: l.notice, Damaged: l.CountDamage(), Faults: l.Faults}
	if listed, all := w.Merged.List.Totals().Events, w.Merged.Whole.Totals().Events; listed != all {
		status.Summary = humanize.Comma(listed) + " of " + status.Summary
	}
	if standing := l.standingWarning(); standing != "" && status.Warning != "" {
		status.Warning += "  ·  " + standing
	} else {
		status.Warning += standing
	}
	unit := w.Unit()
	for i, marker := range []*model.Time{w.A, w.B} {
		if marker != nil {
			status.Markers += fmt.Sprintf("%c %s    ", 'A'+i, painter.FormatTime(unit, *marker))
		}
	}
	if span, marked := w.Marked(); marked {
		status.Markers += "Δ " + painter.FormatTime(unit, span.Last-span.First)
	}
	if l.running != nil {
		status.Doing, status.Done = l.running.doing, math.Float64frombits(l.running.done.Load())
	} else if stage, busy := w.Busy(); busy {
		if status.Doing, status.Done, status.Stopped = stage.Doing, stage.View.Progress(), l.LoadStopped; l.LoadStopped {
			status.Doing = "stopped at"
		}
	} else if l.halted != nil {
		status.Doing, status.Done, status.Stopped = "analysis stopped at", math.Float64frombits(l.halted.done.Load()), true
	}
	l.Bar.Set(status)
}

func (l *Line) standingWarning() string {
	w := l.w
	if fault := w.TablesFault(); fault != "" {
		return fault
	}
	if warning := describe.ClockWarning(w.Merged.Whole.Streams()); warning != "" {
		return "Warning: " + warning
	}
	if shown := len(w.Shown()); w.Split && shown > workspace.MaxPanes {
		return fmt.Sprintf("The split view shows the first %d of %d streams: hide some to see the others", workspace.MaxPanes, shown)
	}
	return ""
}
