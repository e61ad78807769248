package perfring

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

const (
	// defaultRingBytes holds about as many events as ftrace's default.
	defaultRingBytes = 2 << 20
	namingRingBytes  = 64 << 10
)

// errNoRoom is the kernel's refusal to lock the memory of a ring.
var errNoRoom = errors.New("the kernel would not lock more memory")

const roomAdvice = "raise `ulimit -l` or the sysctl kernel.perf_event_mlock_kb, or record fewer CPUs"

// Open asks the kernel for all that a recording needs, and leaves it switched off.
func Open(config Config) (*Source, error) {
	p, err := newPlan(config, os.DirFS("/proc"))
	if err != nil {
		return nil, err
	}
	s := &Source{plan: p, pageSize: os.Getpagesize()}
	s.converter = converter{clock: newClockEvent(p.Buffers), echoing: p.echoing(), names: newNames(p.proc), stacks: p.Stacks, longSize: p.LongSize}
	if p.Stacks != nil {
		s.mappings = newMappings(p.proc)
	}
	for _, step := range []func() error{s.probe, s.mapLargestRings, s.addEvents} {
		if err := step(); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// ownerTask is the task of the events that own rings. Watching a whole CPU takes more privilege.
func (p *plan) ownerTask() int {
	if len(p.PIDs) > 0 {
		return os.Getpid()
	}
	return everyTask
}

// probe leaves out the CPUs that are offline, and finds whether the kernel counts drops.
func (s *Source) probe() error {
	p := s.plan
	s.online = onlineCPUs()
	p.CPUs = slices.DeleteFunc(p.CPUs, func(cpu int) bool {
		offline := !s.online.has(cpu)
		if offline {
			s.notes.add(fmt.Sprintf("CPU %d is offline, and is not recorded", cpu))
		}
		return offline
	})
	if len(p.CPUs) == 0 {
		return errors.New("none of the chosen CPUs is online: choose others")
	}
	e := p.silent(false)
	e.attr.Read_format = unix.PERF_FORMAT_LOST
	fd, err := e.open(p.ownerTask(), p.CPUs[0])
	if err != nil {
		// Any other cause than an old kernel comes up again.
		return nil
	}
	p.readFormat = e.attr.Read_format
	return unix.Close(fd)
}

// mapLargestRings halves the rings until the kernel grants them all.
func (s *Source) mapLargestRings() error {
	wanted := s.plan.BufferBytes
	if wanted == 0 {
		wanted = defaultRingBytes
	}
	rounded := 1 << bits.Len64(uint64(min(max(wanted, int64(s.pageSize)), maxRingBytes)-1))
	for s.ringBytes = rounded; s.ringBytes >= s.pageSize; s.ringBytes /= 2 {
		err := s.mapRings()
		if errors.Is(err, errNoRoom) {
			if err := s.Close(); err != nil {
				return err
			}
			continue
		}
		got := humanize.IBytes(uint64(s.ringBytes))
		if s.ringBytes < rounded {
			s.notes.add(fmt.Sprintf("each CPU's buffer is %s, not %s, because %v: %s", got, humanize.IBytes(uint64(wanted)), errNoRoom, roomAdvice))
		} else if wanted > maxRingBytes {
			s.notes.add(fmt.Sprintf("each CPU's buffer is %s, the most that the perf source can use", got))
		}
		return err
	}
	return fmt.Errorf("perf has no room for even the smallest buffers, because %w: %s", errNoRoom, roomAdvice)
}

func (s *Source) mapRings() error {
	p := s.plan
	layout := ringbuf.Layout{BigEndian: cpu.IsBigEndian, LongSize: p.LongSize, DataOffset: 8 + p.LongSize}
	for buffer := range p.Buffers {
		for _, cpu := range p.CPUs {
			c, err := s.mapRing(cpu, s.ringBytes, p.Overwrite)
			if err != nil {
				return err
			}
			s.lanes = append(s.lanes, &lane{
				ring: newRing(c.memory, s.pageSize), controls: c, layout: p.layout(buffer), pager: newPager(buffer, cpu, layout, s.pageSize),
			})
		}
	}
	namingBytes := namingRingBytes
	if p.Stacks != nil {
		namingBytes *= 4 // Each exec maps several files.
	}
	for _, cpu := range p.CPUs {
		c, err := s.mapRing(cpu, max(s.pageSize, min(namingBytes, s.ringBytes)), false)
		if err != nil {
			return err
		}
		s.naming = append(s.naming, newRing(c.memory, s.pageSize))
	}
	return nil
}

func (s *Source) mapRing(cpu, size int, backward bool) (*channel, error) {
	owner := s.plan.silent(backward)
	owner.attr.Bits |= unix.PerfBitWatermark
	owner.attr.Wakeup = uint32(size / 4)
	protection := unix.PROT_READ | unix.PROT_WRITE
	if backward {
		// The kernel overwrites a ring whose reader cannot move the tail.
		protection, owner.attr.Wakeup = unix.PROT_READ, uint32(size)
	}
	fd, err := owner.open(s.plan.ownerTask(), cpu)
	if err != nil {
		return nil, s.plan.explain(owner, err)
	}
	c := &channel{cpu: cpu, owner: fd}
	s.channels = append(s.channels, c)
	c.memory, err = unix.Mmap(fd, 0, s.pageSize+size, protection, unix.MAP_SHARED)
	switch {
	case errors.Is(err, unix.EPERM), errors.Is(err, unix.ENOMEM):
		return nil, errNoRoom
	case err != nil:
		return nil, fmt.Errorf("cannot map perf's ring on CPU %d: %w", cpu, err)
	case !backward:
		s.descriptors = append(s.descriptors, fd)
	}
	return c, nil
}

// addEvents goes task by task, so that a child born meanwhile seldom inherits only some.
func (s *Source) addEvents() error {
	events := make([][]event, len(s.channels))
	for i := range s.channels {
		if i < len(s.lanes) {
			events[i] = s.plan.events(s.lanes[i].pager.buffer)
		} else {
			events[i] = []event{s.plan.naming()}
		}
	}
	for _, task := range s.plan.tasks {
		for i, c := range s.channels {
			for _, e := range events[i] {
				// A thread may have exited since it was listed.
				if err := c.add(e, task); err != nil && !errors.Is(err, unix.ESRCH) {
					return s.plan.explain(e, err)
				}
			}
		}
	}
	return nil
}
