package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// source is a stream that a plugin can read.
type source struct {
	stream *stream.Stream
	// view holds the stream alone, and types those that occur in it.
	view  *stream.View
	types []stream.TypeCount
	// heartbeat tells the watchdog that the plugin is getting somewhere.
	heartbeat func()
	sets      func() []*tables.Set
}

func newSource(all *stream.View, s *stream.Stream, heartbeat func(), sets func() []*tables.Set) *source {
	return &source{stream: s, view: all.Only(s), types: all.TypeCounts(s), heartbeat: heartbeat, sets: sets}
}

func (s *source) Name() string     { return s.stream.Name }
func (s *source) Unit() model.Unit { return s.stream.Unit }
func (s *source) Span() model.Span { return s.view.Extent() }

func (s *source) TaskName(pid model.PID, t model.Time) string { return s.stream.Tasks.Name(pid, t) }

func (s *source) Process(pid model.PID, t model.Time) model.PID {
	return s.stream.Tasks.Process(pid, t)
}

func (s *source) AppendStack(dst []model.Frame, e *plugins.Event) []model.Frame {
	first := len(dst)
	dst = e.AppendStack(dst)
	for i := first; i < len(dst) && e.Stream != nil && e.Stream.Symbols != nil; i++ {
		if frame := &dst[i]; frame.Function == "" {
			// The last is the function that the others were inlined into.
			if symbols := e.Stream.Symbols.Resolve(*frame); len(symbols) > 0 {
				frame.Function = symbols[len(symbols)-1].Function
			}
			s.heartbeat()
		}
	}
	return dst
}

func (s *source) Detail(name string) string {
	for _, detail := range s.stream.Details {
		if detail.Name == name {
			return detail.Value
		}
	}
	return ""
}

func (s *source) Tables() *tables.Set {
	sets := s.sets()
	return sets[slices.IndexFunc(sets, func(set *tables.Set) bool { return set.Stream == s.stream })]
}

func (s *source) FindTable(name string) *table.Table {
	if !isBuiltInTable(name) {
		return nil
	}
	return s.Tables().Named(name)
}

func (s *source) ReplayRows(ctx context.Context, from *table.Table, span model.Span, each func(table.Row)) error {
	partial := from.Schema().Partial
	for _, series := range from.All() {
		for row := range series.Over(span) {
			if s.heartbeat(); ctx.Err() != nil {
				return ctx.Err()
			}
			if partial == nil || !partial(row) {
				each(row)
			}
		}
	}
	return from.Err()
}

func (s *source) Has(events string) bool { return len(s.matching(events)) > 0 }

// matching returns the types that occur and match a list of patterns.
func (s *source) matching(events string) (types []*model.EventType) {
	patterns := strings.Fields(events)
	for _, count := range s.types {
		if slices.ContainsFunc(patterns, count.Type.Matches) {
			types = append(types, count.Type)
		}
	}
	return types
}

func (s *source) Replay(ctx context.Context, span model.Span, cpus []int, events string, each func(*plugins.Event)) error {
	types := s.matching(events)
	if loss := model.Loss(0, 0, 0).Type; slices.Contains(strings.Fields(events), loss.Name) {
		types = append(types, loss)
	}
	if len(types) == 0 {
		return ctx.Err()
	}
	visit := func(e *plugins.Event) {
		s.heartbeat()
		each(e)
	}
	return plugins.ScopeOf(ctx).Events(s.view).Select(model.Selection{Span: &span, CPUs: cpus}).Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
		if slices.Contains(types, t) {
			return visit
		}
		return nil
	}, func(float64) { s.heartbeat() })
}
