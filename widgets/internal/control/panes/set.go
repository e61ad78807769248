// Package panes is a tab's timelines and their event lists: one of each, or in a split view one for each stream.
package panes

import (
	"context"
	"image"
	"image/draw"
	"slices"

	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Set is the panes that are on the screen.
type Set struct {
	All []*Pane
	// Active is the pane that commands act on.
	Active *Pane
	// Input must be set before the first [Set.Place].
	Input Input

	tab *tab.Tab
	w   *workspace.Workspace
	// keepToEnd is what a new list starts with.
	keepToEnd bool
}

// New returns a set with no panes yet.
func New(t *tab.Tab) *Set { return &Set{tab: t, w: t.Workspace} }

// Place gives each of the workspace's panes its widgets, keeping those of a stream that still
// has one. It reports whether any has moved, and whether any is gone.
func (s *Set) Place() (moved, dropped bool) {
	old := map[*workspace.Entry]*Pane{}
	for _, p := range s.All {
		old[p.Model.Entry] = p
	}
	all, moved := make([]*Pane, len(s.w.Panes)), len(s.w.Panes) != len(s.All)
	for i, next := range s.w.Panes {
		if all[i] = old[next.Entry]; all[i] == nil {
			all[i] = newPane(s)
		}
		delete(old, next.Entry)
		all[i].setModel(next)
		moved = moved || all[i] != s.All[i]
	}
	for _, p := range old {
		if p.release(); p == s.Active {
			s.Active = nil
		}
	}
	if s.All = all; s.Active == nil {
		s.Active = all[0]
	}
	return moved, len(old) > 0
}

// Refresh shows what has been indexed since the last call.
func (s *Set) Refresh() {
	for _, p := range s.All {
		p.refresh()
	}
}

// Release lets go of the trace.
func (s *Set) Release() {
	for _, p := range s.All {
		p.release()
	}
	s.All, s.Active = nil, nil
}

// IsSplit reports whether each stream has its own pane.
func (s *Set) IsSplit() bool { return s.All[0].Model.Entry != nil }

// Activate makes a stream's pane the active one, if it has its own.
func (s *Set) Activate(e *workspace.Entry) {
	if i := slices.IndexFunc(s.All, func(p *Pane) bool { return p.Model.Entry == e }); i >= 0 {
		s.Active = s.All[i]
	}
}

// RepaintTimelines follows a change of what they show.
func (s *Set) RepaintTimelines() {
	for _, p := range s.All {
		p.Timeline.Repaint()
	}
}

// RepaintLists follows a change of how their rows read.
func (s *Set) RepaintLists() {
	for _, p := range s.All {
		p.List.Repaint()
	}
}

// KeepListsToEnd has the lists show their last rows however many come, or ends that.
func (s *Set) KeepListsToEnd(keep bool) {
	s.keepToEnd = keep
	for _, p := range s.All {
		p.List.KeepToEnd(keep)
	}
}

// Picture returns a function that paints the timelines as they now are, one
// below the other. It may be called once, on any goroutine.
func (s *Set) Picture() func(context.Context) *image.RGBA {
	var painters []func(context.Context) (*image.RGBA, *painter.Frame)
	for _, p := range s.All {
		if p.Timeline.Frame() != nil {
			painters = append(painters, p.Timeline.Picture())
		}
	}
	return func(ctx context.Context) *image.RGBA {
		whole := image.NewRGBA(image.Rectangle{})
		for _, paint := range painters {
			part, _ := paint(ctx)
			below := part.Rect.Add(image.Pt(0, whole.Rect.Max.Y))
			grown := image.NewRGBA(whole.Rect.Union(below))
			draw.Draw(grown, whole.Rect, whole, image.Point{}, draw.Src)
			draw.Draw(grown, below, part, image.Point{}, draw.Src)
			whole = grown
		}
		return whole
	}
}
