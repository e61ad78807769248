package testsched

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
)

const (
	normalPrio = 120
	// Priorities below this are FIFO.
	firstFairPrio = 100
)

// core is the scheduler's side of a CPU.
type core struct {
	*CPU
	sim           *simulator
	rows          []row
	current, idle *thread
	queue         []*thread
	// handlers holds at most a softirq, and above it an interrupt.
	handlers   []*frame
	interrupts []interrupt
	softirqs   []softirq
	// reschedule is when the CPU is to pick a task again, or the end of time.
	reschedule model.Time
}

// thread is the scheduler's side of a task.
type thread struct {
	*Task
	// frame is nil for an idle task.
	frame  *frame
	core   *core
	pinned bool
	// leaving is the prev_state of the switch that the task has asked for.
	leaving *value
	// cancelled is set if it was woken before it could sleep.
	cancelled bool
	// woken is the wakeup that started its wait.
	woken *Wake
	// item is the work item that a kworker is in.
	item    *workItem
	markers int
}

// The values of prev_state.
var (
	stateRunning   = value{0, "R"}
	statePreempted = value{0x100, "R+"}
	stateSleeping  = value{1, "S"}
	stateBlocked   = value{2, "D"}
	stateDead      = value{0x10, "X"}
	stateIdle      = value{0x80, "I"}
	stateZombie    = value{0x20, "Z"}
)

func (s *simulator) addCore(number int) {
	idle := &thread{Task: &Task{PID: model.Idle, Comm: fmt.Sprintf("swapper/%d", number), Prio: normalPrio}}
	c := &core{CPU: &CPU{Number: number}, sim: s, current: idle, idle: idle, reschedule: s.now}
	c.startSlice(model.MinTime)
	s.cores, s.CPUs = append(s.cores, c), append(s.CPUs, c.CPU)
	c.armTick()
}

// top returns what is executing, or nil if that is the idle task.
func (c *core) top() *frame {
	if n := len(c.handlers); n > 0 {
		return c.handlers[n-1]
	}
	return c.current.frame
}

func (c *core) interruptible() bool { return c.top() == nil || !c.top().irqsOff }

func (c *core) preemptible() bool {
	top := c.top()
	return top == nil || top.context == InTask && !top.irqsOff && !top.preemptOff
}

// due returns when the CPU next has something to do.
func (c *core) due() model.Time {
	due := model.MaxTime
	if top := c.top(); top != nil {
		due = top.until
	}
	if len(c.interrupts) > 0 && c.interruptible() {
		due = min(due, c.interrupts[0].at)
	}
	if c.preemptible() {
		due = min(due, c.reschedule)
	}
	return due
}

func (c *core) step() {
	now, top := c.sim.now, c.top()
	switch {
	case len(c.interrupts) > 0 && c.interrupts[0].at <= now && c.interruptible():
		c.takeInterrupt()
	case c.reschedule <= now && c.preemptible():
		c.schedule()
	case top.context != InTask:
		c.runHandler()
	default:
		if top.resume(); c.current.leaving != nil {
			c.schedule()
		}
	}
}

func (c *core) suspendTop() {
	if top := c.top(); top != nil {
		top.left = max(top.until-c.sim.now, 300)
	}
}

func (c *core) resumeTop() {
	if top := c.top(); top != nil {
		top.until = c.sim.now + top.left
	}
}

// hold notes that what is now on top has had the CPU since a time.
func (c *core) hold(since model.Time) {
	h := holding{since, cause{KindPreempted, c.current.Comm}, c.current.PID}
	switch top := c.top(); {
	case top == nil:
		h.cause = cause{KindIdle, "idle exit"}
	case top.context == InIRQ:
		h.cause, h.pid = cause{KindIRQ, top.handler}, model.NoPID
	case top.context == InSoftIRQ:
		h.cause, h.pid = cause{KindSoftIRQ, top.handler}, model.NoPID
	}
	c.holders = append(c.holders, h)
}

func (c *core) startSlice(at model.Time) {
	if n := len(c.Slices); n > 0 {
		c.Slices[n-1].To = at
	}
	c.Slices = append(c.Slices, CPUSlice{From: at, PID: c.current.PID, Comm: c.current.Comm, Prio: c.current.Prio})
	c.hold(at)
}

func (t *thread) enter(state State, at model.Time) {
	if n := len(t.States); n > 0 {
		t.States[n-1].To = at
	}
	t.States = append(t.States, StateSpan{From: at, To: model.MaxTime, State: state, CPU: t.core.Number})
}

// rank orders the tasks of a queue. Those of one rank take turns.
func (t *thread) rank() int { return min(t.Prio, firstFairPrio) }

// pick takes the task to run next off the queue. It may be the current one.
func (c *core) pick() *thread {
	prev := c.current
	stays := prev != c.idle && prev.leaving == nil
	if len(c.queue) == 0 && !stays && c.sim.chance(50) {
		c.pull()
	}
	if len(c.queue) == 0 && !stays {
		return c.idle
	}
	if len(c.queue) == 0 {
		return prev
	}
	next := slices.MinFunc(c.queue, func(a, b *thread) int { return a.rank() - b.rank() })
	if stays && prev.Prio < firstFairPrio && prev.Prio <= next.Prio {
		return prev
	}
	c.dequeue(next)
	return next
}

func (c *core) dequeue(t *thread) {
	c.queue = slices.DeleteFunc(c.queue, func(queued *thread) bool { return queued == t })
}

func (c *core) schedule() {
	s, prev, next := c.sim, c.current, c.pick()
	c.reschedule = model.MaxTime
	if next == prev {
		return
	}
	state := stateRunning
	if prev.leaving != nil {
		state, prev.leaving = *prev.leaving, nil
	} else if prev != c.idle && s.chance(40) {
		state = statePreempted
	}
	at := c.emit(schedSwitch, text(prev.Comm), num(prev.PID), num(prev.Prio), state, text(next.Comm), num(next.PID), num(next.Prio))
	c.suspendTop()
	if prev != c.idle {
		c.leave(prev, state, at)
	}
	if w := next.woken; w != nil {
		s.Waits = append(s.Waits, Wait{*w, next.PID, next.Comm, next.Prio, at, c.Number, next.holdersSince(w.Woken, at)})
		next.woken = nil
	}
	if next != c.idle {
		next.frame.core = c
		next.enter(Running, at)
	}
	c.current = next
	c.startSlice(at)
	c.resumeTop()
}

func (c *core) leave(t *thread, state value, at model.Time) {
	t.frame.irqsOff, t.frame.preemptOff = false, false
	switch state {
	case stateSleeping, stateIdle:
		t.enter(Sleeping, at)
	case stateBlocked:
		t.enter(Blocked, at)
	case stateDead, stateZombie:
		t.Died = at
		c.sim.freePIDs = append(c.sim.freePIDs, t.PID)
	default:
		t.enter(Preempted, at)
		c.queue = append(c.queue, t)
	}
}

// pull takes a queued task from another CPU, if it finds one that may move.
func (c *core) pull() {
	from := c.sim.anyCore()
	i := slices.IndexFunc(from.queue, func(t *thread) bool { return !t.pinned })
	if from == c || i < 0 || !c.sim.has(Migrations) {
		return
	}
	t := from.queue[i]
	from.dequeue(t)
	at := c.migrate(t, c)
	t.enter(t.States[len(t.States)-1].State, at)
	c.queue = append(c.queue, t)
}

func (c *core) migrate(t *thread, to *core) model.Time {
	at := c.emit(schedMigrate, text(t.Comm), num(t.PID), num(t.Prio), num(t.core.Number), num(to.Number))
	t.core = to
	return at
}
