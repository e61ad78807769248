// Package arrangement shares a tab's room among its timelines, its panels and the details, and its keyboard too.
package arrangement

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/eventlist"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Layout is the dividers.
type Layout struct {
	// Body holds the timelines, the dock and the details.
	Body *fyne.Container
	// Boxes keep the keyboard when the panels move, as the user may be typing.
	Boxes []fyne.Focusable

	tab   *tab.Tab
	w     *workspace.Workspace
	panes *panes.Set
	// divider lies under the merged timeline, and fitted is where it was last put.
	divider *container.Split
	fitted  float64
	// most is the greatest share that the timeline gets unasked.
	most float64
	// maximised is the dock's, as Body has it.
	maximised bool
	// mergedBare and splitDetailed depart from the rule that only the merged view
	// has room for the details.
	mergedBare, splitDetailed bool
}

// New takes where the user put the divider under the timeline, or 0.
func New(t *tab.Tab, all *panes.Set, divider float64) *Layout {
	l := &Layout{Body: container.NewStack(), tab: t, w: t.Workspace, panes: all, most: 0.58, divider: container.NewVSplit(layout.NewSpacer(), layout.NewSpacer())}
	l.fitted, l.divider.Offset = l.divider.Offset, cmp.Or(divider, l.divider.Offset)
	return l
}

// State returns the panels and their divider, for saving.
func (l *Layout) State() state.Panels {
	saved := l.tab.Dock.State()
	if l.divider.Offset != l.fitted {
		saved.Divider = l.divider.Offset
	}
	return saved
}

// PlacePanes follows a change of the workspace's panes.
func (l *Layout) PlacePanes() {
	moved, dropped := l.panes.Place()
	if !moved {
		return
	}
	focused := l.tab.Window.Canvas().Focused()
	var lists []*eventlist.Widget
	for _, p := range l.panes.All {
		lists = append(lists, p.List)
	}
	tab.PanelOf[*events.Panel](l.tab, events.Name).SetLists(lists)
	l.rearrange()
	if l.FitDivider(); dropped && focused != nil {
		l.Focus()
	}
}

// PanelsMoved gives the keyboard to the panel in front, unless the user is typing.
func (l *Layout) PanelsMoved() {
	if l.tab.Dock.Maximised() != l.maximised {
		l.rearrange()
	}
	focused := l.tab.Window.Canvas().Focused()
	if !slices.Contains(l.tab.Dock.Stops(), focused) && !slices.Contains(l.Boxes, focused) {
		l.Focus()
	}
	l.tab.Rearranged()
}

func (l *Layout) rearrange() {
	l.Body.Objects = []fyne.CanvasObject{l.arrange()}
	l.Body.Refresh()
}

// arrange puts the merged timeline over the panels. A split view's timelines go one
// above the other, so that their times line up, with the panels beside them.
func (l *Layout) arrange() fyne.CanvasObject {
	split := func(made *container.Split, offset float64) *container.Split {
		made.Offset = offset
		return made
	}
	withDetails := func(main fyne.CanvasObject, offset float64) fyne.CanvasObject {
		if !l.detailsOpen() {
			return main
		}
		return split(container.NewHSplit(main, l.tab.Details.Content), offset)
	}
	switch l.maximised = l.tab.Dock.Maximised(); {
	case l.w.Preview:
		l.divider = split(container.NewVSplit(l.panes.All[0].Timeline, l.tab.Dock.Panel(events.Name).Content()), l.divider.Offset)
		return l.divider
	case l.maximised:
		return withDetails(l.tab.Dock.Content, 0.78)
	case !l.panes.IsSplit():
		l.divider = split(container.NewVSplit(l.panes.All[0].Timeline, withDetails(l.tab.Dock.Content, 0.78)), l.divider.Offset)
		return l.divider
	}
	timelines := container.NewGridWithColumns(1)
	for _, p := range l.panes.All {
		timelines.Add(p.Timeline)
	}
	return withDetails(split(container.NewHSplit(timelines, l.tab.Dock.Content), 0.5), 0.83)
}

// FavourPanels leaves the panels more of the room from now on, for a tab that is about one of them.
func (l *Layout) FavourPanels() {
	l.most = 0.4
	l.FitDivider()
}

// FitDivider gives the merged timeline the room that its lanes need, unless the
// user has moved the divider.
func (l *Layout) FitDivider() {
	if l.divider.Offset != l.fitted {
		return
	}
	groups, lanes := l.w.Merged.Groups, 0
	for _, group := range groups {
		lanes += len(group.Lanes)
	}
	l.fitted = min(0.12+0.03*float64(len(groups))+0.06*float64(lanes), l.most)
	l.divider.SetOffset(l.fitted)
}
