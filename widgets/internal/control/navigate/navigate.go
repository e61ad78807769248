// Package navigate moves a tab through time: by the keys that zoom and pan, by links, and back again.
package navigate

import (
	"slices"

	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/cursor"
	"github.com/tracefin/tracefin/widgets/internal/control/marks"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Navigator follows links, and keeps what Back must undo of them.
type Navigator struct {
	tab    *tab.Tab
	w      *workspace.Workspace
	panes  *panes.Set
	cursor *cursor.Cursor
	layout *arrangement.Layout
	marks  *marks.Marks

	// visited holds the tasks whose lanes a link brought up, the latest last.
	visited []visit
	// linked is the task of the last link, until the view has settled on it or Back has left it.
	linked *workspace.Task
}

// visit is a task's lane, and the lane that it was put under.
type visit struct {
	workspace.Task
	under state.Lane
}

// New returns a tab's.
func New(t *tab.Tab, all *panes.Set, c *cursor.Cursor, l *arrangement.Layout, m *marks.Marks) *Navigator {
	n := &Navigator{tab: t, w: t.Workspace, panes: all, cursor: c, layout: l, marks: m}
	n.w.Snapshot = n.snapshot
	return n
}

// Release lets go of the trace.
func (n *Navigator) Release() { n.visited, n.linked = nil, nil }

// Commands adds those that move the active timeline.
func (n *Navigator) Commands(l *menu.Commands) {
	pan := func(fraction float64) func() {
		return func() { n.panes.Active.SetViewport(n.panes.Active.Viewport().Pan(fraction, n.panes.Active.Limits())) }
	}
	l.Add("Zoom In", "W + =", func() { n.panes.Zoom(2) })
	l.Add("Zoom Out", "S -", func() { n.panes.Zoom(0.5) })
	l.Add("Pan Left", "A", pan(-timeline.PanStep))
	l.Add("Pan Right", "D", pan(timeline.PanStep))
	l.Add("Frame the Markers or the Selection", "F", n.panes.Frame)
	l.Add("Show the Whole Trace", "0", func() { n.panes.Active.JumpTo(n.panes.Active.Limits()) })
	l.Add("Back", "Alt+Left", n.Back)
	l.Add("Forward", "Alt+Right", func() { n.travel((*workspace.Workspace).Forward) })
}

// Back undoes the last move or link.
func (n *Navigator) Back() { n.travel((*workspace.Workspace).Back) }

// travel takes a step of Back or Forward.
func (n *Navigator) travel(step func(*workspace.Workspace, *workspace.Pane)) {
	step(n.w, n.panes.Active.Model)
	n.panes.Active.JumpTo(n.panes.Active.Viewport())
	n.marks.SetMarkers(n.w.A, n.w.B)
}

// snapshot returns what puts back all that a link changes besides the view and the markers.
func (n *Navigator) snapshot() (restore func()) {
	panels, visited, scrolls := n.tab.Dock.State(), slices.Clone(n.visited), map[*panes.Pane]int{}
	for _, p := range n.panes.All {
		scrolls[p] = p.Timeline.Scroll()
	}
	return func() {
		n.linked = nil
		n.revisit(visited)
		n.tab.Dock.Restore(panels)
		n.tab.Dock.Notify(0)
		n.layout.PanelsMoved()
		for _, p := range n.panes.All {
			if scroll, known := scrolls[p]; known {
				p.Timeline.SetScroll(scroll)
			}
		}
	}
}
