package testsched

import (
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// line is a device's interrupt, or one of the CPU's own vectors.
type line struct {
	number int
	name   string
	vector bool
}

var (
	localTimer    = line{236, "local_timer", true}
	rescheduleIPI = line{253, "reschedule", true}
	callIPI       = line{251, "call_function_single", true}

	timerSoftirq = value{1, "TIMER"}
	netSoftirq   = value{3, "NET_RX"}
	blockSoftirq = value{4, "BLOCK"}
	rcuSoftirq   = value{9, "RCU"}
)

type interrupt struct {
	at model.Time
	line
	run func(*frame)
	// poll, if it is set, is what an idle CPU does instead of taking the interrupt.
	poll func()
}

type softirq struct {
	vec value
	run []func(*frame)
}

func (c *core) raiseIRQ(i interrupt) {
	after := sort.Search(len(c.interrupts), func(n int) bool { return c.interrupts[n].at > i.at })
	c.interrupts = slices.Insert(c.interrupts, after, i)
}

// raiseSoftirq is called in an interrupt, at whose end the softirq runs.
func (f *frame) raiseSoftirq(vec value, run func(*frame)) {
	c := f.core
	f.emit(softirqRaise, vec)
	if i := slices.IndexFunc(c.softirqs, func(s softirq) bool { return s.vec == vec }); i >= 0 {
		c.softirqs[i].run = append(c.softirqs[i].run, run)
	} else {
		c.softirqs = append(c.softirqs, softirq{vec, []func(*frame){run}})
	}
}

func (c *core) takeInterrupt() {
	i := c.interrupts[0]
	c.interrupts = c.interrupts[1:]
	if i.poll != nil && c.top() == nil {
		i.poll()
		return
	}
	entry, exit := func() model.Time { return c.emit(irqEntry, num(i.number), text(i.name)) }, func() model.Time { return c.emit(irqExit, num(i.number), num(1)) }
	if i.vector {
		entry = func() model.Time { return c.emit("irq_vectors:"+i.name+"_entry", num(i.number)) }
		exit = func() model.Time { return c.emit("irq_vectors:"+i.name+"_exit", num(i.number)) }
	}
	c.suspendTop()
	c.startHandler(InIRQ, i.name, entry, exit, i.run)
}

func (c *core) startSoftirq() {
	s := c.softirqs[0]
	c.softirqs = c.softirqs[1:]
	entry, exit := func() model.Time { return c.emit(softirqEntry, s.vec) }, func() model.Time { return c.emit(softirqExit, s.vec) }
	c.startHandler(InSoftIRQ, s.vec.text, entry, exit, s.run...)
}

func (c *core) startHandler(context Context, name string, entry, exit func() model.Time, work ...func(*frame)) {
	f := c.sim.newFrame(context, func(f *frame) {
		index := len(c.Handlers)
		c.Handlers = append(c.Handlers, Handler{From: entry(), Kind: Kind(context), Name: name, Nested: len(c.handlers) > 1})
		c.hold(f.now)
		for _, run := range work {
			f.spend(300, 2*us)
			run(f)
		}
		f.spend(300, 3*us)
		c.Handlers[index].To = exit()
	})
	f.core, f.handler, f.irqsOff = c, name, context == InIRQ
	c.handlers = append(c.handlers, f)
	c.runHandler()
}

func (c *core) runHandler() {
	if _, more := c.top().resume(); more {
		return
	}
	c.handlers = c.handlers[:len(c.handlers)-1]
	c.hold(c.sim.now)
	if len(c.handlers) == 0 && len(c.softirqs) > 0 {
		c.startSoftirq()
	} else {
		c.resumeTop()
	}
}

// startTimer arms an hrtimer on the CPU. It fires a little late.
func (c *core) startTimer(function string, expires model.Time, run func(*frame)) {
	timer := c.sim.newAddress()
	c.emit(hrtimerStart, timer, symbol(function), num(expires), num(expires), value{0, "ABS"})
	c.raiseIRQ(interrupt{at: expires + c.sim.between(500, 5*us), line: localTimer, run: func(f *frame) {
		f.emit(hrtimerCancel, timer)
		f.emit(hrtimerEntry, timer, num(f.now), symbol(function))
		run(f)
		f.emit(hrtimerExit, timer)
	}})
}

// armTick keeps a tick going for as long as it may have work to do.
func (c *core) armTick() {
	s := c.sim
	c.startTimer("tick_sched_timer", s.now+s.between(900*us, 1100*us), func(f *frame) {
		if s.chance(30) {
			c.pull()
		}
		if len(c.queue) > 0 {
			c.reschedule = min(c.reschedule, s.now)
		}
		if s.has(Noise) && s.chance(40) {
			f.raiseSoftirq([]value{timerSoftirq, rcuSoftirq}[s.random.IntN(2)], func(f *frame) { f.spend(2*us, 80*us) })
		}
		if !s.over() {
			c.armTick()
		}
	})
}

// armNoise makes a network card interrupt one CPU after another, for nobody.
func (s *simulator) armNoise() {
	s.anyCore().raiseIRQ(interrupt{at: s.now + s.between(10*us, 900*us), line: line{number: 27, name: "eth0"}, run: func(f *frame) {
		if !s.over() {
			s.armNoise()
		}
		f.spend(us, 30*us)
		if s.chance(60) {
			f.raiseSoftirq(netSoftirq, func(f *frame) { f.spend(5*us, 150*us) })
		}
	}})
}
