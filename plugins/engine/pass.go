package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// pass is one trip through a stream, for some trusted plugins or for one other.
type pass struct {
	members []*attachment
	// losses holds the gaps that the members have yet to be told of.
	losses []plugins.Loss
	// active counts the members that have handlers for events and still want them.
	active int
	stop   context.CancelFunc
}

func (p *pass) run(ctx context.Context, view *stream.View, progress stream.Progress) {
	if len(p.members) == 0 {
		return
	}
	first := p.members[0]
	if first.plugin.Trusted {
		p.feed(ctx, view, progress)
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first.run(first.handler.Load, func() {
		p.feed(ctx, view, func(done float64) {
			first.noteProgress()
			progress(done)
		})
	})
}

// feed ignores errors, which come only of a context that has ended.
func (p *pass) feed(ctx context.Context, view *stream.View, progress stream.Progress) {
	for _, a := range p.members {
		if len(a.onLoss) > 0 && p.losses == nil {
			p.losses = lossesOf(a.Tables())
			a.Fail(a.Tables().Err())
		}
		if len(a.handlers) > 0 && a.listens() {
			p.active++
		}
	}
	if p.active > 0 {
		var events context.Context
		events, p.stop = context.WithCancel(ctx)
		_ = plugins.ScopeOf(ctx).Events(view).Visit(events, p.visitorOf, progress)
		p.stop()
	}
	p.dispatchLosses(model.MaxTime)
	for _, a := range p.members {
		for _, handle := range a.onEnd {
			if ctx.Err() == nil && a.err() == nil {
				a.call(addressOf(handle), func() { handle(ctx, a.Span().Last) })
			}
		}
	}
}

// listener is one handler of one plugin.
type listener struct {
	*attachment
	handle  func(*plugins.Event)
	address uintptr
}

// dispatch is [attachment.call] without a closure, since every event passes here.
func (l *listener) dispatch(e *plugins.Event) {
	returned := false
	defer func() {
		if !returned {
			l.blame(recover())
		}
	}()
	l.noteCall(l.address)
	l.handle(e)
	returned = true
}

func (p *pass) visitorOf(_ *stream.Stream, t *model.EventType) stream.Visitor {
	var listeners []listener
	for _, a := range p.members {
		for _, handle := range a.handlers[t] {
			listeners = append(listeners, listener{a, handle, addressOf(handle)})
		}
	}
	if len(listeners) == 0 {
		return nil
	}
	return func(e *plugins.Event) {
		if len(p.losses) > 0 {
			p.dispatchLosses(e.Time)
		}
		for i := range listeners {
			if l := &listeners[i]; l.listens() {
				if l.dispatch(e); !l.listens() {
					p.retire()
				}
			}
		}
	}
}

// retire ends the pass once no member wants more.
func (p *pass) retire() {
	if p.active--; p.active == 0 {
		p.stop()
	}
}

// dispatchLosses passes on those that began before t.
func (p *pass) dispatchLosses(t model.Time) {
	for ; len(p.losses) > 0 && p.losses[0].Span.First < t; p.losses = p.losses[1:] {
		loss := p.losses[0]
		for _, a := range p.members {
			for _, handle := range a.onLoss {
				if a.listens() {
					a.call(addressOf(handle), func() { handle(loss) })
				}
			}
		}
	}
}

func (a *attachment) listens() bool { return a.fault.Load() == nil }

func (a *attachment) call(address uintptr, handle func()) {
	defer a.catch()
	a.noteCall(address)
	handle()
}

func (a *attachment) noteCall(address uintptr) {
	if !a.plugin.Trusted {
		a.handler.Store(address)
		a.heartbeats.Add(1)
	}
}

// lossesOf returns the rows of a stream's table of gaps by their start, each for one CPU.
func lossesOf(set *tables.Set) (losses []plugins.Loss) {
	for _, series := range set.Tables[tables.Gaps].All() {
		for row := range series.Over(model.AllTime()) {
			gap := tables.GapOf(row)
			loss := plugins.Loss{CPU: gap.CPU, Reason: gap.Reason, Span: model.Span{First: gap.Start, Last: gap.End}}
			if gap.CPU != model.AllCPUs {
				losses = append(losses, loss)
				continue
			}
			for _, cpu := range set.Stream.CPUs {
				loss.CPU = cpu.Number
				losses = append(losses, loss)
			}
		}
	}
	slices.SortStableFunc(losses, func(a, b plugins.Loss) int {
		return cmp.Or(cmp.Compare(a.Span.First, b.Span.First), cmp.Compare(a.CPU, b.CPU))
	})
	return losses
}
