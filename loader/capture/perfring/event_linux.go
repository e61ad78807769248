package perfring

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// everyTask stands for the task of an event that watches a whole CPU.
const everyTask = -1

// event is something to ask the kernel for, on each CPU and for each task.
type event struct {
	name, filter string
	attr         unix.PerfEventAttr
}

// countsHits reports whether the event's counter for a task rises by one for each sample.
// Some kernels count an echo without sampling it.
func (e event) countsHits(task int) bool {
	return e.attr.Type == unix.PERF_TYPE_TRACEPOINT && !strings.HasPrefix(e.name, "sched:sched_stat_") && (task == everyTask || !echoes(e.name))
}

// echoes reports whether a tracepoint also fires for the task that it acts on.
func echoes(name string) bool {
	return strings.HasPrefix(name, "sched:sched_wak") || strings.HasPrefix(name, "sched:sched_stat_")
}

func (e event) open(task, cpu int) (fd int, err error) {
	e.attr.Size = uint32(unsafe.Sizeof(e.attr))
	e.attr.Bits |= unix.PerfBitDisabled
	return unix.PerfEventOpen(&e.attr, task, cpu, -1, unix.PERF_FLAG_FD_CLOEXEC)
}

// channel is a mapped ring and the events that write to it. The ring belongs to
// an event that never fires, so that it outlives the tasks that are followed.
type channel struct {
	cpu, owner int
	memory     []byte
	members    []member
}

type member struct {
	fd         int
	countsHits bool
}

// add opens an event that writes to the ring.
func (c *channel) add(e event, task int) error {
	if task != everyTask {
		e.attr.Bits |= unix.PerfBitInherit
	}
	fd, err := e.open(task, c.cpu)
	if err != nil {
		return err
	}
	c.members = append(c.members, member{fd, e.countsHits(task)})
	if e.filter != "" {
		if err := setFilter(fd, e.filter); err != nil {
			return &filterError{err}
		}
	}
	return unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, c.owner)
}

func setFilter(fd int, filter string) error {
	text, err := unix.BytePtrFromString(filter)
	if err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.PERF_EVENT_IOC_SET_FILTER, uintptr(unsafe.Pointer(text))); errno != 0 {
		return errno
	}
	return nil
}

// tell sends a request to each of the events.
func (c *channel) tell(request uint) error {
	for _, m := range c.members {
		if err := unix.IoctlSetInt(m.fd, request, 0); err != nil {
			return fmt.Errorf("cannot switch perf's events on CPU %d: %w", c.cpu, err)
		}
	}
	return nil
}

func (c *channel) pause(paused bool) error {
	value := 0
	if paused {
		value = 1
	}
	if err := unix.IoctlSetInt(c.owner, unix.PERF_EVENT_IOC_PAUSE_OUTPUT, value); err != nil {
		return fmt.Errorf("cannot pause or resume perf's ring on CPU %d: %w", c.cpu, err)
	}
	return nil
}

func (c *channel) counts() (counts, error) {
	sum := counts{allHits: true}
	var values [16]byte
	for _, m := range c.members {
		n, err := unix.Read(m.fd, values[:])
		if err != nil {
			return sum, fmt.Errorf("cannot read perf's counts on CPU %d: %w", c.cpu, err)
		}
		if m.countsHits {
			sum.hits += native.Uint64(values[:])
		}
		sum.allHits = sum.allHits && m.countsHits
		if sum.hasDropped = n == len(values); sum.hasDropped {
			sum.dropped += native.Uint64(values[8:])
		}
	}
	return sum, nil
}

func (c *channel) close() (err error) {
	for _, m := range c.members {
		err = errors.Join(err, unix.Close(m.fd))
	}
	if c.memory != nil {
		err = errors.Join(err, unix.Munmap(c.memory))
	}
	return errors.Join(err, unix.Close(c.owner))
}
