package testsched

import (
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const (
	us model.Time = 1000
	ms            = 1000 * us
	// boot is when the machine starts.
	boot = 100_000 * ms
)

// Options says what machine to simulate. The zero value is valid.
type Options struct {
	Seed uint64
	// CPUs is from 1 to 4, by the seed, if it is 0.
	CPUs int
	// Duration is how long tasks start new work. It is 30 ms if 0, for a few thousand events.
	Duration model.Time
	// Without turns features off, which helps to find the one that an analysis gets wrong.
	Without Feature
}

// Feature is a set of things that the machine does. It always has timers, ticks and busy tasks.
type Feature uint

// The features.
const (
	// Servers answer requests, and pass some on to other servers.
	Servers Feature = 1 << iota
	Mutexes
	// Disks are two: one completes requests in the BLOCK softirq, one in its interrupt.
	Disks
	// Devices wake tasks from an interrupt that is no timer's or disk's.
	Devices
	WorkItems
	// Forks include exits and the reuse of pids.
	Forks
	// Migrations are those of queued tasks and those at a wakeup.
	Migrations
	// Noise is interrupts and softirqs that wake nobody.
	Noise
	// EarlyWakings come after a task has decided to sleep, but before its switch out.
	EarlyWakings
	// QueuedWakeups have their sched_wakeup on the target CPU.
	QueuedWakeups
)

type simulator struct {
	*Machine
	options Options
	random  *rand.Rand
	now     model.Time
	cores   []*core
	types   map[string]stream.TypeIndex
	// stops ends the coroutines that are left at the end.
	stops []func()
	// objects counts the kernel objects that have an address.
	objects  int
	lastPID  model.PID
	freePIDs []model.PID
}

// Run simulates a machine. The same options give the same machine.
func Run(options Options) *Machine {
	s := &simulator{
		Machine: &Machine{Span: model.NoTime()}, options: options, random: rand.New(rand.NewPCG(options.Seed, 1)),
		now: boot, types: map[string]stream.TypeIndex{}, lastPID: 100,
	}
	if options.CPUs == 0 {
		s.options.CPUs = 1 + int(options.Seed%4)
	}
	if options.Duration == 0 {
		s.options.Duration = 30 * ms
	}
	s.Stream = &stream.Stream{Name: "top", File: fmt.Sprintf("seed-%d", options.Seed), Clock: "mono", Tasks: stream.NewTasks(nil)}
	for number := range s.options.CPUs {
		s.addCore(number)
	}
	s.populate()
	for c, due := s.earliest(); c != nil; c, due = s.earliest() {
		s.now = max(s.now, due)
		c.step()
	}
	s.finish()
	return s.Machine
}

func (s *simulator) earliest() (first *core, due model.Time) {
	due = model.MaxTime
	for _, c := range s.cores {
		if own := c.due(); own < due {
			first, due = c, own
		}
	}
	return first, due
}

// finish fits what is open at either end to the events.
func (s *simulator) finish() {
	for _, stop := range s.stops {
		stop()
	}
	for _, c := range s.cores {
		c.Slices[0].From, c.Slices[len(c.Slices)-1].To = s.Span.First, s.Span.Last
		s.Stream.CPUs = append(s.Stream.CPUs, stream.CPU{Number: c.Number, Source: sourceOf(c.rows)})
	}
	for _, t := range s.Tasks {
		t.States[len(t.States)-1].To = min(t.Died, s.Span.Last)
		if t.Parent == nil {
			t.States[0].From = s.Span.First
			s.Settled = max(s.Settled, t.firstRun())
		}
	}
}

func (t *Task) firstRun() model.Time {
	for _, s := range t.States {
		if s.State == Running {
			return s.From
		}
	}
	return model.MaxTime
}

func (s *simulator) has(f Feature) bool      { return s.options.Without&f == 0 }
func (s *simulator) chance(percent int) bool { return s.random.IntN(100) < percent }
func (s *simulator) over() bool              { return s.now > boot+s.options.Duration }
func (s *simulator) anyCore() *core          { return s.cores[s.random.IntN(len(s.cores))] }

func (s *simulator) between(low, high model.Time) model.Time {
	return low + model.Time(s.random.Int64N(int64(high-low)))
}

func (s *simulator) newAddress() value {
	s.objects++
	return kernelAddress(s.objects)
}

// frame is a task or a handler as a coroutine. Nothing else happens between two of its pauses.
type frame struct {
	*simulator
	core    *core
	context Context
	// task is nil in a handler, and handler is "" in a task.
	task    *thread
	handler string

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	// until is when it goes on if it is left alone, and left how long that takes once it is back on top.
	until, left         model.Time
	irqsOff, preemptOff bool
}

// stopped unwinds a coroutine that will never go on.
type stopped struct{}

func (s *simulator) newFrame(context Context, run func(*frame)) *frame {
	f := &frame{simulator: s, context: context}
	var stop func()
	f.resume, stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (stopped{}) {
				panic(r)
			}
		}()
		f.yield = yield
		run(f)
	})
	if context == InTask {
		s.stops = append(s.stops, stop)
	}
	return f
}

func (f *frame) pause() {
	if !f.yield(struct{}{}) {
		panic(stopped{})
	}
}

// spend uses the CPU for a time between two bounds.
func (f *frame) spend(low, high model.Time) {
	f.until = f.now + f.between(low, high)
	f.pause()
}

func (f *frame) emit(name string, values ...value) model.Time { return f.core.emit(name, values...) }
