package perfdata

import "github.com/tracefin/tracefin/model"

// `perf record --off-cpu` sums up in the kernel how long each task was off the CPU
// with each stack, and writes the totals last, as samples with a made-up time. Since
// Linux 6.16 a long sleep is a sample of its own as it ends, and both kinds keep
// their task, period and call chain within raw data.

const offCPUName = "offcpu-time"

// firstTotalTime is the time of the first total. Each next one has one more.
const firstTotalTime = -1 << 32

// afterAll sorts the totals last. They are shown at the time of the last other event.
const afterAll = model.MaxTime - 1

func isTotal(t model.Time) bool { return firstTotalTime <= t && t < 0 }

// placeOffCPU takes a sample off the lane that it was written on, where its task is not running.
func (f *File) placeOffCPU(s *stamp, r record) {
	if s.cpu = noCPU; isTotal(s.time) {
		s.time = afterAll
	}
	if task := s.attr.split(f.order, r.bytes).task; task != nil {
		s.process, s.pid = f.offCPUTask(task)
	}
}

// offCPUTask allows for the versions of perf that swap the two ids of a sleep.
func (f *File) offCPUTask(task []byte) (process, thread model.PID) {
	process, thread = f.order.pid(task), f.order.pid(task[4:])
	if f.tasks.leaders[process] == thread {
		return thread, process
	}
	return process, thread
}

// unpackOffCPU leaves a sample as it is if its raw data is too short.
func (s *sample) unpackOffCPU(order byteOrder) {
	c := cursor{order: order, rest: s.raw}
	task, period := c.take(1, 8), c.take(1, 8)
	if chain := c.take(c.uint64(), 8); !c.short {
		s.task, s.period, s.chain = task, period, chain
	}
}
