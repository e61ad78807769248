// Package following keeps a tab up with the streams of a live capture.
package following

import (
	"context"
	"slices"
	"time"

	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// The tables are extended as a stream grows, and the plugins run again: the built-in
// ones only draw the tables. That happens no more often than this, resting for longer than they ran so that the recorder keeps its core.
const (
	minRest    = 300 * time.Millisecond
	restPerRun = 3
)

// Follower takes in what the streams gain, and can keep the newest events in sight.
type Follower struct {
	tab    *tab.Tab
	w      *workspace.Workspace
	panes  *panes.Set
	layout *arrangement.Layout

	grower, repeater *worker.Worker
	// waiting is the latest call of Grow that has not been started on.
	waiting *growth
	// isGrowing and isRepeating are set while the workers have a job.
	isGrowing, isRepeating bool
	// outdated is set if events have come since the plugins last began, and rested
	// is when they may begin again.
	outdated bool
	rested   time.Time

	following bool
}

type growth struct {
	streams []*stream.Stream
	isLast  bool
}

// New returns a tab's.
func New(t *tab.Tab, all *panes.Set, l *arrangement.Layout) *Follower {
	return &Follower{tab: t, w: t.Workspace, panes: all, layout: l, grower: t.Workers.Worker(), repeater: t.Workers.Worker()}
}

// Release lets go of the trace.
func (f *Follower) Release() { f.waiting = nil }

// Grow shows what the streams have gained. A
// stream that is new to it takes the place of the one of its name. The last call
// says so.
func (f *Follower) Grow(streams []*stream.Stream, isLast bool) {
	if f.waiting = (&growth{streams, isLast}); !f.isGrowing {
		f.startGrowing()
	}
}

func (f *Follower) startGrowing() {
	next, stages := f.waiting, f.w.Stages()
	fresh := f.w.Base().Only(nil).With(slices.DeleteFunc(slices.Clone(next.streams), func(s *stream.Stream) bool { return !f.w.Lacks(s) }))
	f.waiting, f.isGrowing = nil, true
	f.grower.Start(func(ctx context.Context, show func(func())) {
		// These fail only once the viewer is closed, and then nothing is shown.
		_ = fresh.Index(ctx)
		grown := false
		for _, stage := range stages {
			more, _ := stage.View.Grow(ctx)
			grown = grown || more
		}
		show(func() {
			f.isGrowing, f.outdated = false, f.outdated || grown
			// A filter that was made meanwhile starts from where the streams then were.
			if next.isLast && f.waiting == nil && !slices.Equal(stages, f.w.Stages()) {
				f.waiting = next
			}
			if f.showGrowth(fresh, grown, next.isLast && f.waiting == nil); f.waiting != nil {
				f.startGrowing()
			}
		})
	})
}

func (f *Follower) showGrowth(fresh *stream.View, grown, isLast bool) {
	isReplaced := len(fresh.Streams()) > 0
	if isReplaced {
		f.tab.Edit(func(w *workspace.Workspace) { w.Replace(fresh) })
		f.layout.FitDivider()
	}
	f.following = f.following && !slices.ContainsFunc(f.panes.All, func(p *panes.Pane) bool { return !p.List.KeepsToEnd() }) && f.w.ShowNewest()
	if !f.following {
		f.panes.KeepListsToEnd(false)
	}
	if isLast {
		if f.following {
			f.w.ShowWhole()
		}
		f.w.Live, f.following, f.outdated, f.rested = false, false, true, time.Time{}
		f.tab.Details.Refresh()
	}
	if grown || isReplaced || isLast {
		f.tab.Refresh()
	}
	f.RepeatPlugins()
}

// Following reports whether the timelines and lists keep to the newest events.
// The user ends that by scrolling back or selecting.
func (f *Follower) Following() bool { return f.following }

// SetFollowing starts or ends it.
func (f *Follower) SetFollowing(following bool) {
	if f.following = following && f.w.Live; f.following {
		f.w.StartFollowing(f.panes.Active.Model)
		f.w.ShowNewest()
	}
	f.panes.KeepListsToEnd(f.following)
	f.tab.Refresh()
}

// RepeatPlugins runs them again if events have come, unless they are resting.
func (f *Follower) RepeatPlugins() {
	if !f.outdated || f.isRepeating || f.w.Live && time.Now().Before(f.rested) || len(f.w.PendingJobs()) > 0 {
		return
	}
	jobs, filler := f.w.RepeatJobs(), f.w.Filler()
	f.outdated, f.isRepeating = false, true
	f.repeater.Start(func(ctx context.Context, show func(func())) {
		began := time.Now()
		filler.Run(ctx, nil)
		results, _ := engine.RunJobs(ctx, jobs, nil) // It fails only once the viewer is closed.
		rest := max(restPerRun*time.Since(began), minRest)
		show(func() {
			f.isRepeating, f.rested = false, time.Now().Add(rest)
			f.tab.Edit(func(w *workspace.Workspace) { w.Renew(results) })
			f.layout.FitDivider()
			f.RepeatPlugins()
		})
	})
}
