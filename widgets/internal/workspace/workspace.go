// Package workspace is one tab without its widgets: the streams as the user has
// arranged them, and the views that follow from that. Start with [New].
//
// A Workspace belongs to the UI thread. What it hands out is never changed
// afterwards, so workers may use it.
package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// Entry is one stream and how it is shown.
type Entry struct {
	state.Stream
	Source *stream.Stream
	// Label is printable, and names the file too if there are several.
	Label string
	Color int
	// history is of the stream's own timeline, while that is free.
	history history
	// replaced is set once Source has made way for a newer stream.
	replaced bool
	analyses
}

// Workspace is one tab's streams, filters and marks.
type Workspace struct {
	// Entries holds the streams from the top down.
	Entries []*Entry
	Filters []state.Filter
	painter.Marks
	// Linked is the range that a link put the markers on last.
	Linked      model.Span
	Split, Free bool
	Columns     []state.Column
	Times       state.Times
	// Search has no text while nothing is searched for.
	Search Search
	// Plugins holds those that each stream has unless it is switched off there.
	Plugins []*plugins.Plugin
	// Live is set while the streams may still grow.
	Live bool
	// Preview is set if the streams are only the start of a trace, about which nothing is answered.
	Preview bool
	// Loaded is set if the trace had loaded, and so every task's name was known, at the last rebuild.
	Loaded bool
	// Cache and OnFault may be nil. OnFault is as in [engine.Job].
	Cache   engine.Cache
	OnFault func(error)

	// Merged holds all the shown streams, and Panes what is on the screen: Merged
	// alone, or one for each stream. They are made anew by [Workspace.Rebuild].
	Merged *Pane
	Panes  []*Pane
	// Hits holds the rows of Merged's list that the search matches, or is nil.
	Hits *stream.View
	// Decor is how the plugins change events.
	Decor *engine.Decor
	Pins  []Pin
	// Drawn holds the lanes that panels have made.
	Drawn []Drawn
	// Snapshot, if set, returns what puts the panels and the lanes back as they are now, for Back.
	Snapshot func() (restore func())

	// base holds every stream, whole and in its own time.
	base *stream.View
	// filler may be that of an earlier base. filled is what the entries have from it.
	filler        *Filler
	filled        *filled
	tablesVersion int
	files         []string
	derived       map[viewKey]*stream.View
	stages        []Stage
	// view is the times in sight. Nil shows the whole trace, which grows while it loads.
	view    *state.Range
	history history
	tail    tail
}

// New returns a workspace of no streams, whose views share the budget of an empty one.
func New(empty *stream.View) *Workspace {
	w := &Workspace{base: empty}
	w.Rebuild()
	return w
}

// Append adds the streams of one file, which must have their bare names.
func (w *Workspace) Append(file string, streams []*stream.Stream) {
	for _, s := range streams {
		id := state.StreamID{File: len(w.files), Name: s.Name}
		w.Entries = append(w.Entries, &Entry{Stream: state.Stream{StreamID: id}, Source: s, Color: len(w.Entries)})
	}
	w.files, w.base = append(w.files, file), w.base.With(streams)
	for _, entry := range w.Entries {
		entry.Label = model.Printable(w.filePrefix(entry.File) + entry.Name)
	}
}

// filePrefix tells a file from the others as briefly as it can.
func (w *Workspace) filePrefix(file int) string {
	if len(w.files) == 1 {
		return ""
	}
	name := filepath.Base(w.files[file])
	for i, other := range w.files {
		if i != file && filepath.Base(other) == name {
			return fmt.Sprintf("%s#%d:", name, file+1)
		}
	}
	return name + ":"
}

// EntryOf returns the entry of one of the workspace's streams, or of one that it has replaced.
func (w *Workspace) EntryOf(s *stream.Stream) *Entry {
	return w.Entries[slices.IndexFunc(w.Entries, func(e *Entry) bool { return e.Source == s || e.replaced && e.Name == s.Name })]
}

// Named returns the entry of a saved stream, or nil.
func (w *Workspace) Named(id state.StreamID) *Entry {
	if i := slices.IndexFunc(w.Entries, func(e *Entry) bool { return e.StreamID == id }); i >= 0 {
		return w.Entries[i]
	}
	return nil
}

// Shown returns the entries that are not hidden and have data.
func (w *Workspace) Shown() []*Entry {
	return slices.DeleteFunc(slices.Clone(w.Entries), func(e *Entry) bool { return e.Hidden || len(e.Source.CPUs) == 0 })
}

// Whole returns a view of all of one stream's events, in the times shown.
func (w *Workspace) Whole(e *Entry) *stream.View { return w.base.Only(e.Source).Shift(e.Offset) }

// Base returns a view of every stream, hidden or not, in its own time.
func (w *Workspace) Base() *stream.View { return w.base }

// Unit returns what the shown times count.
func (w *Workspace) Unit() model.Unit { return stream.UnitOf(w.Merged.Whole.Streams()) }

// State returns the arrangement, for saving.
func (w *Workspace) State() state.State {
	saved := state.State{
		Filters: slices.Clone(w.Filters), MarkerA: w.A, MarkerB: w.B, Bookmarks: slices.Clone(w.Bookmarks),
		View: w.view, Split: w.Split, Free: w.Free, Columns: slices.Clone(w.Columns), Times: w.Times,
	}
	for _, entry := range w.Entries {
		one := entry.Stream
		one.Lanes = slices.Clone(one.Lanes)
		saved.Streams = append(saved.Streams, one)
	}
	if row := w.Selected; row != nil {
		saved.Selected = &state.Event{Stream: w.EntryOf(row.Stream).StreamID, CPU: row.CPU, Time: row.Time}
	}
	return saved
}

// Restore takes on a saved arrangement, but for its selected event. It returns a
// sentence for each part that does not fit the open files.
func (w *Workspace) Restore(saved state.State) (notes []string) {
	order := map[*Entry]int{}
	for i, one := range saved.Streams {
		entry := w.Named(one.StreamID)
		if entry == nil {
			notes = append(notes, fmt.Sprintf("The trace has no stream %q.", one.Name))
			continue
		}
		one.Offset, one.Lanes = clampShift(one.Offset), slices.Clone(one.Lanes)
		entry.Stream, order[entry] = one, i-len(saved.Streams)
	}
	slices.SortStableFunc(w.Entries, func(a, b *Entry) int { return cmp.Compare(order[a], order[b]) })
	w.Filters = nil
	for _, filter := range saved.Filters {
		if filter.Stream != nil && w.Named(*filter.Stream) == nil {
			continue
		}
		if err := w.AddFilter(filter); err != nil {
			notes = append(notes, fmt.Sprintf("The filter %q is left out: %v.", filter.Expression, err))
		}
	}
	w.A, w.B, w.Bookmarks = saved.MarkerA, saved.MarkerB, slices.Clone(saved.Bookmarks)
	w.view, w.Split, w.Free, w.Columns, w.Times = saved.View, saved.Split, saved.Free, slices.Clone(saved.Columns), saved.Times
	return notes
}

// SetColumn changes one of the list's columns.
func (w *Workspace) SetColumn(name string, change func(*state.Column)) {
	column := painter.Table{Columns: w.Columns}.Setting(name)
	change(&column)
	w.Columns = slices.DeleteFunc(slices.Clone(w.Columns), func(c state.Column) bool { return c.Name == name })
	if column != (state.Column{Name: name}) {
		w.Columns = append(w.Columns, column)
	}
}

// SetBookmark adds a bookmark, or replaces the one at its time.
func (w *Workspace) SetBookmark(bookmark state.Bookmark) {
	w.RemoveBookmark(bookmark.Time)
	w.Bookmarks = append(w.Bookmarks, bookmark)
	slices.SortStableFunc(w.Bookmarks, func(a, b state.Bookmark) int { return cmp.Compare(a.Time, b.Time) })
}

// RemoveBookmark removes the bookmark at a time.
func (w *Workspace) RemoveBookmark(t model.Time) {
	w.Bookmarks = slices.DeleteFunc(slices.Clone(w.Bookmarks), func(b state.Bookmark) bool { return b.Time == t })
}

// Marked returns the span between the markers, if both are set.
func (w *Workspace) Marked() (model.Span, bool) {
	if w.A == nil || w.B == nil {
		return model.NoTime(), false
	}
	return model.Span{First: min(*w.A, *w.B), Last: max(*w.A, *w.B)}, true
}

// MarkedIn returns the span between the markers in a stream's own times, or else all time.
func (w *Workspace) MarkedIn(e *Entry) model.Span {
	if span, marked := w.Marked(); marked {
		return span.Shift(-e.Offset)
	}
	return model.AllTime()
}

// Pin is a place that the strip above the timeline points out, in its stream's own time.
type Pin struct {
	Entry *Entry
	Time  model.Time
	// Label is printable.
	Label string
	Open  func()
}

// Drawn is the lanes that a panel has made under a name.
type Drawn struct {
	Name  string
	Entry *Entry
	Lanes []*engine.Lane
}
