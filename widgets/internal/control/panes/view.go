package panes

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// CursorTime returns the selected event's time, or else the middle of the view.
func (s *Set) CursorTime() model.Time {
	if row := s.w.Selected; row != nil {
		return row.Time
	}
	return s.Active.Viewport().At(0.5)
}

// Zoom keeps the selected event in place if it is in sight, or else the middle.
func (s *Set) Zoom(factor float64) {
	p, row := s.Active, s.w.Selected
	shown := p.Viewport()
	if row == nil || !shown.Span().Contains(row.Time) {
		p.SetViewport(shown.Zoom(factor, 0.5, p.Limits()))
		return
	}
	fraction := (float64(row.Time-shown.Start) + 0.5) / float64(shown.Length)
	p.SetViewport(shown.Zoom(factor, fraction, p.Limits()).Reveal(row.Time, p.Limits()))
}

// Framing returns the viewport that shows a span with some room around it.
func Framing(span model.Span) painter.Viewport {
	margin := (span.Last - span.First) / 10
	return painter.Fit(model.Span{First: span.First.Add(-margin), Last: span.Last.Add(margin)})
}

// Frame zooms to the range between the markers, or else centres the selected event.
func (s *Set) Frame() {
	p := s.Active
	if span, marked := s.w.Marked(); marked {
		p.JumpTo(Framing(span))
		return
	}
	viewport := p.Viewport()
	viewport.Start = s.CursorTime().Add(-viewport.Length / 2)
	p.JumpTo(viewport)
}

// RevealLane scrolls to one of a stream's lanes, unless it is in sight.
func (s *Set) RevealLane(e *workspace.Entry, lane state.Lane) {
	s.RevealBand(func(band painter.Band) bool {
		return band.Lane != nil && band.Group.Stream == e.Source && band.Lane.Kind == lane.Kind && band.Lane.Number == lane.Number
	})
}

// RevealBand scrolls to a band that passes a test, unless one is in sight.
func (s *Set) RevealBand(wanted func(painter.Band) bool) {
	for _, p := range s.All {
		p.Timeline.Reveal(wanted)
	}
	s.RepaintTimelines()
}

// RevealAtTop scrolls one of a stream's lanes to the top, and reports whether there is such a lane.
func (s *Set) RevealAtTop(e *workspace.Entry, wanted func(*painter.Lane) bool) (found bool) {
	for _, p := range s.All {
		p.Timeline.RevealAtTop(func(band painter.Band) bool {
			is := band.Lane != nil && band.Group.Stream == e.Source && wanted(band.Lane)
			found = found || is
			return is
		})
	}
	s.RepaintTimelines()
	return found
}
