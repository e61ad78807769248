package workspace

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// maxHistory bounds how many views Back can return through.
const maxHistory = 200

// history is the views before and after one timeline's present one.
type history struct {
	back, forward []step
}

type step struct {
	view *state.Range
	// restore is set if a link was followed from there, which changes more than the view.
	restore func()
}

func (h *history) push(s step) {
	h.back, h.forward = append(h.back[max(len(h.back)-maxHistory, 0):], s), nil
}

// Remember has Back return to the present view, markers and panels.
func (w *Workspace) Remember(pane *Pane) {
	w.historyOf(pane).push(step{*w.rangeOf(pane), w.snapshot()})
}

func (w *Workspace) snapshot() func() {
	a, b, restore := w.A, w.B, func() {}
	if w.Snapshot != nil {
		restore = w.Snapshot()
	}
	return func() {
		w.A, w.B = a, b
		restore()
	}
}

// IsFree reports whether a pane zooms and selects apart from the others.
func (w *Workspace) IsFree(pane *Pane) bool { return w.Free && pane.Entry != nil }

// Limits returns a pane's widest viewport.
func (w *Workspace) Limits(pane *Pane) painter.Viewport { return painter.Fit(w.extent(pane)) }

// Length returns the time from the first event within a pane's limits to the last.
func (w *Workspace) Length(pane *Pane) model.Time {
	if extent := w.extent(pane); !extent.Empty() {
		return extent.Last.Add(-extent.First)
	}
	return 0
}

func (w *Workspace) extent(pane *Pane) model.Span {
	if !w.IsFree(pane) {
		pane = w.Merged
	}
	return pane.Whole.Extent()
}

func (w *Workspace) rangeOf(pane *Pane) **state.Range {
	if w.IsFree(pane) {
		return &pane.Entry.View
	}
	return &w.view
}

func (w *Workspace) historyOf(pane *Pane) *history {
	if w.IsFree(pane) {
		return &pane.Entry.history
	}
	return &w.history
}

// Viewport returns the times in sight in a pane.
func (w *Workspace) Viewport(pane *Pane) painter.Viewport {
	limits, chosen := w.Limits(pane), *w.rangeOf(pane)
	if chosen == nil {
		return limits
	}
	viewport := painter.Between(chosen.From, chosen.To)
	// While the trace loads, a saved view may lie beyond what is known of it.
	if w.base.Progress() < 1 {
		return viewport
	}
	return viewport.Within(limits)
}

// SetViewport changes the times in sight. With remember, Back returns to the
// ones before: a gesture asks for that at its start, and not at each step.
func (w *Workspace) SetViewport(pane *Pane, viewport painter.Viewport, remember bool) {
	if viewport == w.Viewport(pane) {
		return
	}
	current := w.rangeOf(pane)
	if remember {
		w.historyOf(pane).push(step{view: *current})
	}
	if *current = nil; viewport != w.Limits(pane) {
		*current = &state.Range{From: viewport.Start, To: viewport.Span().Last}
	}
	w.focus(pane)
}

// focus has what is in sight decoded first.
func (w *Workspace) focus(pane *Pane) {
	for _, stage := range w.stages {
		if stage.View.Progress() < 1 {
			stage.View.Focus(w.Viewport(pane).Span())
		}
	}
}

// Focus has what a pane shows decoded first, if that is not the whole trace.
func (w *Workspace) Focus(pane *Pane) {
	if *w.rangeOf(pane) != nil {
		w.focus(pane)
	}
}

// Back returns a pane to the view before.
func (w *Workspace) Back(pane *Pane) {
	w.travel(pane, &w.historyOf(pane).back, &w.historyOf(pane).forward)
}

// Forward undoes Back.
func (w *Workspace) Forward(pane *Pane) {
	w.travel(pane, &w.historyOf(pane).forward, &w.historyOf(pane).back)
}

func (w *Workspace) travel(pane *Pane, from, to *[]step) {
	last := len(*from) - 1
	if last < 0 {
		return
	}
	current := w.rangeOf(pane)
	there, here := (*from)[last], step{view: *current}
	if there.restore != nil {
		here.restore = w.snapshot()
		defer there.restore()
	}
	*to, *current, *from = append(*to, here), there.view, (*from)[:last]
	w.focus(pane)
}

// SetFree links or frees the panes of a split view. Each starts from the linked view.
func (w *Workspace) SetFree(free bool) {
	for _, entry := range w.Entries {
		entry.View, entry.history = nil, history{}
		if free {
			entry.View = w.view
		}
	}
	w.Free = free
}
