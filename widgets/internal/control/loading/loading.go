// Package loading indexes what a tab shows, and has the cache keep it.
package loading

import (
	"context"
	"time"

	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/status"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// slowCheck is for a loading stream's details, which are slow to lay out, and
// for damage, which decoding a block again can find if the file has changed.
const slowCheck = time.Second

// Loader runs the workspace's stages.
type Loader struct {
	tab   *tab.Tab
	w     *workspace.Workspace
	panes *panes.Set
	// saved is the filler whose tables have been offered to the cache.
	saved *workspace.Filler

	indexing, saver *worker.Worker
}

// New returns a tab's.
func New(t *tab.Tab, all *panes.Set) *Loader {
	return &Loader{tab: t, w: t.Workspace, panes: all, indexing: t.Workers.Worker(), saver: t.Workers.Worker()}
}

// Release lets go of the trace.
func (l *Loader) Release() { l.saved = nil }

// Start indexes whatever the workspace now needs, or else shows it as finished.
func (l *Loader) Start() {
	l.tab.Status.LoadStopped = false
	_, busy := l.w.Busy()
	if !l.w.Loaded && l.w.Base().Progress() == 1 {
		l.tab.Rebuild()
		return
	}
	if !busy {
		l.indexing.Cancel()
		l.tab.Refresh()
		l.tab.Details.Refresh()
		return
	}
	for _, p := range l.panes.All {
		l.w.Focus(p.Model)
	}
	// The first refresh waits a moment, in which a small trace is done and so
	// never shows as half loaded.
	stages, filler, isLoad := l.w.Stages(), l.w.Filler(), !l.w.Loaded && !l.w.Live
	l.indexing.Start(func(ctx context.Context, show func(func())) {
		status.During(func() {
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
			if !l.w.Loaded && l.w.Base().Progress() == 1 {
				l.tab.Rebuild()
			} else {
				l.tab.Refresh()
			}
		})
		show(func() {
			// Even a cancelled job may have been at its last blocks.
			if _, busy := l.w.Busy(); busy {
				l.tab.Refresh()
			} else {
				l.Start()
			}
		})
	})
}

// Stop ends the indexing until the next [Loader.Start].
func (l *Loader) Stop() {
	if _, busy := l.w.Busy(); busy {
		l.tab.Status.LoadStopped = true
		l.indexing.Cancel()
		l.tab.Details.Refresh()
	}
	l.tab.Status.Refresh()
}

// Save offers the tables to the cache, once they are whole.
func (l *Loader) Save() {
	if filler := l.w.Filler(); filler != l.saved && filler.HasRun() && l.w.Loaded {
		l.saved = filler
		l.saver.Start(func(ctx context.Context, _ func(func())) { filler.Save(ctx) })
	}
}

// Watch shows every so often what can change with no word to the tab. It calls check first.
func (l *Loader) Watch(check func()) {
	l.tab.Workers.Worker().Start(func(ctx context.Context, show func(func())) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(slowCheck):
				show(func() {
					check()
					if l.tab.Status.Refresh(); l.tab.Details.Showing() == selection.StreamPage && (l.w.Live || l.w.Base().Progress() < 1 && !l.tab.Status.LoadStopped) {
						l.tab.Details.Refresh()
					}
				})
			}
		}
	})
}
