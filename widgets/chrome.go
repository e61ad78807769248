package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// chrome is the bars and panels around a viewer's panes.
type chrome struct {
	content *fyne.Container
	// body holds the panes and the details.
	body *fyne.Container
	// divider lies under the merged timeline, and fitted is where it was last put.
	divider *container.Split
	fitted  float64

	filterBox *panels.FilterBox
	searchBar *panels.SearchBar
	chips     *panels.Chips
	streams   *panels.Streams
	details   *panels.Details
	status    *panels.StatusBar
	// splitBox and linkBox are the streams panel's switches of the split view.
	splitBox, linkBox *widget.Check
	// mergedBare and splitDetailed depart from the rule that only the merged view
	// has room for the details.
	mergedBare, splitDetailed bool
}

func (v *Viewer) buildChrome() {
	v.filterBox = panels.NewFilterBox(panels.FilterActions{
		Vocabulary: v.vocabulary, History: v.options.History, Apply: v.applyTyped, Leave: v.leaveFilterBox,
	})
	v.searchBar = panels.NewSearchBar(panels.SearchActions{Find: v.find, Leave: v.Focus})
	v.chips = panels.NewChips(v.clearFilters)
	v.status = panels.NewStatusBar(panels.StatusActions{Cancel: v.cancelJob, Resume: v.carryOn, ShowDamage: v.showDamage, ShowFaults: v.showFaults})
	v.details = panels.NewDetails()
	v.details.Tabs.OnSelected = func(*container.TabItem) { v.showDetails() }
	v.buildStreamsPanel()
	v.buildAnalysesPanel()

	pickers := container.New(layout.NewCustomPaddedHBoxLayout(0),
		kit.NewButton("Events…", nil, "Show only some events, or hide them (Ctrl+E)", v.pickEvents),
		kit.NewButton("Tasks…", nil, "Show only some tasks' events, or hide them (Ctrl+K)", v.pickTasks),
		kit.NewButton("CPUs…", nil, "Show only some CPUs' events, or hide them (Ctrl+U)", v.pickCPUs), widget.NewSeparator())
	streams := kit.NewButton("Streams", theme.ListIcon(), "Show, hide, reorder and compare the buffers (Ctrl+B)", v.toggleStreams)
	analyse := container.New(layout.NewCustomPaddedHBoxLayout(0), widget.NewSeparator(),
		kit.NewButton("Analyses", theme.GridIcon(), "Tables of latency, interrupts, calls and more (Ctrl+J)", v.toggleAnalyses),
		kit.NewButton("Why late?", theme.HistoryIcon(), "Find the worst wake-up, and who held the CPU (Shift+Y)", v.explainWorst))
	v.body = container.NewStack()
	v.content = container.NewStack(kit.UnderToolbars(
		container.NewBorder(nil, nil, streams, pickers, v.filterBox.Entry), container.NewBorder(nil, nil, nil, analyse, v.searchBar.Content),
		container.NewBorder(v.chips.Content, v.status.Content, v.streams.Content, nil, v.body)), v.filterBox.Layer)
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
		v.rearrange()
		if len(old) > 0 && focused != nil {
			v.Focus()
		}
	}
	v.splitBox.Checked, v.linkBox.Checked, v.linkBox.Hidden = v.workspace.Split, !v.workspace.Free, !v.workspace.Split
	v.streams.Content.Refresh()
}

// arrange puts the merged timeline over its list. A split view's timelines go
// one above the other, so that their times line up, each with its list beside it.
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
	if first := v.panes[0]; first.model.Entry == nil {
		below := v.analyses.content
		if !v.analyses.open {
			below = withDetails(first.list, 0.76)
		}
		if v.divider == nil {
			v.divider = container.NewVSplit(first.timeline, below)
			v.fitted = v.divider.Offset
			v.fitDivider()
		}
		v.divider = split(container.NewVSplit(first.timeline, below), v.divider.Offset)
		return v.divider
	}
	v.divider = nil
	timelines, lists := container.NewGridWithColumns(1), container.NewGridWithColumns(1)
	for _, p := range v.panes {
		timelines.Add(p.timeline)
		lists.Add(p.list)
	}
	if v.analyses.open {
		return split(container.NewVSplit(timelines, v.analyses.content), 0.6)
	}
	return withDetails(split(container.NewHSplit(timelines, lists), 0.5), 0.83)
}

func (v *Viewer) rearrange() {
	v.body.Objects = []fyne.CanvasObject{v.arrange()}
	v.body.Refresh()
}

// fitDivider gives the merged timeline the room that its lanes need, unless the
// user has moved the divider.
func (v *Viewer) fitDivider() {
	if v.divider == nil || v.divider.Offset != v.fitted {
		return
	}
	groups, lanes := v.workspace.Merged.Groups, 0
	for _, group := range groups {
		lanes += len(group.Lanes)
	}
	v.fitted = min(0.16+0.03*float64(len(groups))+0.06*float64(lanes), 0.61)
	v.divider.SetOffset(v.fitted)
}
