package sched

import (
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
)

type processor struct {
	// current is nil while the idle task runs, and before the first switch.
	current  *task
	switched bool
}

// tracker follows every task from state to state.
type tracker struct {
	*fields
	stream plugins.Stream
	start  model.Time
	losses *lost.Log
	waited func(Wait)
	// picks is nil if all waits are wanted.
	picks func(*plugins.Event) bool
	// lanes is nil if only the waits are wanted.
	lanes *stateLanes

	cpus  smallTable[processor]
	tasks map[model.PID]*task
	// recent holds tasks by the low bits of their pid.
	recent [4096]*task
}

func newTracker(s plugins.Stream, waited func(Wait), lanes *stateLanes) *tracker {
	t := &tracker{fields: newFields(), stream: s, start: s.Span().First, waited: waited, lanes: lanes, tasks: map[model.PID]*task{}}
	s.On(switchEvent, t.onSwitch)
	if s.Has(wakeupEvent) {
		s.On(wakeupEvent+" "+newEvent, t.onWakeup)
		s.On(wakingEvent, t.onWaking)
	} else {
		s.On(wakingEvent+" "+newEvent, t.onWakeup)
	}
	t.losses = lost.Watch(s) // Ahead of onLoss, which must find its loss in the log.
	s.OnLoss(t.onLoss)
	s.OnEnd(func(_ context.Context, end model.Time) {
		for _, one := range t.tasks {
			t.enter(one, gone, end, 0)
		}
	})
	return t
}

func (t *tracker) picked(e *plugins.Event) bool { return t.picks == nil || t.picks(e) }

func (t *tracker) onWaking(e *plugins.Event) {
	if pid, picked := pidIn(t.waking, e), t.picked(e); pid > model.Idle {
		// The task may still be on its way off a CPU, so its state is no matter yet.
		if woken := t.task(pid); woken.state != runnable {
			woken.waker, woken.hasWaker, woken.picked = pointOf(e), true, picked
		}
	}
}

func (t *tracker) onWakeup(e *plugins.Event) {
	pid, picked := pidIn(t.woken, e), t.picked(e)
	if pid <= model.Idle {
		return
	}
	woken := t.task(pid)
	hadWaker := woken.hasWaker
	woken.hasWaker = false
	// A wait that has met a loss may have ended unseen, and then this starts another.
	if woken.state == running || pid == e.PID || woken.state == runnable && !t.losses.SpoilWait(woken.since, e.Time, woken.cpu, woken.cpu) {
		return
	}
	if !hadWaker || t.losses.First(woken.waker.Time, e.Time) < e.Time {
		woken.waker, woken.picked = pointOf(e), false
	}
	t.enter(woken, runnable, e.Time, t.targetOf(e))
	woken.picked = woken.picked || picked
}

func (t *tracker) onSwitch(e *plugins.Event) {
	cpu := t.cpus.at(e.CPU)
	prev, next, picked := pidIn(t.prev, e), pidIn(t.next, e), t.picked(e)
	if old := cpu.current; old != nil && old.pid != prev && old.state == running && old.cpu == e.CPU {
		old.state = unknown // Its switch out went unrecorded.
	}
	if prev > model.Idle {
		t.switchOut(t.task(prev), e, cpu)
	}
	if cpu.current, cpu.switched = nil, true; next > model.Idle {
		cpu.current = t.task(next)
		t.switchIn(cpu.current, e, picked)
	}
}

func (t *tracker) switchOut(old *task, e *plugins.Event, cpu *processor) {
	if old.state != running || old.cpu != e.CPU {
		switch {
		case !cpu.switched && (old.state == unseen || old.state == runnable) && !t.losses.On(e.CPU):
			// It has had the CPU since the start, and any wake-up found it running.
			if old.state, old.cpu = running, e.CPU; old.lane == nil {
				old.since = t.start
			}
		case old.state != unseen && old.state != gone:
			old.state = unknown // Its switch in went unrecorded.
		}
	}
	t.enter(old, t.stateAfter(e), e.Time, e.CPU)
	t.forget(old)
}

func (t *tracker) switchIn(next *task, e *plugins.Event, picked bool) {
	switch {
	case next.state == running:
		next.state = unknown
	case next.state == runnable && t.losses.SpoilWait(next.since, e.Time, next.cpu, e.CPU):
		// It is drawn as runnable, but is no Wait.
	case next.state == runnable:
		w := Wait{
			PID: next.pid, Woken: next.since, Ran: max(e.Time, next.since), CPU: e.CPU, Target: next.cpu,
			Priority: t.priority(t.nextPriority, e), Waker: next.waker,
		}
		if picked || next.picked {
			t.waited(w)
		}
		if t.lanes != nil {
			t.lanes.addWait(next, &w)
		}
		next.state, next.since = unseen, w.Ran
	}
	t.enter(next, running, e.Time, e.CPU)
	next.hasWaker = false
}

func (t *tracker) onLoss(loss plugins.Loss) {
	if cpu := t.cpus.at(loss.CPU); cpu.current != nil {
		if one := cpu.current; one.state == running && one.cpu == loss.CPU {
			t.enter(one, unknown, loss.Span.First, 0)
		}
		cpu.current = nil
	}
}

// enter ends a task's state and starts another.
func (t *tracker) enter(one *task, next state, at model.Time, cpu int) {
	if one.state != unseen || one.lane != nil {
		at = max(at, one.since) // A clock can step backwards.
	}
	if t.lanes != nil && one.state != unseen && one.state != gone {
		// A task that is off the CPUs may have run on any that lost events.
		known := at
		if one.state != running && one.state != unknown {
			known = t.losses.First(one.since, at)
		}
		if known > one.since || known == at {
			t.lanes.add(one, one.state, one.since, known)
		}
		if known < at {
			t.lanes.add(one, unknown, known, at)
		}
	}
	one.state, one.since, one.cpu = next, at, cpu
}
