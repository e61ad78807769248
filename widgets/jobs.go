package widgets

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// While a job runs, the viewer shows what is new soon at first, and then seldom
// enough to leave the cores to the decoders.
const (
	firstUpdate = 25 * time.Millisecond
	slowUpdate  = 200 * time.Millisecond
	// slowCheck is for a loading stream's details, which are slow to lay out, and
	// for damage, which decoding a block again can find if the file has changed.
	slowCheck = time.Second
)

// jobs is a viewer's long work. Each shows its progress and can be cancelled.
type jobs struct {
	indexing, tasking *worker.Worker
	// stopped is set while the user has cancelled the indexing.
	stopped bool
	// task is the running job that is not indexing, if any.
	task *task
	// notice is said in the status bar until the next one.
	notice string
	// holes is the number of damaged places that the timelines have been told of.
	holes int
}

type task struct {
	doing  string
	worker *worker.Worker
	// done holds the bits of a float.
	done atomic.Uint64
}

// during runs work, and shows an update at intervals until it returns.
func during(work func(), show func(func()), update func()) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		work()
	}()
	for wait := firstUpdate; ; wait = min(2*wait, slowUpdate) {
		select {
		case <-time.After(wait):
			show(update)
		case <-finished:
			return
		}
	}
}

// startIndexing indexes whatever the workspace now needs, or else shows it as finished.
func (v *Viewer) startIndexing() {
	v.stopped = false
	_, busy := v.workspace.Busy()
	if !v.named && v.workspace.Base().Progress() == 1 {
		v.rebuild()
		return
	}
	if !busy {
		v.indexing.Cancel()
		v.refresh()
		v.details.Refresh()
		return
	}
	for _, p := range v.panes {
		v.workspace.Focus(p.model)
	}
	// The first refresh waits a moment, in which a small trace is done and so
	// never shows as half loaded.
	stages, filler, isLoad := v.workspace.Stages(), v.workspace.Filler(), !v.named && !v.workspace.Live
	v.indexing.Start(func(ctx context.Context, show func(func())) {
		during(func() {
			// If the tables cannot be filled, the first stage still loads the events.
			if isLoad {
				filler.Run(ctx, nil)
			}
			for _, stage := range stages {
				if stage.View.Index(ctx) != nil {
					return
				}
			}
		}, show, func() {
			// The tables may need more time than the events, which is then the analyser's.
			if !v.named && v.workspace.Base().Progress() == 1 {
				v.rebuild()
			} else {
				v.refresh()
			}
		})
		show(func() {
			// Even a cancelled job may have been at its last blocks.
			if _, busy := v.workspace.Busy(); busy {
				v.refresh()
			} else {
				v.startIndexing()
			}
		})
	})
}

// startTask runs some work on a worker, in place of the one that it was running.
// Unless cancelled, what the work returns is then run on the UI thread.
func (v *Viewer) startTask(on *worker.Worker, doing string, work func(context.Context, stream.Progress) (done func())) {
	t := &task{doing: doing, worker: on}
	on.Start(func(ctx context.Context, show func(func())) {
		var done func()
		during(func() { done = work(ctx, func(share float64) { t.done.Store(math.Float64bits(share)) }) }, show, func() {
			if ctx.Err() == nil {
				v.task = t
				v.workspace.TakeTables()
				v.notify()
				v.showStatus()
			}
		})
		show(func() {
			if v.task == t {
				v.task = nil
			}
			if ctx.Err() == nil {
				done()
			}
			v.showStatus()
		})
	})
}

// cancelJob stops the job that the status bar shows.
func (v *Viewer) cancelJob() {
	stage, busy := v.workspace.Busy()
	switch {
	case v.task != nil:
		if v.task.worker.Cancel(); v.task.worker == v.analyser {
			v.halted, v.afterwards = v.task, nil
		}
		v.task = nil
	case busy && stage.View == v.workspace.Hits:
		v.find(workspace.Search{}, false)
	case busy:
		v.stopped = true
		v.indexing.Cancel()
		v.details.Refresh()
	}
	v.showStatus()
}

// carryOn starts again whatever the user has cancelled.
func (v *Viewer) carryOn() {
	v.startIndexing()
	v.resumeAnalysing()
}

// say puts a printable sentence in the status bar.
func (v *Viewer) say(notice string) {
	v.notice = notice
	v.showStatus()
}

func (v *Viewer) checkSlowly() {
	v.workers.Worker().Start(func(ctx context.Context, show func(func())) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(slowCheck):
				show(func() {
					// A decorator can fail whenever a row is shown.
					if !slices.Equal(v.pluginFaults(), v.faults) {
						v.rebuild()
					}
					if v.showStatus(); v.details.Showing() == selection.StreamPage && (v.workspace.Live || v.workspace.Base().Progress() < 1 && !v.stopped) {
						v.details.Refresh()
					}
				})
			}
		}
	})
}

func (v *Viewer) showStatus() {
	w := v.workspace
	status := bars.Status{Summary: describe.View(w.Merged.Whole), Warning: v.notice, Damaged: v.noteDamage(), Faults: len(v.faults)}
	if listed, all := w.Merged.List.Totals().Events, w.Merged.Whole.Totals().Events; listed != all {
		status.Summary = humanize.Comma(listed) + " of " + status.Summary
	}
	if standing := v.standingWarning(); standing != "" && status.Warning != "" {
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
	if v.task != nil {
		status.Doing, status.Done = v.task.doing, math.Float64frombits(v.task.done.Load())
	} else if stage, busy := w.Busy(); busy {
		if status.Doing, status.Done, status.Stopped = stage.Doing, stage.View.Progress(), v.stopped; v.stopped {
			status.Doing = "stopped at"
		}
	} else if v.halted != nil {
		status.Doing, status.Done, status.Stopped = "analysis stopped at", math.Float64frombits(v.halted.done.Load()), true
	}
	v.status.Set(status)
}

func (v *Viewer) standingWarning() string {
	w := v.workspace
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
