package lanes

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/navigate"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/panels/flamepanel"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Drawer puts on the timeline what the panels ask it to.
type Drawer struct {
	tab       *tab.Tab
	w         *workspace.Workspace
	panes     *panes.Set
	layout    *arrangement.Layout
	navigator *navigate.Navigator
	// drawing holds a worker for each name that lanes are drawn under.
	drawing map[string]*worker.Worker
}

// NewDrawer returns a tab's.
func NewDrawer(t *tab.Tab, all *panes.Set, l *arrangement.Layout, n *navigate.Navigator) *Drawer {
	return &Drawer{tab: t, w: t.Workspace, panes: all, layout: l, navigator: n, drawing: map[string]*worker.Worker{}}
}

// SetPins is as in [panel.Host].
func (x *Drawer) SetPins(pins []workspace.Pin) {
	if !x.w.Preview {
		x.w.Pins = pins
		x.panes.RepaintTimelines()
	}
}

// Draw is as in [panel.Host].
func (x *Drawer) Draw(name string, e *workspace.Entry, attach func(plugins.Stream) error) {
	isNamed := func(d workspace.Drawn) bool { return d.Name == name }
	if x.drawing[name] == nil {
		x.drawing[name] = x.tab.Workers.Worker()
	}
	if x.drawing[name].Cancel(); attach == nil && !slices.ContainsFunc(x.w.Drawn, isNamed) {
		return
	}
	var jobs []engine.Job
	if attach != nil {
		jobs = append(jobs, x.w.JobOf(e, &plugins.Plugin{Name: name, Trusted: true, Attach: attach}))
	}
	x.drawing[name].Start(func(ctx context.Context, show func(func())) {
		results, _ := engine.RunJobs(ctx, jobs, nil) // It fails only if cancelled.
		show(func() {
			if ctx.Err() != nil {
				return
			}
			drawn := slices.DeleteFunc(slices.Clone(x.w.Drawn), isNamed)
			for _, result := range results {
				if drawn = append(drawn, workspace.Drawn{Name: name, Entry: e, Lanes: result.Lanes}); result.Err() != nil {
					x.tab.Status.Say("Cannot draw the lane: " + result.Err().Error())
				}
			}
			x.tab.Edit(func(w *workspace.Workspace) { w.Drawn = drawn })
			// A frame must stay under the pointer, for the second click that zooms.
			if !x.tab.Dock.InSight(flamepanel.Name) {
				x.layout.FitDivider()
			}
			if attach != nil {
				x.navigator.RevealLinked()
			}
		})
	})
}
