package testsched

import "github.com/tracefin/tracefin/model"

// sleep gives up the CPU until a wakeup. The caller has told someone of the task since
// its last pause, and that one calls wake once.
func (f *frame) sleep(state value) {
	t := f.task
	if f.has(EarlyWakings) {
		t.cancelled, f.preemptOff = false, true
		if f.chance(30) {
			f.spend(20*us, 160*us)
		} else {
			f.spend(300, 3*us)
		}
		if f.preemptOff = false; t.cancelled {
			return
		}
	}
	t.leaving = &state
	f.until = f.now
	f.pause()
}

func (f *frame) newWake(at model.Time, waitedFor cause) *Wake {
	w := &Wake{Waking: at, WakerCPU: f.core.Number, Waker: model.NoPID, Context: f.context, Handler: f.handler, cause: waitedFor}
	if t := f.task; t != nil {
		w.Waker, w.by, w.item = t.PID, t.Task, t.item
	}
	return w
}

func (c *core) emitWakeup(name string, t *thread) model.Time {
	return c.emit(name, text(t.Comm), num(t.PID), num(t.Prio), num(t.core.Number))
}

// wake ends a sleep. A handler says what the sleeper waited for.
func (f *frame) wake(t *thread, waitedFor cause) {
	c := f.core
	w := f.newWake(c.emitWakeup(schedWaking, t), waitedFor)
	if t.core.current == t {
		// It is yet to leave its CPU. If it is past the point of no return, that CPU finishes the wakeup.
		if t.core != c && t.core.top() == t.frame && f.chance(60) {
			t.frame.irqsOff = true
			t.core.queueWakeup(t, w)
		} else {
			t.cancelled = true
			c.emitWakeup(schedWakeup, t)
		}
		return
	}
	wasOff := f.irqsOff
	f.irqsOff = true
	f.spend(200, 2*us)
	if target := f.place(t); target != t.core {
		c.migrate(t, target)
	}
	if t.core != c && f.has(QueuedWakeups) && f.chance(50) {
		t.core.queueWakeup(t, w)
	} else {
		f.spend(200, 2*us)
		c.activate(schedWakeup, t, w)
	}
	f.irqsOff = wasOff
}

// place chooses the CPU for a task that is being woken.
func (s *simulator) place(t *thread) *core {
	if other := s.anyCore(); s.has(Migrations) && !t.pinned && (other.current == other.idle || s.chance(15)) {
		return other
	}
	return t.core
}

func (c *core) queueWakeup(t *thread, w *Wake) {
	finish := func() { c.activate(schedWakeup, t, w) }
	i := interrupt{at: c.sim.now + c.sim.between(us, 12*us), line: callIPI, run: func(*frame) { finish() }}
	if c.sim.chance(50) {
		i.poll = finish
	}
	c.raiseIRQ(i)
}

// activate puts a task on its CPU's queue, from whatever runs on c.
func (c *core) activate(event string, t *thread, w *Wake) {
	s, target := c.sim, t.core
	w.Woken, w.TargetCPU = c.emitWakeup(event, t), target.Number
	if n := len(t.States); n > 0 {
		t.States[n-1].Wake = w
	} else {
		w.Waking = w.Woken
	}
	t.enter(Runnable, w.Woken)
	t.woken, target.queue = w, append(target.queue, t)
	switch current := target.current; {
	case current == target.idle:
		target.reschedule = min(target.reschedule, s.now+s.between(us, 25*us))
	case t.rank() > current.rank(), t.rank() == current.rank() && s.chance(60):
	case target == c:
		c.reschedule = min(c.reschedule, s.now)
	default:
		target.raiseIRQ(interrupt{at: s.now + s.between(us, 5*us), line: rescheduleIPI, run: func(*frame) {
			target.reschedule = min(target.reschedule, s.now)
		}})
	}
}
