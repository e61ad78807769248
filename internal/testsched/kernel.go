package testsched

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// This file has the things that tasks wait for.

func (s *simulator) newThread(comm string, prio int, on *core, run func(*frame)) *thread {
	t := &thread{Task: &Task{Comm: comm, Prio: prio, Born: model.MinTime, Died: model.MaxTime, machine: s.Machine}, core: on}
	if len(s.freePIDs) > 0 && s.chance(70) {
		t.PID, s.freePIDs = s.freePIDs[0], s.freePIDs[1:]
	} else {
		s.lastPID++
		t.PID = s.lastPID
	}
	t.frame = s.newFrame(InTask, run)
	t.frame.task, t.frame.left = t, us
	s.Tasks = append(s.Tasks, t.Task)
	return t
}

// fork starts a child, and returns what its exit posts to.
func (f *frame) fork(run func(*frame)) *queue[struct{}] {
	parent, exited := f.task, &queue[struct{}]{}
	child := f.newThread(parent.Comm, parent.Prio, f.core, func(f *frame) {
		run(f)
		f.emit(processExit, text(f.task.Comm), num(f.task.PID), num(f.task.Prio))
		f.spend(us, 20*us)
		exited.put(f, struct{}{})
		f.spend(us, 5*us)
		f.task.leaving = []*value{&stateZombie, &stateDead}[f.random.IntN(2)]
	})
	child.Parent = parent.Task
	child.Born = f.emit(processFork, text(parent.Comm), num(parent.PID), text(child.Comm), num(child.PID))
	f.spend(us, 10*us)
	child.core = f.place(child)
	f.core.activate(schedWakeupNew, child, f.newWake(f.now, cause{}))
	return exited
}

// queue passes things from task to task, as a pipe does.
type queue[T any] struct {
	items   []T
	readers []*thread
}

func (q *queue[T]) put(f *frame, item T) {
	q.items = append(q.items, item)
	if len(q.readers) > 0 {
		reader := q.readers[0]
		q.readers = q.readers[1:]
		f.wake(reader, cause{})
	}
}

func (q *queue[T]) take(f *frame, state value) T {
	for len(q.items) == 0 {
		q.readers = append(q.readers, f.task)
		f.sleep(state)
	}
	item := q.items[0]
	q.items = q.items[1:]
	return item
}

// mutex is handed to its first waiter.
type mutex struct {
	address value
	held    bool
	waiters []*thread
}

func (m *mutex) hold(f *frame, work func()) {
	if m.held {
		f.emit(contentionBegin, m.address, value{32, "MUTEX"})
		m.waiters = append(m.waiters, f.task)
		f.sleep(stateBlocked)
		f.emit(contentionEnd, m.address, num(0))
	}
	m.held = true
	work()
	if m.held = len(m.waiters) > 0; m.held {
		next := m.waiters[0]
		m.waiters = m.waiters[1:]
		f.wake(next, cause{})
	}
}

func (f *frame) nanosleep(low, high model.Time) {
	f.syscall("nanosleep", 35, []value{num(0x7ffc0000), num(0)}, func() { f.sleepOnTimer(low, high) })
}

func (f *frame) sleepOnTimer(low, high model.Time) {
	t := f.task
	f.core.startTimer("hrtimer_wakeup", f.now+f.between(low, high), func(f *frame) { f.wake(t, cause{KindTimer, t.Comm}) })
	f.sleep(stateSleeping)
}

func (f *frame) awaitDevice() {
	t, device := f.task, line{number: 33, name: "ttyS1"}
	f.anyCore().raiseIRQ(interrupt{at: f.now + f.between(20*us, 600*us), line: device, run: func(f *frame) {
		f.wake(t, cause{KindDevice, device.name})
	}})
	f.sleep(stateSleeping)
}

// disk serves one request at a time.
type disk struct {
	major     int
	line      line
	inSoftirq bool
	// free is when it has served all that were issued.
	free   model.Time
	sector int64
}

func (d *disk) read(f *frame) {
	t := f.task
	r := &Request{Device: fmt.Sprintf("%d,0", d.major), Sector: d.sector, Sectors: 8 << f.random.IntN(4), PID: t.PID}
	d.sector += 4096
	where := []value{num(d.major << 20), num(r.Sector), num(r.Sectors)}
	submitted := slices.Concat(where, []value{num(512 * r.Sectors), text("R"), text(t.Comm), text("")})
	r.Inserted, f.Requests = f.emit(requestInsert, submitted...), append(f.Requests, r)
	f.spend(us, 15*us)
	r.Issued = f.emit(requestIssue, submitted...)
	d.free = max(d.free, f.now) + f.between(30*us, 500*us)
	complete := func(f *frame) {
		r.Completed = f.emit(requestComplete, slices.Concat(where, []value{num(0), text("R"), text("")})...)
		f.spend(us, 20*us)
		f.wake(t, cause{KindDisk, r.Device})
	}
	done := interrupt{at: d.free, line: d.line, run: complete}
	if d.inSoftirq {
		done.run = func(f *frame) { f.raiseSoftirq(blockSoftirq, complete) }
	}
	f.anyCore().raiseIRQ(done)
	f.sleep(stateBlocked)
}

type workItem struct {
	address  value
	function string
	queued   model.Time
	by       *Task
	run      func(*frame)
}

// worker is the kworker of one CPU.
type worker struct {
	cpu   int
	items queue[*workItem]
}

func (w *worker) queueWork(f *frame, function string, run func(*frame)) {
	item := &workItem{address: f.newAddress(), function: function, by: f.task.Task, run: run}
	item.queued = f.emit(workQueue, item.address, symbol(function), text("events"), num(w.cpu), num(w.cpu))
	f.emit(workActivate, item.address)
	w.items.put(f, item)
}

func (w *worker) serve(f *frame) {
	for {
		item := w.items.take(f, stateIdle)
		f.emit(workStart, item.address, symbol(item.function))
		f.task.item = item
		item.run(f)
		f.spend(300, 5*us)
		f.task.item = nil
		f.emit(workEnd, item.address, symbol(item.function))
	}
}

func (f *frame) syscall(name string, number int, arguments []value, run func()) {
	s := &Slice{PID: f.task.PID, Name: name, Syscall: true, Depth: f.task.markers}
	s.From, f.Slices = f.emit("syscalls:sys_enter_"+name, append([]value{num(number)}, arguments...)...), append(f.Slices, s)
	f.spend(300, 2*us)
	run()
	s.To = f.emit("syscalls:sys_exit_"+name, num(number), num(0))
}

// mark puts atrace's markers around some work. Each task is a process of its own.
func (f *frame) mark(name string, run func()) {
	t, ip := f.task, symbol("tracing_mark_write")
	s := &Slice{PID: t.PID, Name: name, Depth: t.markers}
	s.From, f.Slices = f.emit(marker, ip, text(fmt.Sprintf("B|%d|%s\n", t.PID, name))), append(f.Slices, s)
	t.markers++
	run()
	t.markers--
	s.To = f.emit(marker, ip, text(fmt.Sprintf("E|%d\n", t.PID)))
}
