package sched

import (
	"context"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// maxWakers ends a chain, which two tasks that take turns would lead to the trace's start.
const maxWakers = 8

// chain follows the wakers back to an interrupt, whose cause the scheduler does not tell.
func (x explainer) chain(ctx context.Context, w Wait) (wakers []Waker, err error) {
	for found := true; found && len(wakers) < maxWakers; {
		waker := Waker{
			Point: w.Waker, Comm: x.stream.TaskName(w.Waker.PID, w.Waker.Time),
			Woke: w.PID, WokeComm: x.stream.TaskName(w.PID, w.Ran), Latency: w.Latency(),
		}
		if waker.Interrupt, err = x.interruptAt(ctx, w.Waker); err != nil {
			return nil, err
		}
		if wakers = append(wakers, waker); waker.Interrupt != "" || waker.PID <= model.Idle {
			break
		}
		if w, found, err = x.lastWait(ctx, waker.PID, waker.Time); err != nil {
			return nil, err
		}
	}
	return wakers, nil
}

// interruptAt names the handler that a wake-up was recorded in, or returns "".
func (x explainer) interruptAt(ctx context.Context, at plugins.Point) (name string, err error) {
	flags := ""
	err = x.stream.Replay(ctx, model.Span{First: at.Time, Last: at.Time}, []int{at.CPU}, wakeEvents, func(e *plugins.Event) { flags = e.Flags() })
	// The letter's place differs between kernels, and no other column uses these.
	inHard, inSoft := strings.ContainsAny(flags, "hHzZ"), strings.Contains(flags, "s")
	if err != nil || flags != "" && !inHard && !inSoft {
		return "", err
	}
	o := occupancy{soft: map[model.PID]string{}}
	err = x.changes(ctx, model.Span{First: at.Time.Add(-handlerReach), Last: at.Time}, at.CPU, o.apply)
	o.task.pid = at.PID
	switch h := o.handler(); {
	case inHard && h.Kind != InterruptHolder:
		return "an interrupt", err
	case inSoft && x.interrupts == nil:
		return "a softirq", err
	default:
		return h.Name, err
	}
}

// lastWait returns the last one of a task that ended by time t. It reports false
// if there is none, or events were lost since.
func (x explainer) lastWait(ctx context.Context, pid model.PID, t model.Time) (last Wait, found bool, err error) {
	f, hasWakeups := newFields(), x.stream.Has(wakeupEvent)
	for span := range lookBack(t, x.stream.Span().First) {
		var (
			pending             Wait
			isPending, hasWaker bool
			// Before the task's first switch in the span, a wait may have begun outside it.
			anchored, whole, lost bool
		)
		found = false
		err = x.stream.Replay(ctx, span, nil, Events+" "+lossEvent, func(e *plugins.Event) {
			here := pointOf(e)
			switch name := e.Type.Name; {
			case e.IsLoss():
				isPending, hasWaker, found, lost = false, false, false, true
			case name == switchEvent && pidIn(f.prev, e) == pid:
				isPending, anchored = false, true
			case name == switchEvent && pidIn(f.next, e) == pid:
				if isPending {
					last, found, whole = pending, true, anchored
					last.Ran, last.CPU = e.Time, e.CPU
				}
				isPending, hasWaker, anchored = false, false, true
			case name == switchEvent || isPending || pidIn(f.woken, e) != pid:
			case name == wakingEvent && hasWakeups:
				pending.Waker, hasWaker = here, true
			default:
				if !hasWaker {
					pending.Waker = here
				}
				pending.PID, pending.Woken, isPending, hasWaker = pid, e.Time, true, false
				anchored = anchored || name == newEvent
			}
		})
		if err != nil || lost || found && whole {
			break
		}
	}
	return last, found, err
}
