package sched

import (
	"cmp"
	"context"
	"iter"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/interrupt"
)

// handlerReach is how far before a moment a handler that runs in it may have begun.
const handlerReach model.Time = 100e6

type rankedTask struct {
	pid      model.PID
	priority int
}

// change is an event after which someone else may have a CPU.
type change struct {
	time model.Time
	// running is the task that was, and next the one that a switch brings in.
	running, next rankedTask
	isLoss        bool
	isSwitch      bool
	edge          interrupt.Edge
}

// mostOpen bounds the handlers that entries with no exits pile up.
const mostOpen = 64

// occupancy is who has one CPU.
type occupancy struct {
	task rankedTask
	hard []string
	// soft holds the softirq that each task is in the middle of.
	soft map[model.PID]string
}

func (o *occupancy) apply(c change) {
	switch {
	case c.isLoss:
		o.hard = nil
		clear(o.soft)
	case c.isSwitch:
		o.task, o.hard = c.next, nil
	case c.edge.Soft && c.edge.Enters:
		// Softirqs run once the interrupt's own handlers are done, though some
		// kernels record its exit only after them.
		if len(o.soft) >= mostOpen {
			clear(o.soft)
		}
		o.soft[c.running.pid], o.hard = c.edge.Name, nil
	case c.edge.Soft:
		delete(o.soft, c.running.pid)
	case c.edge.Enters:
		o.hard = append(o.hard[max(len(o.hard)-mostOpen, 0):], c.edge.Name)
	case len(o.hard) > 0:
		o.hard = o.hard[:len(o.hard)-1]
	}
}

// handler returns the one that is running, or a zero Holder.
func (o *occupancy) handler() Holder {
	if len(o.hard) > 0 {
		return Holder{Kind: InterruptHolder, Name: o.hard[len(o.hard)-1], PID: model.NoPID}
	}
	if name := o.soft[o.task.pid]; name != "" {
		return Holder{Kind: SoftirqHolder, Name: name, PID: model.NoPID}
	}
	return Holder{}
}

// changes passes on those of one CPU in a span, in order.
func (x explainer) changes(ctx context.Context, span model.Span, cpu int, each func(change)) error {
	const others = lossEvent + " " + interrupt.Events
	if x.interrupts == nil || x.interrupts == x.stream {
		return replayChanges(ctx, x.stream, span, cpu, switchEvent+" "+others, each)
	}
	var switchesErr error
	next, stop := iter.Pull(func(yield func(change) bool) {
		wanted := true
		switchesErr = replayChanges(ctx, x.stream, span, cpu, switchEvent, func(c change) { wanted = wanted && yield(c) })
	})
	defer stop()
	pending, more := next()
	err := replayChanges(ctx, x.interrupts, span, cpu, others, func(c change) {
		for ; more && pending.time < c.time; pending, more = next() {
			each(pending)
		}
		each(c)
	})
	for ; more; pending, more = next() {
		each(pending)
	}
	return cmp.Or(err, switchesErr)
}

func replayChanges(ctx context.Context, from plugins.Source, span model.Span, cpu int, events string, each func(change)) error {
	f, edges := newFields(), interrupt.NewReader()
	return from.Replay(ctx, span, []int{cpu}, events, func(e *plugins.Event) {
		switch {
		case e.IsLoss():
			each(change{time: e.Time, isLoss: true})
		case e.Type.Name == switchEvent:
			each(change{time: e.Time, running: f.previousTask(e), next: f.nextTask(e), isSwitch: true})
		default:
			each(change{time: e.Time, running: rankedTask{pid: e.PID}, edge: edges.Read(e)})
		}
	})
}

func (f *fields) previousTask(e *plugins.Event) rankedTask {
	return rankedTask{pidIn(f.prev, e), f.priority(f.prevPriority, e)}
}

func (f *fields) nextTask(e *plugins.Event) rankedTask {
	return rankedTask{pidIn(f.next, e), f.priority(f.nextPriority, e)}
}
