// Package analysing fills a tab's tables, runs its plugins, and tells of those that fail.
package analysing

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/following"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Analyser keeps the plugins' results up to date with the workspace.
type Analyser struct {
	tab      *tab.Tab
	w        *workspace.Workspace
	layout   *arrangement.Layout
	follower *following.Follower

	running *worker.Worker
	// started holds the jobs that are under way, or that the user cancelled.
	started []engine.Job
	// filling is likewise the filler, if that had yet to run.
	filling *workspace.Filler
	// afterwards holds what the user asked for before its results were there.
	afterwards []func()
	// faults holds those that the user has been told of.
	faults []string
}

// New returns a tab's.
func New(t *tab.Tab, l *arrangement.Layout, f *following.Follower) *Analyser {
	x := &Analyser{tab: t, w: t.Workspace, layout: l, follower: f, running: t.Workers.Worker()}
	x.w.OnFault = x.tellFault
	return x
}

// Release lets go of the trace.
func (x *Analyser) Release() { x.started, x.filling, x.afterwards = nil, nil, nil }

// Update waits for the load, which as a rule fills the tables, and then runs the plugins.
func (x *Analyser) Update() {
	jobs, filler := x.w.PendingJobs(), x.w.Filler()
	if filler.HasRun() {
		filler = nil
	}
	sameJob := func(a, b engine.Job) bool {
		return a.Stream == b.Stream && a.View == b.View && slices.Equal(a.Plugins, b.Plugins)
	}
	if !x.w.Loaded || slices.EqualFunc(jobs, x.started, sameJob) && (filler == nil || filler == x.filling) {
		return
	}
	x.tab.Status.Resumed()
	if x.started, x.filling = jobs, filler; len(jobs) == 0 && filler == nil {
		x.running.Cancel()
		x.tab.Status.Refresh()
		x.runAfterwards()
		return
	}
	x.tab.Status.StartResumable(x.running, "analysing", func(ctx context.Context, progress stream.Progress) func() {
		if filler != nil {
			filler.Run(ctx, progress)
		}
		results, _ := engine.RunJobs(ctx, jobs, progress) // It fails only if cancelled.
		return func() {
			x.started, x.filling = nil, nil
			x.tab.Edit(func(w *workspace.Workspace) { w.Keep(results) })
			x.layout.FitDivider()
			x.follower.RepeatPlugins()
			x.runAfterwards()
		}
	}, func() { x.afterwards = nil })
}

func (x *Analyser) runAfterwards() {
	waiting := x.afterwards
	x.afterwards = nil
	for _, do := range waiting {
		x.OnceAnalysed(do) // A file that was appended meanwhile is still to come.
	}
}

// OnceAnalysed does something now, or else when the plugins have run.
func (x *Analyser) OnceAnalysed(do func()) {
	if len(x.w.PendingJobs()) == 0 && x.w.Filler().HasRun() {
		x.w.TakeTables()
		do()
		return
	}
	x.afterwards = append(x.afterwards, do)
	x.Resume()
}

// Resume starts the jobs again if the user cancelled them.
func (x *Analyser) Resume() {
	if x.tab.Status.IsHalted() {
		x.started, x.filling = nil, nil
		x.tab.Status.Resumed()
		x.Update()
		x.tab.Status.Refresh()
	}
}
