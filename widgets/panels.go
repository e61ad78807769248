package widgets

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/widgets/internal/control/analysing"
	"github.com/tracefin/tracefin/widgets/internal/control/explain"
	"github.com/tracefin/tracefin/widgets/internal/control/lanes"
	"github.com/tracefin/tracefin/widgets/internal/control/navigate"
	"github.com/tracefin/tracefin/widgets/internal/control/streams"
	"github.com/tracefin/tracefin/widgets/internal/dock"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/internal/panels/diffpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/flamepanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/panels/sqlpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/tablespanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/whypanel"
	"github.com/tracefin/tracefin/widgets/internal/status"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// panelKinds lists the tabs from the left. A trace opens on the first.
var panelKinds = []panel.Kind{
	findingspanel.Kind,
	events.Kind,
	whypanel.Kind,
	flamepanel.Kind,
	analyses.Kind,
	tablespanel.Kind,
	sqlpanel.Kind,
	diffpanel.Kind,
}

// host is the parts that make up a [panel.Host].
type host struct {
	*dock.Dock
	*status.Line
	*navigate.Navigator
	*analysing.Analyser
	*explain.Explainer
	*lanes.Drawer
	*streams.Panel
	menu.Keys

	tab           *tab.Tab
	askForSymbols func(missing []string)
}

func (h *host) Workspace() *workspace.Workspace { return h.tab.Workspace }
func (h *host) Window() fyne.Window             { return h.tab.Window }
func (h *host) Workers() *worker.Group          { return h.tab.Workers }
func (h *host) AskForSymbols(missing []string)  { h.askForSymbols(missing) }

func (v *Viewer) addPanels(saved state.State, askForSymbols func([]string)) {
	t, w := v.tab, v.tab.Workspace
	h := &host{
		Line: t.Status, Navigator: v.navigator, Analyser: v.analyser, Explainer: v.explainer, Panel: v.streams, Keys: v.keys,
		Drawer: lanes.NewDrawer(t, v.panes, v.layout, v.navigator), tab: t, askForSymbols: askForSymbols,
	}
	var first *workspace.Entry
	if entries := slices.Concat(w.Shown(), w.Entries); len(entries) > 0 {
		first = entries[0]
	}
	t.Details = selection.New(h, first, selection.Actions{Why: v.explainer.ExplainSelected, GoToWaker: v.explainer.GoToSelectedWaker})
	t.Dock = dock.New(panelKinds, h, dock.Actions{Focus: v.layout.Focus, Rearranged: func() {
		if v.layout.PanelsMoved(); t.Dock.InSight(analyses.Name) {
			v.analyser.Resume()
		}
	}})
	h.Dock = t.Dock
	if t.Dock.Restore(firstPanels(w, saved)); t.Dock.InSight(flamepanel.Name) || t.Dock.InSight(diffpanel.Name) {
		v.layout.FavourPanels()
	}
}

// firstPanels returns those that a tab opens on.
func firstPanels(w *workspace.Workspace, saved state.State) state.Panels {
	panels, shown := saved.Panels, w.Shown()
	switch {
	case panels.Open != "":
	case w.Preview, len(saved.Streams) > 0: // An arrangement from before there were panels had the events in front.
		panels.Open = events.Name
	case len(shown) > 0 && !slices.ContainsFunc(shown, func(e *workspace.Entry) bool { return !flame.IsProfile(e.Source) }):
		panels.Open = flamepanel.Name
	case w.Live:
		panels.Open, panels.Beside = events.Name, findingspanel.Name
	}
	return panels
}
