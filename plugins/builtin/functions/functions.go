// Package functions is the plugin that draws function calls as a flame chart.
package functions

import (
	"context"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/tally"
	"github.com/tracefin/tracefin/plugins/internal/thread"
)

const (
	entries = "funcgraph_entry lttng_ust_cyg_profile*:func_entry"
	exits   = "funcgraph_exit lttng_ust_cyg_profile*:func_exit"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "functions", About: "Function calls as a flame chart, with self and total times", Trusted: true, Attach: attach}
}

type analysis struct {
	losses          *lost.Log
	stacks          *thread.Table[stack]
	ofEntry, ofExit fields
	called, resumed *plugins.Field
	// A sum's Extra is its self time.
	sums      tally.Book
	byAddress map[uint64]*tally.Sum
	first     model.Time
}

// fields is kept apart for entries and exits, since a field is quickest on one type.
type fields struct{ function, depth *plugins.Field }

func newFields() fields { return fields{plugins.NewField("func", "addr"), plugins.NewField("depth")} }

func attach(s plugins.Stream) error {
	if !s.Has(entries + " " + exits) {
		return nil
	}
	whole, partial := s.Kind(plugins.Style{Name: "call"}), s.Kind(plugins.Style{Name: "call that the trace holds part of", Hatched: true})
	open := new(int)
	a := &analysis{
		losses: lost.Watch(s), byAddress: map[uint64]*tally.Sum{}, first: s.Span().First,
		ofEntry: newFields(), ofExit: newFields(),
		called: plugins.NewField("calltime"), resumed: plugins.NewField("rettime"),
		stacks: thread.NewTable(func(e *plugins.Event, owner plugins.Owner) *stack {
			lane := s.Lane(plugins.LaneSpec{Name: "functions", Owner: owner, Display: plugins.Prominent})
			return &stack{lane: lane, whole: whole, partial: partial, last: lost.At(e), open: open}
		}),
	}
	s.On(entries, a.enter)
	s.On(exits, a.exit)
	s.OnEnd(func(context.Context, model.Time) {
		for _, one := range a.stacks.All() {
			one.abandon(0)
		}
	})
	a.sums.Offer(s, "Functions", tally.Layout{
		Columns: []string{"Function", "Calls", "Self", "Total", "Longest"}, Note: "Times include sleep. Self leaves out the traced calls within.",
		Extra: func(self int64) plugins.Cell { return plugins.Duration(model.Time(self)) },
	})
	return nil
}

// functionOf returns nil if the event does not name one.
func (a *analysis) functionOf(e *plugins.Event, f fields) *tally.Sum {
	value := f.function.Of(e)
	if value.Kind() == model.KindNone || value.Kind() == model.KindText && len(value.Bytes()) == 0 {
		return nil
	}
	if value.Kind() == model.KindText {
		return a.sums.Of(a.sums.Intern(value.Bytes()))
	}
	sum := a.byAddress[value.Uint()]
	if sum == nil {
		if sum = a.sums.Of(symbolIn(e.Text(), value.Uint())); len(a.byAddress) < tally.MostNames {
			a.byAddress[value.Uint()] = sum
		}
	}
	return sum
}

// symbolIn finds the name in "--> name (depth)" or "<-- name (depth) …".
func symbolIn(text string, address uint64) string {
	if arrow, rest, _ := strings.Cut(text, " "); arrow == "-->" || arrow == "<--" {
		name, _, _ := strings.Cut(rest, " (")
		return name
	}
	return model.AddressValue(address).String()
}

// reach returns an event's stack, without the calls that a loss has put in doubt.
func (a *analysis) reach(e *plugins.Event) *stack {
	s := a.stacks.Of(e)
	if _, crossed := a.losses.Between(s.last, lost.At(e)); crossed {
		s.abandon(0)
	}
	return s
}

// depthOf reports false for LTTng's events, which tell none.
func (f fields) depthOf(e *plugins.Event) (int, bool) {
	depth, told := number.Int(f.depth.Of(e))
	return int(min(max(depth, 0), deepest)), told
}

func (a *analysis) enter(e *plugins.Event) {
	s, function := a.reach(e), a.functionOf(e, a.ofEntry)
	depth, told := a.ofEntry.depthOf(e)
	if told {
		s.abandon(depth)
	} else {
		depth = len(s.frames)
	}
	if s.last = lost.At(e); depth == deepest || *s.open >= mostOpen {
		s.tooDeep++
	} else if function != nil {
		s.push(function, depth, e.Time)
	}
}

func (a *analysis) exit(e *plugins.Event) {
	s, function := a.reach(e), a.functionOf(e, a.ofExit)
	depth, told := a.ofExit.depthOf(e)
	if !told {
		depth = s.depthOf(function)
	}
	if depth == deepest {
		s.tooDeep--
	} else if depth >= 0 {
		s.abandon(depth + 1)
		if top := s.top(); top != nil && top.depth == depth && (function == nil || function == top.function) {
			s.pop(e)
		} else if s.abandon(depth); function != nil {
			// The entry is lost, or tracing_thresh left it out, but the kernel tells how long ago it was.
			length := model.Time(max(a.resumed.Int(e)-a.called.Int(e), 0))
			s.draw(function, depth, max(e.Time.Add(-length), a.first, a.losses.WholeSince(e)), e.Time, s.partial)
		}
	}
	s.last = lost.At(e)
}
