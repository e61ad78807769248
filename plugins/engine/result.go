package engine

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Result is what one plugin made of one stream. It is safe for concurrent use.
type Result struct {
	Plugin *plugins.Plugin
	Stream *stream.Stream
	// Lanes leaves out those that are hidden or empty.
	Lanes    []*Lane
	Tables   []TableProvider
	Commands []Command
	// Declared holds the tables that it declared and filled.
	Declared []*table.Table
	// Folded holds the types to leave out of the list.
	Folded []*model.EventType
	// HasHandlers is set if it went through the stream before it offered anything.
	HasHandlers bool

	decorators map[*model.EventType][]func(*plugins.Event) plugins.Decoration
	derived    map[*model.EventType][]stream.Derived
	watch      *watch
	usage      *usage
}

// TableProvider is a table that can be made.
type TableProvider struct {
	Title string
	Build func(context.Context) (plugins.Table, error)
}

// Command is a plugin's command.
type Command struct {
	Name string
	Run  func(context.Context, plugins.Target) (plugins.Answer, error)
}

func (a *attachment) result() *Result {
	r := &Result{Plugin: a.plugin, Stream: a.stream, watch: a.watch, usage: a.usage, HasHandlers: len(a.handlers)+len(a.onEnd) > 0}
	if a.err() != nil {
		return r
	}
	var lanes []*Lane
	for _, finish := range a.drawings {
		if lane := newLane(r, finish(a.Span().Last)); lane.Display != plugins.Hidden && (lane.Len() > 0 || lane.arrows != nil) {
			lanes = append(lanes, lane)
		}
	}
	var declared []*table.Table
	for _, t := range a.declared {
		declared = append(declared, t.close())
	}
	if a.Fail(a.store.Err()); a.err() != nil {
		return r
	}
	r.Lanes, r.Declared = lanes, declared
	r.Tables, r.Commands, r.Folded, r.decorators, r.derived = a.tables, a.commands, a.folded, a.decorators, a.derived
	return r
}

// Err returns why the plugin is switched off, or nil. A decorator, a table or a
// command can cause that at any time.
func (r *Result) Err() error { return r.watch.err() }

// Decorates reports whether the plugin changes how any event reads.
func (r *Result) Decorates() bool { return len(r.decorators)+len(r.derived) > 0 }

// Idle reports whether the plugin found nothing to do in the stream.
func (r *Result) Idle() bool {
	return !r.Decorates() && len(r.Lanes)+len(r.Declared)+len(r.Tables)+len(r.Commands)+len(r.Folded) == 0
}

// Results is those of any plugins on any streams.
type Results []*Result

// Working returns those of one stream that have not failed.
func (rs Results) Working(s *stream.Stream) Results {
	return slices.DeleteFunc(slices.Clone(rs), func(r *Result) bool { return r.Stream != s || r.Err() != nil })
}

// Declared returns the tables of the working plugins on one stream.
func (rs Results) Declared(s *stream.Stream) (all []*table.Table) {
	for _, r := range rs.Working(s) {
		all = append(all, r.Declared...)
	}
	return all
}

// Faults returns an error for each plugin that failed, once for each cause.
func (rs Results) Faults() (faults []error) {
	seen := map[string]bool{}
	for _, r := range rs {
		if err := r.Err(); err != nil {
			if fault := r.watch.explain(err); !seen[fault.Error()] {
				faults, seen[fault.Error()] = append(faults, fault), true
			}
		}
	}
	return faults
}
