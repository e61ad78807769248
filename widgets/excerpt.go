package widgets

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// Excerpt is what a viewer lists at one moment. It may be used on any goroutine
// until the viewer is closed.
type Excerpt struct {
	// Whole holds every stream, whole and in its own time. Listed holds what the
	// list's filters pass in the shown ones, within Marked.
	Whole, Listed *stream.View
	// Marked is the span between the markers, or nil unless both are set.
	Marked *model.Span
	// Labels and Offsets hold the name and the shift that each stream is shown with.
	Labels  map[*stream.Stream]string
	Offsets map[*stream.Stream]model.Time
	// Analyses is what the plugins have made, and Pending what they have yet to.
	// Both are for tracefin's own use.
	Analyses engine.Results
	Pending  []engine.Job
}

// Excerpt returns what is listed now.
func (v *Viewer) Excerpt() Excerpt {
	w := v.tab.Workspace
	e := Excerpt{
		Whole: w.Base(), Listed: w.Merged.List, Labels: map[*stream.Stream]string{}, Offsets: map[*stream.Stream]model.Time{},
		Analyses: w.Results(), Pending: w.PendingJobs(),
	}
	if span, marked := w.Marked(); marked {
		e.Marked, e.Listed = &span, e.Listed.Select(model.Selection{Span: &span})
	}
	for _, entry := range w.Entries {
		e.Labels[entry.Source], e.Offsets[entry.Source] = entry.Label, entry.Offset
	}
	return e
}
