package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/control/analysing"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/contextmenu"
	"github.com/tracefin/tracefin/widgets/internal/control/cursor"
	"github.com/tracefin/tracefin/widgets/internal/control/damage"
	"github.com/tracefin/tracefin/widgets/internal/control/explain"
	"github.com/tracefin/tracefin/widgets/internal/control/filters"
	"github.com/tracefin/tracefin/widgets/internal/control/following"
	"github.com/tracefin/tracefin/widgets/internal/control/lanes"
	"github.com/tracefin/tracefin/widgets/internal/control/loading"
	"github.com/tracefin/tracefin/widgets/internal/control/marks"
	"github.com/tracefin/tracefin/widgets/internal/control/navigate"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/control/pluginmenu"
	"github.com/tracefin/tracefin/widgets/internal/control/search"
	"github.com/tracefin/tracefin/widgets/internal/control/streams"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/internal/status"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// parts is the jobs of a tab. Each knows only of those above it.
type parts struct {
	tab       *tab.Tab
	panes     *panes.Set
	cursor    *cursor.Cursor
	layout    *arrangement.Layout
	marks     *marks.Marks
	navigator *navigate.Navigator
	search    *search.Searcher
	filters   *filters.Filters
	lanes     *lanes.Chooser
	streams   *streams.Panel
	offer     *streams.Offer
	damage    *damage.Reporter
	loader    *loading.Loader
	follower  *following.Follower
	analyser  *analysing.Analyser
	explainer *explain.Explainer
	plugins   *pluginmenu.Menu
	menus     *contextmenu.Menus
	keys      menu.Keys
}

// input is the parts that a pane reports to.
type input struct {
	*cursor.Cursor
	*marks.Marks
	*streams.Panel
	*contextmenu.Menus
	menu.Keys
}

func (v *Viewer) connect(w *workspace.Workspace, saved state.State, options Options) {
	t := &tab.Tab{
		Workspace: w, Window: options.Window, Workers: worker.NewGroup(options.Post), Content: container.NewStack(),
		Rebuild: v.rebuild, Refresh: v.refresh, Rearranged: options.Rearranged,
	}
	v.tab, v.panes, v.keys = t, panes.New(t), v.Commands
	v.cursor = cursor.New(t, v.panes, saved.Selected)
	v.layout = arrangement.New(t, v.panes, saved.Panels.Divider)
	v.marks = marks.New(t, v.panes, v.cursor, v.layout)
	v.navigator = navigate.New(t, v.panes, v.cursor, v.layout, v.marks)
	v.search = search.New(t, v.cursor, v.layout.Focus)
	v.filters = filters.New(t, filters.Actions{History: options.History, Remember: options.Remember, Leave: v.layout.Focus})
	v.lanes = lanes.New(t, v.panes)
	v.streams = streams.NewPanel(t, v.panes, v.layout)
	v.offer = streams.NewOffer(t, v.panes, v.Compare)
	v.damage = damage.New(t, v.panes, options.Damage)
	v.loader = loading.New(t, v.panes)
	v.follower = following.New(t, v.panes, v.layout)
	v.analyser = analysing.New(t, v.layout, v.follower)
	v.explainer = explain.New(t, v.layout, v.navigator, v.analyser)
	v.plugins = pluginmenu.New(t, v.panes, v.lanes, v.analyser)
	v.menus = &contextmenu.Menus{
		Tab: t, Panes: v.panes, Cursor: v.cursor, Marks: v.marks, Filters: v.filters, Lanes: v.lanes, Streams: v.streams, Explainer: v.explainer, Plugins: v.plugins,
	}
	v.panes.Input = input{v.cursor, v.marks, v.streams, v.menus, v.keys}
	v.layout.Boxes = []fyne.Focusable{v.search.Bar.Entry, v.filters.Box.Entry}

	t.Status = status.New(w, bars.StatusActions{Cancel: v.cancelJob, Resume: v.carryOn, ShowDamage: v.damage.Pick, ShowFaults: v.analyser.ShowFaults})
	t.Status.CountDamage, t.Status.Progressed = v.damage.Count, func() {
		w.TakeTables()
		t.Notify()
	}
	v.addPanels(saved, options.AskForSymbols)
	t.Listeners = append(t.Listeners, t.Details.Update, t.Dock.Notify, v.search.Update)
	if t.Content.Objects = []fyne.CanvasObject{v.layout.Body}; !w.Preview {
		t.Content.Objects = []fyne.CanvasObject{v.underToolbars(), v.filters.Box.Layer}
	}
}

func (v *Viewer) underToolbars() fyne.CanvasObject {
	pickers := container.New(layout.NewCustomPaddedHBoxLayout(0),
		kit.NewButton("Events…", nil, "Show only some events, or hide them (Ctrl+E)", v.filters.PickEvents),
		kit.NewButton("Tasks…", nil, "Show only some tasks' events, or hide them (Ctrl+K)", v.filters.PickTasks),
		kit.NewButton("CPUs…", nil, "Show only some CPUs' events, or hide them (Ctrl+U)", v.filters.PickCPUs), widget.NewSeparator())
	toggle := kit.NewButton("Streams", theme.ListIcon(), "Show, hide, reorder and compare the buffers (Ctrl+B)", v.streams.Toggle)
	analyse := container.New(layout.NewCustomPaddedHBoxLayout(0), widget.NewSeparator(),
		kit.NewButton("Lanes…", theme.SearchIcon(), "Find a process, a thread or any other lane (L)", v.lanes.Find),
		kit.NewButton("Why late?", theme.HistoryIcon(), "Find the worst wake-up, and who held the CPU (Shift+Y)", tab.PanelOf[*analyses.Panel](v.tab, analyses.Name).ExplainWorst))
	return kit.UnderToolbars(
		container.NewBorder(nil, nil, toggle, pickers, v.filters.Box.Entry), container.NewBorder(nil, nil, nil, analyse, v.search.Bar.Content),
		container.NewBorder(container.NewVBox(v.offer.Content, v.filters.Chips.Content), v.tab.Status.Bar.Content, v.streams.Rows.Content, nil, v.layout.Body))
}

// rebuild follows a change of the streams, lanes, filters or search.
func (v *Viewer) rebuild() {
	w := v.tab.Workspace
	w.Loaded = w.Base().Progress() == 1
	v.lanes.AddWanted()
	w.Rebuild()
	v.layout.PlacePanes()
	v.streams.ShowSwitches()
	v.filters.ShowChips()
	v.offer.Update()
	v.marks.List()
	v.analyser.NoteFaults()
	v.tab.Notify()
	v.loader.Start()
	v.analyser.Update()
	v.loader.Save()
	v.tab.Rearranged()
}

// refresh shows what has been indexed since the last call.
func (v *Viewer) refresh() {
	v.tab.Workspace.TakeTables()
	v.tab.Notify()
	v.panes.Refresh()
	v.streams.Rows.Refresh()
	v.tab.Status.Refresh()
	v.cursor.Restore()
	v.search.Continue()
}
