package widgets

import (
	"context"
	"slices"
	"time"

	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// The tables are extended as a stream grows, and the plugins run again: the built-in
// ones only draw the tables. That happens no more often than this, resting for longer than they ran so that the recorder keeps its core.
const (
	minRest    = 300 * time.Millisecond
	restPerRun = 3
)

// live is a viewer's keeping up with streams that grow.
type live struct {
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

// Grow shows what the streams of a viewer with [Options.Live] have gained. A
// stream that is new to it takes the place of the one of its name. The last call
// says so.
func (v *Viewer) Grow(streams []*stream.Stream, isLast bool) {
	if v.waiting = (&growth{streams, isLast}); !v.isGrowing {
		v.startGrowing()
	}
}

func (v *Viewer) startGrowing() {
	next, stages := v.waiting, v.workspace.Stages()
	fresh := v.workspace.Base().Only(nil).With(slices.DeleteFunc(slices.Clone(next.streams), func(s *stream.Stream) bool { return !v.workspace.Lacks(s) }))
	v.waiting, v.isGrowing = nil, true
	v.grower.Start(func(ctx context.Context, show func(func())) {
		// These fail only once the viewer is closed, and then nothing is shown.
		_ = fresh.Index(ctx)
		grown := false
		for _, stage := range stages {
			more, _ := stage.View.Grow(ctx)
			grown = grown || more
		}
		show(func() {
			v.isGrowing, v.outdated = false, v.outdated || grown
			// A filter that was made meanwhile starts from where the streams then were.
			if next.isLast && v.waiting == nil && !slices.Equal(stages, v.workspace.Stages()) {
				v.waiting = next
			}
			if v.showGrowth(fresh, grown, next.isLast && v.waiting == nil); v.waiting != nil {
				v.startGrowing()
			}
		})
	})
}

func (v *Viewer) showGrowth(fresh *stream.View, grown, isLast bool) {
	isReplaced := len(fresh.Streams()) > 0
	if isReplaced {
		v.edit(func(w *workspace.Workspace) { w.Replace(fresh) })
		v.fitDivider()
	}
	v.following = v.following && !slices.ContainsFunc(v.panes, func(p *pane) bool { return !p.list.KeepsToEnd() }) && v.workspace.ShowNewest()
	if !v.following {
		v.keepListsToEnd(false)
	}
	if isLast {
		if v.following {
			v.workspace.ShowWhole()
		}
		v.workspace.Live, v.following, v.outdated, v.rested = false, false, true, time.Time{}
		v.details.Refresh()
	}
	if grown || isReplaced || isLast {
		v.refresh()
	}
	v.repeatPlugins()
}

// Following reports whether the timelines and lists keep to the newest events.
// The user ends that by scrolling back or selecting.
func (v *Viewer) Following() bool { return v.following }

// SetFollowing starts or ends it.
func (v *Viewer) SetFollowing(following bool) {
	if v.following = following && v.workspace.Live; v.following {
		v.workspace.StartFollowing(v.active.model)
		v.workspace.ShowNewest()
	}
	v.keepListsToEnd(v.following)
	v.refresh()
}

func (v *Viewer) keepListsToEnd(keep bool) {
	for _, p := range v.panes {
		p.list.KeepToEnd(keep)
	}
}

func (v *Viewer) repeatPlugins() {
	if !v.outdated || v.isRepeating || v.workspace.Live && time.Now().Before(v.rested) || len(v.workspace.PendingJobs()) > 0 {
		return
	}
	jobs, filler := v.workspace.RepeatJobs(), v.workspace.Filler()
	v.outdated, v.isRepeating = false, true
	v.repeater.Start(func(ctx context.Context, show func(func())) {
		began := time.Now()
		filler.Run(ctx, nil)
		results, _ := engine.RunJobs(ctx, jobs, nil) // It fails only once the viewer is closed.
		rest := max(restPerRun*time.Since(began), minRest)
		show(func() {
			v.isRepeating, v.rested = false, time.Now().Add(rest)
			v.edit(func(w *workspace.Workspace) { w.Renew(results) })
			v.fitDivider()
			v.repeatPlugins()
		})
	})
}
