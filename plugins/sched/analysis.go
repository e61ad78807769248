package sched

import (
	"context"
	"fmt"
	"iter"

	"github.com/tracefin/tracefin/internal/ranking"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/describe"
)

// analysis is the plugin on one stream. The waits are kept only as spans of the
// tasks' lanes, where each takes a few bytes.
type analysis struct {
	stream  plugins.Stream
	states  *stateLanes
	tracker *tracker

	worst     *ranking.Top[Wait]
	histogram histogram
}

// mostRows is the length of a table of the worst waits.
const mostRows = 500

func (a *analysis) record(w Wait) {
	a.worst.Add(w)
	a.histogram.add(w.Latency())
}

// waitsOf yields those of a task that touch a span. They lack what [complete] adds.
func (a *analysis) waitsOf(pid model.PID, times model.Span) iter.Seq[Wait] {
	return func(yield func(Wait) bool) {
		one := a.tracker.tasks[pid]
		if one == nil || one.lane == nil {
			return
		}
		for span := range one.lane.Over(times) {
			if span.Kind == a.states.wait && !yield(waitOf(pid, span)) {
				return
			}
		}
	}
}

func (a *analysis) latencyAt(e *plugins.Event) model.Value {
	for w := range a.waitsOf(pidIn(a.tracker.next, e), model.Span{First: e.Time, Last: e.Time}) {
		if w.Ran == e.Time && w.CPU == e.CPU {
			return model.IntValue(int64(w.Latency()))
		}
	}
	return model.Value{}
}

// waitAt returns the wait that a user means by a target, or else a sentence. That of
// a switch or a wake-up is the one it ends or starts; otherwise it is the task's last.
func (a *analysis) waitAt(ctx context.Context, target plugins.Target) (w Wait, otherwise string, err error) {
	pid, at := target.PID, target.Time
	if e := target.Event; e != nil {
		f := newFields()
		switch e.Type.Name {
		case switchEvent:
			if next := pidIn(f.next, e); next > model.Idle && target.CPU == e.CPU && (target.PID == e.PID || target.PID <= model.Idle) {
				pid = next
			}
		case wakingEvent, wakeupEvent, newEvent:
			return a.waitFrom(ctx, pidIn(f.woken, e), e.Time)
		}
	}
	if pid <= model.Idle {
		return w, "No task is there. Ask on a task's bar or lane, or on a switch or a wake-up.", nil
	}
	found := false
	for span := range lookBack(at, a.stream.Span().First) {
		for w = range a.waitsOf(pid, span) {
			found = true
		}
		if found {
			return a.complete(ctx, w)
		}
	}
	return w, fmt.Sprintf("The trace shows no wake-up of %s before that.", taskLabel(a.stream, pid, at)), nil
}

// waitFrom returns the wait that a wake-up of a task set off, or fell in.
func (a *analysis) waitFrom(ctx context.Context, pid model.PID, t model.Time) (w Wait, otherwise string, err error) {
	for w = range a.waitsOf(pid, model.Span{First: t, Last: model.MaxTime}) {
		if w, _, err = a.complete(ctx, w); err != nil || w.Waker.Time <= t {
			return w, "", err
		}
		break
	}
	return w, "That wake-up started no wait: the task was running, or is not seen to run after it.", nil
}

// complete reads a wait's target and waker from the events again.
func (a *analysis) complete(ctx context.Context, w Wait) (_ Wait, otherwise string, err error) {
	w.Target, w.Waker = -1, plugins.Point{Time: w.Woken, CPU: -1, PID: model.NoPID}
	f := newFields()
	for span := range lookBack(w.Woken, a.stream.Span().First) {
		var waking *plugins.Point
		// A task is woken only after it has got a CPU, so nothing before that matters.
		bounded := !a.stream.Has(wakingEvent)
		err = a.stream.Replay(ctx, span, nil, Events+" "+lossEvent, func(e *plugins.Event) {
			here := pointOf(e)
			switch name := e.Type.Name; {
			case e.IsLoss():
				waking, bounded = nil, true
			case name == switchEvent:
				if pidIn(f.next, e) == w.PID && e.Time < w.Woken {
					waking, bounded = nil, true
				}
			case pidIn(f.woken, e) != w.PID:
			case name == wakingEvent && e.Time < w.Woken:
				waking, bounded = &here, true
			case e.Time < w.Woken:
				waking, bounded = nil, true
			default:
				if w.Target, w.Waker = f.targetOf(e), here; name == wakingEvent {
					waking = &here
				}
				if bounded = bounded || name != wakeupEvent; waking != nil {
					w.Waker = *waking
				}
			}
		})
		if bounded || err != nil {
			break
		}
	}
	return w, "", err
}

func (a *analysis) whyLate(ctx context.Context, target plugins.Target) (plugins.Answer, error) {
	w, otherwise, err := a.waitAt(ctx, target)
	if otherwise != "" || err != nil {
		return plugins.Answer{Text: otherwise}, err
	}
	answer, err := a.answer(ctx, w)
	answer.Place = w.place()
	return answer, err
}

func (a *analysis) answer(ctx context.Context, w Wait) (plugins.Answer, error) {
	why, err := Explain(ctx, a.stream, w)
	if err != nil {
		return plugins.Answer{}, err
	}
	return why.Answer(), nil
}

func (a *analysis) goToWaker(ctx context.Context, target plugins.Target) (plugins.Answer, error) {
	w, otherwise, err := a.waitAt(ctx, target)
	if otherwise != "" || err != nil {
		return plugins.Answer{Text: otherwise}, err
	}
	return plugins.Answer{Place: placeOf(w.Waker)}, nil
}

func (w Wait) place() *plugins.Place {
	return &plugins.Place{Start: w.Woken, End: w.Ran, CPU: w.CPU, PID: w.PID}
}

func placeOf(p plugins.Point) *plugins.Place {
	return &plugins.Place{Start: p.Time, End: p.Time, CPU: p.CPU, PID: p.PID}
}

// lookBack yields ever longer spans that end at t, until one reaches the start.
func lookBack(t, start model.Time) iter.Seq[model.Span] {
	return func(yield func(model.Span) bool) {
		for length := model.Time(1e6); ; length = min(length, model.MaxTime/8) * 8 {
			span := model.Span{First: t.Add(-length), Last: t}
			if !yield(span) || span.First <= start || length > model.MaxTime/8 {
				return
			}
		}
	}
}

func taskLabel(s plugins.Source, pid model.PID, t model.Time) string {
	return labelOf(s.TaskName(pid, t), pid)
}

func labelOf(name string, pid model.PID) string {
	switch pid {
	case model.NoPID:
		return "an unknown task"
	case model.Idle:
		return "the idle task"
	default:
		return describe.Task(name, pid)
	}
}
