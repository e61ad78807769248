// Package syscalls is the plugin that draws system calls.
package syscalls

import (
	"context"
	"image/color"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/tally"
	"github.com/tracefin/tracefin/plugins/internal/thread"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "syscalls", About: "Each task's system calls, with their times and errors", Trusted: true, Attach: attach}
}

type analysis struct {
	catalogue
	stream                 plugins.Stream
	losses                 *lost.Log
	tasks                  *thread.Table[task]
	result                 *plugins.Field
	hasExits               bool
	done, failed, unending plugins.Kind
}

type task struct {
	owner  plugins.Owner
	lane   plugins.Lane
	compat bool
	// open is the call that it is in, or nil.
	open    *call
	entered lost.Mark
	// A stream with both families of events has each entry and exit twice. twice is set
	// from a second entry to a second exit, where repeats notes how long the call took.
	twice   bool
	took    model.Time
	repeats plugins.Lane
}

func attach(s plugins.Stream) error {
	a := &analysis{catalogue: newCatalogue(s), stream: s, result: plugins.NewField("ret")}
	a.hasExits = s.Has(a.exits)
	s.Derive(a.exits, "errno", a.errnoAt)
	if !s.Has(a.entries) {
		return nil
	}
	a.losses = lost.Watch(s)
	a.tasks = thread.NewTable(func(_ *plugins.Event, owner plugins.Owner) *task {
		return &task{owner: owner, lane: s.Lane(plugins.LaneSpec{Name: "system calls", Owner: owner})}
	})
	a.done = s.Kind(plugins.Style{Name: "system call", Color: color.RGBA{R: 0x86, G: 0xc8, B: 0xdc, A: 0xff}})
	a.failed = s.Kind(plugins.Style{Name: "failed system call", Color: color.RGBA{R: 0xf2, G: 0x8f, B: 0x7c, A: 0xff}, Hatched: true})
	a.unending = s.Kind(plugins.Style{Name: "system call with no exit", Color: color.RGBA{R: 0xb9, G: 0xc4, B: 0xce, A: 0xff}})
	s.On(a.entries, a.enter)
	s.On(a.exits, a.exit)
	s.OnEnd(a.end)
	s.Derive(a.exits, "duration", a.durationAt)
	a.sums.Offer(s, "System calls", tally.Layout{
		Columns: []string{"Call", "Count", "Errors", "Total", "Worst"}, Extra: plugins.Count, Note: "From entry to exit, asleep or not.",
	})
	return nil
}

// reach returns an event's task, without a call that a loss has put in doubt.
func (a *analysis) reach(e *plugins.Event) *task {
	t := a.tasks.Of(e)
	if t.open != nil {
		if cut, crossed := a.losses.Between(t.entered, lost.At(e)); crossed {
			a.abandon(t, cut)
		}
	}
	return t
}

// abandon draws a task's call, if it is in one, up to the last time that it is known to last.
func (a *analysis) abandon(t *task, end model.Time) {
	if t.open != nil {
		if !a.hasExits || !t.open.returns() {
			end = t.entered.Time
		}
		t.lane.Add(plugins.Span{Start: t.entered.Time, End: end, Kind: a.unending, Label: t.open.Name})
	}
	t.open, t.twice = nil, false
}

func (a *analysis) enter(e *plugins.Event) {
	t := a.reach(e)
	c := a.callOf(e, &t.compat)
	if t.open != nil && !t.twice && t.open.raw != c.raw && t.open.sameAs(c) {
		if t.twice = true; !c.raw {
			t.open = c
		}
		return
	}
	a.abandon(t, t.entered.Time)
	t.open, t.entered = c, lost.At(e)
}

func (a *analysis) exit(e *plugins.Event) {
	t := a.reach(e)
	if t.open == nil && t.twice {
		a.repeat(t, e)
	}
	if t.open == nil || !t.open.sameAs(a.callOf(e, &t.compat)) {
		a.abandon(t, t.entered.Time)
		return
	}
	span := plugins.Span{Start: t.entered.Time, End: max(e.Time, t.entered.Time), Kind: a.done, Label: t.open.Name}
	if errno := a.errnoOf(e); errno != 0 && t.open.returns() {
		span.Kind, span.Label = a.failed, a.failureLabel(t.open, errno)
		t.open.Extra++
	}
	t.lane.Add(span)
	t.open.Add(span.Start, e, span.End-span.Start)
	t.open, t.took = nil, span.End-span.Start
}

func (a *analysis) repeat(t *task, e *plugins.Event) {
	if _, crossed := a.losses.Between(t.entered, lost.At(e)); crossed {
		return
	}
	if t.repeats == nil {
		t.repeats = a.stream.Lane(plugins.LaneSpec{Name: "second exits", Owner: t.owner, Display: plugins.Hidden})
	}
	t.repeats.Add(plugins.Span{Start: e.Time, End: e.Time, Value: int64(t.took)})
}

func (a *analysis) end(_ context.Context, end model.Time) {
	for _, t := range a.tasks.All() {
		a.abandon(t, a.losses.Until(t.entered, end))
	}
}

func (a *analysis) errnoOf(e *plugins.Event) int64 {
	if result, _ := number.Int(a.result.Of(e)); -maxErrno <= result && result < 0 {
		return -result
	}
	return 0
}

func (a *analysis) errnoAt(e *plugins.Event) model.Value {
	if errno := a.errnoOf(e); errno != 0 {
		return model.TextValue([]byte(errnoName(a.machine, errno)))
	}
	return model.Value{}
}

func (a *analysis) durationAt(e *plugins.Event) model.Value {
	t, now := a.tasks.Find(e), model.Span{First: e.Time, Last: e.Time}
	if t == nil {
		return model.Value{}
	}
	for span := range t.lane.Over(now) {
		if span.End == e.Time && span.Kind != a.unending {
			return model.IntValue(int64(span.End - span.Start))
		}
	}
	if t.repeats != nil {
		for span := range t.repeats.Over(now) {
			return model.IntValue(span.Value)
		}
	}
	return model.Value{}
}
