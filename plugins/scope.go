package plugins

import (
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Scope is the part of a stream that a report is asked about: in the window, what the
// filters and the markers leave. The user is told of whatever a report asks it for.
type Scope interface {
	// Rows returns the times that a row must touch, and a test that it must pass besides, or nil.
	Rows(from table.Source) (model.Span, table.Predicate)
	// Events returns those of a view of one whole stream.
	Events(whole *stream.View) *stream.View
}

type scopeKey struct{}

// WithScope returns a context in which reports and [Source.Replay] keep to a scope.
func WithScope(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// ScopeOf returns a context's scope, or else that of the whole trace.
func ScopeOf(ctx context.Context) Scope {
	if scope, found := ctx.Value(scopeKey{}).(Scope); found {
		return scope
	}
	return wholeTrace{}
}

// Narrow returns the rows that a report is asked about. The filters name their columns.
func Narrow(ctx context.Context, from table.Source) table.Source {
	times, where := ScopeOf(ctx).Rows(from)
	if times == model.AllTime() && where == nil {
		return from
	}
	return table.Select(from, times, where)
}

type wholeTrace struct{}

func (wholeTrace) Rows(table.Source) (model.Span, table.Predicate) { return model.AllTime(), nil }
func (wholeTrace) Events(whole *stream.View) *stream.View          { return whole }
