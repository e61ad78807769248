// Package plugintest runs a plugin over a trace, for its tests:
//
//	trace, err := loader.Open(t.Context(), "testdata/trace.dat")
//	…
//	result := plugintest.Run(t, myPlugin, trace.Streams()...)
//	spans := result.Lane("requests", plugins.Owner{}).Spans
package plugintest

import (
	"slices"
	"testing"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Result is what a plugin made of some streams. Its methods fail the test if the
// plugin fails, or lacks what they are asked for.
type Result struct {
	t       testing.TB
	view    *stream.View
	results engine.Results
}

// Run runs a plugin over each of some streams, and fails the test if the plugin fails.
func Run(t testing.TB, plugin *plugins.Plugin, streams ...*stream.Stream) *Result {
	t.Helper()
	return RunAfter(t, nil, plugin, streams...)
}

// RunAfter is [Run] for a plugin that reads what some earlier ones make. The result has only its own work.
func RunAfter(t testing.TB, earlier []*plugins.Plugin, plugin *plugins.Plugin, streams ...*stream.Stream) *Result {
	t.Helper()
	r := &Result{t: t, view: stream.NewView(streams, stream.Options{})}
	err := r.view.Index(t.Context())
	if err == nil {
		r.results, err = engine.RunAll(t.Context(), r.view, append(slices.Clip(earlier), plugin), nil)
	}
	r.check(err)
	r.results = slices.DeleteFunc(r.results, func(one *engine.Result) bool { return one.Plugin != plugin })
	return r
}

func (r *Result) check(err error) {
	r.t.Helper()
	if faults := r.results.Faults(); len(faults) > 0 {
		err = faults[0]
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// Lane is the contents of a lane or a counter.
type Lane struct {
	plugins.LaneSpec
	Stream *stream.Stream
	// Spans holds a lane's, row by row, and Steps a counter's.
	Spans  []Span
	Steps  []Step
	Arrows []Arrow
}

// Span is a span with its style.
type Span struct {
	plugins.Span
	Style plugins.Style
}

// Step is a time through which a counter had one level.
type Step struct {
	Start, End model.Time
	Level      float64
}

// Arrow points at a time on its lane.
type Arrow struct {
	From plugins.Point
	To   model.Time
}

// Lanes returns the lanes and counters that are neither empty nor hidden.
func (r *Result) Lanes() (lanes []Lane) {
	for _, result := range r.results {
		for _, made := range result.Lanes {
			lanes = append(lanes, contentsOf(made))
		}
	}
	return lanes
}

// Lane returns the first lane or counter with a name and an owner.
func (r *Result) Lane(name string, owner plugins.Owner) Lane {
	r.t.Helper()
	for _, result := range r.results {
		if i := slices.IndexFunc(result.Lanes, func(l *engine.Lane) bool { return l.Name == name && l.Owner == owner }); i >= 0 {
			return contentsOf(result.Lanes[i])
		}
	}
	r.t.Fatalf("the plugin made no lane %q with that owner", name)
	return Lane{}
}

func contentsOf(made *engine.Lane) Lane {
	lane := Lane{LaneSpec: made.LaneSpec, Stream: made.Stream()}
	for from, to := range made.Arrows(model.AllTime()) {
		lane.Arrows = append(lane.Arrows, Arrow{from, to})
	}
	if made.IsCounter {
		for step := range made.Rows[0].Spans(model.AllTime()) {
			lane.Steps = append(lane.Steps, Step{step.Start, step.End, step.Level()})
		}
		return lane
	}
	for span := range made.Over(model.AllTime()) {
		lane.Spans = append(lane.Spans, Span{span, *made.Style(uint32(span.Kind))})
	}
	return lane
}

// Event is an event with what the plugin makes of it.
type Event struct {
	plugins.Event
	Decoration plugins.Decoration
	Derived    map[string]model.Value
	// Folded is set if the plugin leaves it out of the list.
	Folded bool
}

// Events returns those that pass a filter, in order. The filter sees derived fields.
func (r *Result) Events(filter string) (events []Event) {
	r.t.Helper()
	parsed, err := model.ParseFilter(filter)
	r.check(err)
	decor := r.results.Decor()
	view := r.view.Where(parsed, decor.Derive)
	r.check(view.Index(r.t.Context()))
	for _, row := range view.Rows(0, int(view.RowCount())) {
		decorated := decor.Decorate(&row)
		event := Event{Event: row, Decoration: decorated.Decoration, Derived: map[string]model.Value{}}
		for _, field := range decorated.Derived {
			event.Derived[field.Name] = field.Value
		}
		event.Folded = slices.ContainsFunc(r.results.Working(row.Stream), func(one *engine.Result) bool { return slices.Contains(one.Folded, row.Type) })
		events = append(events, event)
	}
	r.check(nil)
	return events
}

// Row holds the cells of a row by their columns' names. An unknown one is the zero Value.
type Row map[string]model.Value

// Rows returns those of a table that the plugin declared, stream by stream and as they were added.
func (r *Result) Rows(name string) (rows []Row) {
	r.t.Helper()
	found := false
	for _, result := range r.results {
		for _, declared := range result.Declared {
			if declared.Schema().Name != name {
				continue
			}
			found = true
			for cells := range declared.All()[0].Over(model.AllTime()) {
				rows = append(rows, rowOf(declared, cells))
			}
			r.check(declared.Err())
		}
	}
	if !found {
		r.t.Fatalf("the plugin declares no table %q", name)
	}
	return rows
}

func rowOf(from *table.Table, cells table.Row) Row {
	row := Row{}
	for i, column := range from.Schema().Columns {
		switch {
		case cells[i] == table.Null:
		case column.Type == table.Text:
			row[column.Name] = model.TextValue([]byte(from.Text(i, cells[i])))
		case column.Type == table.Float:
			row[column.Name] = model.FloatValue(table.FloatOf(cells[i]))
		default:
			row[column.Name] = model.IntValue(cells[i])
		}
	}
	return row
}

// Table makes the first table with a title.
func (r *Result) Table(title string) plugins.Table {
	r.t.Helper()
	for _, result := range r.results {
		if i := slices.IndexFunc(result.Tables, func(o engine.TableProvider) bool { return o.Title == title }); i >= 0 {
			made, err := result.Tables[i].Build(r.t.Context())
			r.check(err)
			return made
		}
	}
	r.t.Fatalf("the plugin offers no table %q", title)
	return plugins.Table{}
}

// Command runs the first command with a name.
func (r *Result) Command(name string, target plugins.Target) plugins.Answer {
	r.t.Helper()
	for _, result := range r.results {
		if i := slices.IndexFunc(result.Commands, func(c engine.Command) bool { return c.Name == name }); i >= 0 {
			answer, err := result.Commands[i].Run(r.t.Context(), target)
			r.check(err)
			return answer
		}
	}
	r.t.Fatalf("the plugin offers no command %q", name)
	return plugins.Answer{}
}
