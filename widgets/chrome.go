package widgets

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/dock"
	"github.com/tracefin/tracefin/widgets/internal/eventlist"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/flamepanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// chrome is the bars and panels around a viewer's panes.
type chrome struct {
	content *fyne.Container
	// body holds the timelines, the dock and the details.
	body *fyne.Container
	// divider lies under the merged timeline, and fitted is where it was last put.
	divider *container.Split
	fitted  float64
	// maximised is the dock's, as body has it.
	maximised bool

	filterBox *bars.FilterBox
	searchBar *bars.SearchBar
	chips     *bars.Chips
	streams   *bars.Streams
	dock      *dock.Dock
	details   *selection.Pane
	status    *bars.StatusBar
	apart     apartOffer
	// splitBox and linkBox are the streams panel's switches of the split view.
	splitBox, linkBox *widget.Check
	// mergedBare and splitDetailed depart from the rule that only the merged view
	// has room for the details.
	mergedBare, splitDetailed bool
}

func (v *Viewer) buildChrome(saved state.State) {
	v.filterBox = bars.NewFilterBox(bars.FilterActions{
		Vocabulary: v.vocabulary, History: v.options.History, Apply: v.applyTyped, Leave: v.leaveFilterBox,
	})
	v.searchBar = bars.NewSearchBar(bars.SearchActions{Find: v.find, Leave: v.Focus})
	v.chips = bars.NewChips(v.clearFilters)
	v.status = bars.NewStatusBar(bars.StatusActions{Cancel: v.cancelJob, Resume: v.carryOn, ShowDamage: v.showDamage, ShowFaults: v.showFaults})
	v.buildApartOffer()
	v.buildStreamsPanel()
	v.buildPanels(saved)

	pickers := container.New(layout.NewCustomPaddedHBoxLayout(0),
		kit.NewButton("Events…", nil, "Show only some events, or hide them (Ctrl+E)", v.pickEvents),
		kit.NewButton("Tasks…", nil, "Show only some tasks' events, or hide them (Ctrl+K)", v.pickTasks),
		kit.NewButton("CPUs…", nil, "Show only some CPUs' events, or hide them (Ctrl+U)", v.pickCPUs), widget.NewSeparator())
	streams := kit.NewButton("Streams", theme.ListIcon(), "Show, hide, reorder and compare the buffers (Ctrl+B)", v.toggleStreams)
	analyse := container.New(layout.NewCustomPaddedHBoxLayout(0), widget.NewSeparator(),
		kit.NewButton("Lanes…", theme.SearchIcon(), "Find a process, a thread or any other lane (L)", v.findLane),
		kit.NewButton("Why late?", theme.HistoryIcon(), "Find the worst wake-up, and who held the CPU (Shift+Y)", v.analyses().ExplainWorst))
	v.body = container.NewStack()
	v.content = container.NewStack(kit.UnderToolbars(
		container.NewBorder(nil, nil, streams, pickers, v.filterBox.Entry), container.NewBorder(nil, nil, nil, analyse, v.searchBar.Content),
		container.NewBorder(container.NewVBox(v.apart.line, v.chips.Content), v.status.Content, v.streams.Content, nil, v.body)), v.filterBox.Layer)
	if v.options.Preview {
		v.content = v.body
	}
}

func (v *Viewer) buildPanels(saved state.State) {
	own := host{v, map[string]*worker.Worker{}}
	var first *workspace.Entry
	if entries := slices.Concat(v.workspace.Shown(), v.workspace.Entries); len(entries) > 0 {
		first = entries[0]
	}
	v.details = selection.New(own, first, selection.Actions{
		Why: func() { v.askWhy(v.selectedSubject()) }, GoToWaker: func() { v.goToWaker(v.selectedSubject()) },
	})
	v.dock = dock.New(panelKinds, own, dock.Actions{Rearranged: v.panelsMoved, Focus: v.Focus})
	// An arrangement from before there were panels had the events in front.
	if saved.Panels.Open == "" && (len(saved.Streams) > 0 || v.options.Preview) {
		saved.Panels.Open = events.Name
	}
	if saved.Panels.Open == "" && v.isProfile() {
		saved.Panels.Open = flamepanel.Name
	}
	if saved.Panels.Open == "" && v.options.Live {
		saved.Panels.Open, saved.Panels.Beside = events.Name, findingspanel.Name
	}
	v.dock.Restore(saved.Panels)
	v.divider = container.NewVSplit(layout.NewSpacer(), layout.NewSpacer())
	v.fitted, v.divider.Offset = v.divider.Offset, cmp.Or(saved.Panels.Divider, v.divider.Offset)
	v.workspace.Snapshot = func() func() {
		before := v.dock.State()
		return func() {
			v.dock.Restore(before)
			v.dock.Notify(0)
			v.panelsMoved()
		}
	}
}

// panelsMoved gives the keyboard to the panel in front, unless the user is typing.
func (v *Viewer) panelsMoved() {
	if v.dock.Maximised() != v.maximised {
		v.rearrange()
	}
	focused := v.options.Window.Canvas().Focused()
	if !slices.Contains(v.dock.Stops(), focused) && focused != v.searchBar.Entry && focused != v.filterBox.Entry {
		v.Focus()
	}
	if v.dock.InSight(analyses.Name) {
		v.resumeAnalysing()
	}
	v.options.Rearranged()
}

// placePanes gives each of the workspace's panes its widgets, keeping those of
// a stream that still has one.
func (v *Viewer) placePanes() {
	old := map[*workspace.Entry]*pane{}
	for _, p := range v.panes {
		old[p.model.Entry] = p
	}
	panes, moved := make([]*pane, len(v.workspace.Panes)), len(v.workspace.Panes) != len(v.panes)
	for i, model := range v.workspace.Panes {
		if panes[i] = old[model.Entry]; panes[i] == nil {
			panes[i] = newPane(v)
		}
		delete(old, model.Entry)
		panes[i].setModel(model)
		moved = moved || panes[i] != v.panes[i]
	}
	for _, p := range old {
		if p.release(); p == v.active {
			v.active = nil
		}
	}
	if v.panes = panes; v.active == nil {
		v.active = panes[0]
	}
	if moved {
		focused := v.options.Window.Canvas().Focused()
		var lists []*eventlist.Widget
		for _, p := range panes {
			lists = append(lists, p.list)
		}
		panelOf[*events.Panel](v, events.Name).SetLists(lists)
		v.rearrange()
		v.fitDivider()
		if len(old) > 0 && focused != nil {
			v.Focus()
		}
	}
	v.splitBox.Checked, v.linkBox.Checked, v.linkBox.Hidden = v.workspace.Split, !v.workspace.Free, !v.workspace.Split
	v.streams.Content.Refresh()
}

// arrange puts the merged timeline over the panels. A split view's timelines go one
// above the other, so that their times line up, with the panels beside them.
func (v *Viewer) arrange() fyne.CanvasObject {
	split := func(made *container.Split, offset float64) *container.Split {
		made.Offset = offset
		return made
	}
	withDetails := func(main fyne.CanvasObject, offset float64) fyne.CanvasObject {
		if !v.detailsOpen() {
			return main
		}
		return split(container.NewHSplit(main, v.details.Content), offset)
	}
	switch v.maximised = v.dock.Maximised(); {
	case v.options.Preview:
		v.divider = split(container.NewVSplit(v.panes[0].timeline, v.dock.Panel(events.Name).Content()), v.divider.Offset)
		return v.divider
	case v.maximised:
		return withDetails(v.dock.Content, 0.78)
	case !v.isSplit():
		v.divider = split(container.NewVSplit(v.panes[0].timeline, withDetails(v.dock.Content, 0.78)), v.divider.Offset)
		return v.divider
	}
	timelines := container.NewGridWithColumns(1)
	for _, p := range v.panes {
		timelines.Add(p.timeline)
	}
	return withDetails(split(container.NewHSplit(timelines, v.dock.Content), 0.5), 0.83)
}

func (v *Viewer) isSplit() bool { return v.panes[0].model.Entry != nil }

func (v *Viewer) detailsOpen() bool {
	return v.isSplit() && v.splitDetailed || !v.isSplit() && !v.mergedBare
}

func (v *Viewer) setDetailsOpen(open bool) {
	if open == v.detailsOpen() {
		return
	}
	if v.isSplit() {
		v.splitDetailed = open
	} else {
		v.mergedBare = !open
	}
	v.rearrange()
	v.options.Rearranged()
}

// showPage brings up a page of the details that the user has asked for.
func (v *Viewer) showPage(page selection.Page) {
	v.setDetailsOpen(true)
	v.details.Show(page)
}

func (v *Viewer) nextPage() {
	page := v.details.Showing()
	if v.detailsOpen() {
		page = (page + 1) % selection.Pages
	}
	v.showPage(page)
}

func (v *Viewer) describeStream(e *workspace.Entry) {
	v.setDetailsOpen(true)
	v.details.Describe(e)
}

func (v *Viewer) rearrange() {
	v.body.Objects = []fyne.CanvasObject{v.arrange()}
	v.body.Refresh()
}

// fitDivider gives the merged timeline the room that its lanes need, unless the
// user has moved the divider.
func (v *Viewer) fitDivider() {
	if v.divider.Offset != v.fitted {
		return
	}
	groups, lanes := v.workspace.Merged.Groups, 0
	for _, group := range groups {
		lanes += len(group.Lanes)
	}
	v.fitted = min(0.12+0.03*float64(len(groups))+0.06*float64(lanes), 0.58)
	v.divider.SetOffset(v.fitted)
}
