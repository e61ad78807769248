package panel

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Change is a set of things that have changed in the workspace.
type Change uint

// The things that change.
const (
	// Streams is which are shown, their order and their shifts.
	Streams Change = 1 << iota
	// Tables is the streams' tables, or why there are none.
	Tables
	// Plugins is the plugins' results, and whether any are still to come.
	Plugins
	Filters
	// Marked is the range between the markers.
	Marked
	Selected

	Everything = Selected<<1 - 1
)

// Has reports whether any of some changes is among these.
func (c Change) Has(some Change) bool { return c&some != 0 }

// Observer finds what has changed in a workspace. The zero Observer has seen nothing.
type Observer struct {
	streams  []placed
	tables   int
	results  engine.Results
	awaited  bool
	filters  []state.Filter
	marked   model.Span
	selected *stream.Row
	clicked  *painter.Picked
}

type placed struct {
	source *stream.Stream
	label  string
	offset model.Time
}

// Changes returns those since its last call.
func (o *Observer) Changes(w *workspace.Workspace) (changes Change) {
	now := Observer{
		tables: w.TablesVersion(), results: w.Results(), awaited: len(w.PendingJobs()) > 0,
		filters: slices.Clone(w.Filters), selected: w.Selected, clicked: w.Clicked,
	}
	now.marked, _ = w.Marked()
	for _, e := range w.Shown() {
		now.streams = append(now.streams, placed{e.Source, e.Label, e.Offset})
	}
	for change, same := range map[Change]bool{
		Streams: slices.Equal(now.streams, o.streams), Tables: now.tables == o.tables,
		Plugins: slices.Equal(now.results, o.results) && now.awaited == o.awaited, Filters: slices.Equal(now.filters, o.filters),
		Marked: now.marked == o.marked, Selected: now.selected == o.selected && now.clicked == o.clicked,
	} {
		if !same {
			changes |= change
		}
	}
	*o = now
	return changes
}
