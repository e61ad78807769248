package workspace

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// MaxPanes is how many streams a split view has room for.
const MaxPanes = 4

// Pane is what one timeline and its list show.
type Pane struct {
	// Entry is the one stream of a split view's pane, and nil for the merged one.
	Entry  *Entry
	Groups []painter.Group
	// Whole holds all the events of the pane's streams, and Graph and List those
	// that pass the filters.
	Whole, Graph, List *stream.View
	// Numbering differs between two panes whose lists number their rows differently.
	Numbering string
}

// Stage is a view that needs indexing, and what to call the job.
type Stage struct {
	Doing string
	View  *stream.View
}

// viewKey says how a view is derived from a stream's base. A view is kept for as
// long as something shows it, so only a change of its own conditions costs a pass.
type viewKey struct {
	source *stream.Stream
	filter string
	// task is NoPID for a view that follows none.
	task   model.PID
	search Search
	// offset matters only to a search of the times.
	offset model.Time
	// generation is the stream's count, if the conditions see what plugins make of events.
	generation int
}

// builder makes the views of one rebuild.
type builder struct {
	*Workspace
	kept         map[viewKey]*stream.View
	filters      []*stream.View
	tasks, found []*stream.View
}

// Rebuild makes the panes from the entries, filters and search. It decodes
// nothing: see [Workspace.Stages].
func (w *Workspace) Rebuild() {
	w.TakeTables()
	w.settleResults()
	b := &builder{Workspace: w, kept: map[viewKey]*stream.View{}}
	var each []*Pane
	for _, entry := range w.Entries {
		if !entry.Hidden {
			each = append(each, b.pane(entry))
		}
	}
	none := w.base.Only(nil)
	w.derived, w.Merged, w.Hits = b.kept, mergePanes(none, each), nil
	w.Panes = slices.DeleteFunc(each, func(p *Pane) bool { return len(p.Entry.Source.CPUs) == 0 })
	if w.Panes = w.Panes[:min(len(w.Panes), MaxPanes)]; !w.Split || len(w.Panes) == 0 {
		w.Panes = []*Pane{w.Merged}
	}

	var wholes []*stream.View
	for _, entry := range w.Entries {
		wholes = append(wholes, w.Whole(entry))
	}
	w.stages = []Stage{{"loading", none.Merge(wholes...)}}
	if len(b.filters) > 0 {
		w.stages = append(w.stages, Stage{"filtering", w.Merged.List}, Stage{"filtering", w.Merged.Graph})
	}
	for _, task := range b.tasks {
		w.stages = append(w.stages, Stage{"following a task", task})
	}
	if w.Search.Text != "" {
		w.Hits = none.Merge(b.found...)
		w.stages = append(w.stages, Stage{"searching", w.Hits})
	}
}

// Stages returns the views to index, in order: each narrows one before it.
func (w *Workspace) Stages() []Stage { return w.stages }

// Busy returns the first stage that is not yet indexed.
func (w *Workspace) Busy() (Stage, bool) {
	if i := slices.IndexFunc(w.stages, func(s Stage) bool { return s.View.Progress() < 1 }); i >= 0 {
		return w.stages[i], true
	}
	return Stage{}, false
}

func mergePanes(none *stream.View, panes []*Pane) *Pane {
	merged := &Pane{}
	var wholes, graphs, lists []*stream.View
	for _, pane := range panes {
		merged.Numbering += pane.Numbering
		merged.Groups = append(merged.Groups, pane.Groups...)
		wholes, graphs, lists = append(wholes, pane.Whole), append(graphs, pane.Graph), append(lists, pane.List)
	}
	merged.Whole, merged.Graph, merged.List = none.Merge(wholes...), none.Merge(graphs...), none.Merge(lists...)
	return merged
}

func (b *builder) view(key viewKey, derive func() *stream.View) *stream.View {
	if b.kept[key] == nil {
		if b.kept[key] = b.derived[key]; b.kept[key] == nil {
			b.kept[key] = derive()
		}
	}
	return b.kept[key]
}

func (b *builder) filtered(entry *Entry, target state.Target) (viewKey, *stream.View) {
	key, whole := viewKey{source: entry.Source, filter: b.expressionFor(entry, target), task: model.NoPID}, b.base.Only(entry.Source)
	filter, err := model.ParseFilter(key.filter)
	if key.filter == "" || err != nil { // AddFilter has seen to it that there is none.
		return key, whole
	}
	var derive stream.Deriver
	if b.Decor.Matters(filter) {
		derive, key.generation = b.Decor.Derive, entry.generation
	}
	view := b.view(key, func() *stream.View { return whole.Where(filter, derive) })
	b.filters = append(b.filters, view)
	return key, view
}

func (b *builder) pane(entry *Entry) *Pane {
	graphKey, graph := b.filtered(entry, state.Graph)
	listKey, list := b.filtered(entry, state.List)
	pane := &Pane{Entry: entry, Whole: b.Whole(entry), Graph: graph.Shift(entry.Offset), List: list.Shift(entry.Offset)}
	pane.Numbering = fmt.Sprintf("%d %d %d %q;", entry.Color, entry.Offset, listKey.generation, listKey.filter)
	group := painter.Group{
		Stream: entry.Source, Name: entry.Label, Color: entry.Color, View: pane.Graph, Offset: entry.Offset,
		Others: b.base, Collapsed: entry.Collapsed, Filtered: graphKey.filter != "", Tables: entry.Tables, ByName: b.nameColors(),
	}
	for _, lane := range entry.LaneList() {
		made := painter.CPULane(lane.Number)
		if made.Lane = lane; lane.Kind == state.TaskLane {
			key := graphKey
			key.task = model.PID(lane.Number)
			made.Task = b.view(key, func() *stream.View { return graph.Follow(key.task) }).Shift(entry.Offset)
			b.tasks = append(b.tasks, made.Task)
		}
		made.Label = entry.LaneLabel(lane)
		group.Lanes = append(group.Lanes, made)
	}
	b.addPluginLanes(&group, entry)
	b.addDrawnLanes(&group, entry)
	pane.Groups = []painter.Group{group}
	if b.Search.Text != "" {
		key := listKey
		if key.search = b.Search; b.Search.Column == painter.TimeColumn {
			key.offset = entry.Offset
		} else if b.Search.Column == "" || b.Search.Column == painter.InfoColumn {
			key.generation = entry.generation
		}
		hits := b.view(key, func() *stream.View { return b.Search.in(pane.List, entry.Label, b.wording()).Shift(-entry.Offset) })
		b.found = append(b.found, hits.Shift(entry.Offset))
	}
	return pane
}

// TaskLabel returns a task's latest name and its pid, printable.
func TaskLabel(s *stream.Stream, pid model.PID) string {
	return describe.Task(model.Printable(s.Tasks.Name(pid, model.MaxTime)), pid)
}

func (w *Workspace) wording() painter.Wording {
	wording := painter.Wording{Decor: w.Decor, Tables: map[*stream.Stream]*tables.Set{}}
	for _, e := range w.Entries {
		wording.Tables[e.Source] = e.Tables
	}
	return wording
}

// Table returns how a pane's list reads.
func (w *Workspace) Table(pane *Pane) painter.Table {
	table := painter.Table{View: pane.List, Groups: pane.Groups, Columns: w.Columns, Wording: w.wording()}
	switch {
	case w.Times == state.SinceMarkerA && w.A != nil:
		table.Times, table.Origin = w.Times, *w.A
	case w.Times == state.SinceMarkerB && w.B != nil:
		table.Times, table.Origin = w.Times, *w.B
	case w.Times == state.SincePrevious:
		table.Times = w.Times
	}
	return table
}

// Scene returns what a pane's timeline shows, but for its overview.
func (w *Workspace) Scene(pane *Pane) painter.Scene {
	scene := painter.Scene{Groups: pane.Groups, Unit: stream.UnitOf(pane.Whole.Streams()), Viewport: w.Viewport(pane), Marks: w.Marks, Wording: w.wording()}
	for _, pin := range w.Pins {
		scene.Pins = append(scene.Pins, painter.Pin{Time: pin.Time.Add(pin.Entry.Offset), Label: pin.Label})
	}
	if row := w.Selected; w.IsFree(pane) && row != nil && row.Stream != pane.Entry.Source {
		scene.Selected = nil
	}
	for _, group := range w.Merged.Groups {
		scene.WideGutter = scene.WideGutter || slices.ContainsFunc(group.Lanes, func(lane painter.Lane) bool { return painter.NeedsWideGutter(lane.Lane) })
	}
	switch {
	case len(pane.Groups) == 0:
		scene.Empty = "Every stream is hidden. Show one in the Streams panel (Ctrl+B)."
	case pane.Whole.Extent().Empty() && !w.Live && pane.Whole.Progress() == 1:
		scene.Empty = "This trace holds no events. Record it again with some enabled, such as sched_switch."
	}
	return scene
}
