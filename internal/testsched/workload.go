package testsched

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
)

// workload is what the tasks share. No task waits for a server, a work item or another
// mutex while it holds a mutex, and a server asks only later ones, so nothing deadlocks.
type workload struct {
	*simulator
	servers []*queue[*queue[struct{}]]
	mutexes []*mutex
	disks   []*disk
	workers []*worker
	// results is where work items post for a task that did not queue them.
	results queue[struct{}]
}

// populate starts the first tasks.
func (s *simulator) populate() {
	w := &workload{
		simulator: s,
		mutexes:   []*mutex{{address: s.newAddress()}, {address: s.newAddress()}},
		disks: []*disk{
			{major: 8, line: line{number: 24, name: "ahci"}, inSoftirq: true},
			{major: 259, line: line{number: 25, name: "nvme0q1"}},
		},
	}
	for _, c := range s.cores {
		kworker := &worker{cpu: c.Number}
		w.workers = append(w.workers, kworker)
		s.start(fmt.Sprintf("kworker/%d:1", c.Number), normalPrio, c, kworker.serve).pinned = true
	}
	for i := range 3 {
		w.servers = append(w.servers, &queue[*queue[struct{}]]{})
		s.start(fmt.Sprintf("server%d", i), s.anyPrio(25), s.anyCore(), func(f *frame) { w.serve(f, i) })
	}
	for i := range 2 + len(s.cores) {
		s.start(fmt.Sprintf("client%d", i), s.anyPrio(35), s.anyCore(), w.client).pinned = s.chance(25)
	}
	for i := range len(s.cores) {
		s.start(fmt.Sprintf("busy%d", i), normalPrio, s.anyCore(), repeat(func(f *frame) {
			f.spend(100*us, 1500*us)
			f.nanosleep(500*us, 4*ms)
		}))
	}
	s.start("periodic", 9, s.anyCore(), repeat(func(f *frame) {
		f.mark("cycle", func() { f.spend(20*us, 150*us) })
		f.nanosleep(ms, 2*ms)
	}))
	s.start("consumer", s.anyPrio(35), s.anyCore(), func(f *frame) {
		for {
			w.results.take(f, stateSleeping)
			f.spend(5*us, 60*us)
		}
	})
	if s.has(Noise) {
		s.armNoise()
	}
}

func (s *simulator) start(comm string, prio int, on *core, run func(*frame)) *thread {
	t := s.newThread(comm, prio, on, run)
	t.enter(Preempted, s.now)
	on.queue = append(on.queue, t)
	return t
}

func (s *simulator) anyPrio(percentFIFO int) int {
	if s.chance(percentFIFO) {
		return 19 + 20*s.random.IntN(4)
	}
	return normalPrio
}

// repeat makes a task that does something until the time is over, and then sleeps for good.
func repeat(run func(*frame)) func(*frame) {
	return func(f *frame) {
		for !f.over() {
			run(f)
		}
		f.sleep(stateSleeping)
	}
}

func (w *workload) client(f *frame) {
	repeat(func(f *frame) {
		f.mark("request", func() {
			for range 1 + w.random.IntN(3) {
				w.act(f, 0)
			}
		})
		f.nanosleep(5*us, 1500*us)
	})(f)
}

func (w *workload) serve(f *frame, index int) {
	for {
		reply := w.servers[index].take(f, stateSleeping)
		f.mark(f.task.Comm, func() { w.act(f, index+1) })
		write(f, func() { reply.put(f, struct{}{}) })
	}
}

func read(f *frame, run func()) { f.syscall("read", 0, []value{num(3), num(0x7ffc1000), num(1)}, run) }
func write(f *frame, run func()) {
	f.syscall("write", 1, []value{num(4), num(0x7ffc1000), num(1)}, run)
}

// act computes, and then does one thing that can wait. It may ask the servers from an index on.
func (w *workload) act(f *frame, server int) {
	f.spend(2*us, 80*us)
	switch choice := w.random.IntN(12); {
	case choice < 4 && w.has(Servers) && server < len(w.servers):
		reply := &queue[struct{}]{}
		write(f, func() { w.servers[server].put(f, reply) })
		read(f, func() { reply.take(f, stateSleeping) })
	case choice == 4 && w.has(WorkItems):
		done := &queue[struct{}]{}
		w.queueWork(f, "flush_fn", done)
		done.take(f, stateBlocked)
	case choice == 5 && w.has(WorkItems):
		w.queueWork(f, "notify_fn", &w.results)
	case choice == 6 && w.has(Forks):
		exited := f.fork(func(f *frame) { f.mark("job", func() { w.act(f, len(w.servers)) }) })
		if w.chance(70) {
			exited.take(f, stateSleeping)
		}
	default:
		w.wait(f)
	}
}

func (w *workload) queueWork(f *frame, function string, done *queue[struct{}]) {
	w.workers[w.random.IntN(len(w.workers))].queueWork(f, function, func(f *frame) {
		if f.spend(5*us, 300*us); w.chance(30) {
			w.wait(f)
		}
		done.put(f, struct{}{})
	})
}

// wait takes a mutex, or waits for the outside.
func (w *workload) wait(f *frame) {
	if !w.has(Mutexes) || w.chance(45) {
		w.waitOutside(f, 300*us)
		return
	}
	w.mutexes[w.random.IntN(len(w.mutexes))].hold(f, func() {
		if f.spend(10*us, 200*us); w.chance(40) {
			w.waitOutside(f, 500*us)
		}
	})
}

func (w *workload) waitOutside(f *frame, longest model.Time) {
	inKernel := func(run func()) {
		if f.task.item != nil {
			run()
		} else {
			read(f, run)
		}
	}
	switch choice := w.random.IntN(6); {
	case choice < 4 && w.has(Disks):
		inKernel(func() { w.disks[choice%2].read(f) })
	case choice == 4 && w.has(Devices):
		inKernel(f.awaitDevice)
	case f.task.item != nil:
		f.sleepOnTimer(us, longest)
	default:
		f.nanosleep(us, longest)
	}
}
