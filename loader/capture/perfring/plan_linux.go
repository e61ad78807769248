package perfring

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// perfClock is ftrace's name for the clock that perf uses unless told otherwise.
const perfClock = "perf"

func clockID(name string) (id int32, ok bool) {
	id, ok = map[string]int32{
		"mono": unix.CLOCK_MONOTONIC, "mono_raw": unix.CLOCK_MONOTONIC_RAW, "boot": unix.CLOCK_BOOTTIME, "tai": unix.CLOCK_TAI,
	}[name]
	return id, ok
}

// plan is a checked [Config], and says what to ask the kernel for.
type plan struct {
	Config
	proc  fs.FS
	tasks []int
	// readFormat asks for a count of drops, where the kernel keeps one.
	readFormat uint64
}

func newPlan(config Config, proc fs.FS) (*plan, error) {
	p := &plan{Config: config, proc: proc, tasks: []int{everyTask}}
	if p.Clock == "" {
		p.Clock = perfClock
	}
	p.CPUs = slices.Compact(slices.Sorted(slices.Values(p.CPUs)))
	if err := p.check(); err != nil {
		return nil, err
	}
	if len(p.PIDs) > 0 {
		p.tasks = nil
	}
	for _, pid := range p.PIDs {
		tids := threads(proc, strconv.Itoa(pid))
		if len(tids) == 0 {
			return nil, fmt.Errorf("there is no process %d", pid)
		}
		if !leadsProcess(proc, pid) {
			tids = []int{pid}
		}
		p.tasks = append(p.tasks, tids...)
	}
	slices.Sort(p.tasks)
	p.tasks = slices.Compact(p.tasks)
	return p, nil
}

func leadsProcess(proc fs.FS, tid int) bool {
	status, err := fs.ReadFile(proc, fmt.Sprintf("%d/status", tid))
	return err != nil || bytes.Contains(status, fmt.Appendf(nil, "\nTgid:\t%d\n", tid))
}

func (p *plan) check() error {
	if _, ok := clockID(p.Clock); !ok && p.Clock != perfClock {
		return fmt.Errorf("the perf source has no clock %q: choose perf, mono or mono_raw, or use the ftrace source with no samples", p.Clock)
	}
	if limit, ok := setting(p.proc, "perf_event_max_sample_rate"); ok && p.SampleHz > limit {
		return fmt.Errorf("the kernel allows %d samples a second: ask for fewer, or raise the sysctl kernel.perf_event_max_sample_rate", limit)
	}
	switch {
	case p.LongSize != 4 && p.LongSize != 8:
		return fmt.Errorf("the kernel's long cannot have %d bytes", p.LongSize)
	case len(p.CPUs) == 0 || p.CPUs[0] < 0:
		return errors.New("choose the CPUs to record")
	case p.SampleHz < 0 || p.BufferBytes < 0:
		return errors.New("the sample rate and the buffer size cannot be negative")
	case len(p.Buffers) == 0:
		return errors.New("there is no buffer to record into")
	}
	for i := range p.Buffers {
		if len(p.events(i)) == 0 {
			return errors.New("a buffer has nothing to record: choose events for it")
		}
	}
	return nil
}

func (p *plan) layout(buffer int) sampleLayout {
	return sampleLayout{hasIP: buffer == 0 && p.SampleHz > 0, hasCounter: len(p.PIDs) > 0, hasChain: p.Stacks != nil}
}

// silent returns an event that never fires. It has the clock and direction that all of a ring's must share.
func (p *plan) silent(backward bool) event {
	e := event{name: "events", attr: unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY}}
	if id, ok := clockID(p.Clock); ok {
		e.attr.Clockid = id
		e.attr.Bits |= unix.PerfBitUseClockID
	}
	if backward {
		e.attr.Bits |= unix.PerfBitWriteBackward
	}
	return e
}

// naming returns the event that tells of forks and renames.
func (p *plan) naming() event {
	e := p.silent(false)
	e.attr.Bits |= unix.PerfBitComm | unix.PerfBitTask | unix.PerfBitSampleIDAll
	if e.attr.Sample_type = unix.PERF_SAMPLE_TIME; p.Stacks != nil {
		e.attr.Bits |= unix.PerfBitMmap | unix.PerfBitMmap2
	}
	return e
}

func (p *plan) events(buffer int) (events []event) {
	attr, layout := p.silent(p.Overwrite).attr, p.layout(buffer)
	attr.Read_format = p.readFormat
	// Without the period, a tracepoint that counts nanoseconds would be sampled once for each.
	attr.Sample_type = unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_PERIOD | unix.PERF_SAMPLE_RAW
	if layout.hasCounter {
		attr.Sample_type |= unix.PERF_SAMPLE_STREAM_ID
	}
	if layout.hasChain {
		attr.Sample_type |= unix.PERF_SAMPLE_CALLCHAIN
	}
	if layout.hasIP {
		attr.Sample_type |= unix.PERF_SAMPLE_IP
		clock := event{name: "cpu-clock samples", attr: attr}
		clock.attr.Config, clock.attr.Sample = unix.PERF_COUNT_SW_CPU_CLOCK, uint64(p.SampleHz)
		clock.attr.Bits |= unix.PerfBitFreq
		events = append(events, clock)
	}
	for _, t := range p.Buffers[buffer].Tracepoints {
		attr.Type, attr.Config, attr.Sample = unix.PERF_TYPE_TRACEPOINT, uint64(t.ID), 1
		e := event{t.Name, t.Filter, attr}
		// All of a ring's samples have one layout, so the others have an empty chain.
		if layout.hasChain && t.Name != "sched:sched_switch" {
			e.attr.Bits |= unix.PerfBitExcludeCallchainKernel | unix.PerfBitExcludeCallchainUser
		}
		events = append(events, e)
	}
	return events
}

// echoing returns the ids of the tracepoints whose samples can come twice.
func (p *plan) echoing() map[uint16]bool {
	ids := map[uint16]bool{}
	for _, b := range p.Buffers {
		for _, t := range b.Tracepoints {
			if len(p.PIDs) > 0 && echoes(t.Name) {
				ids[uint16(t.ID)] = true
			}
		}
	}
	return ids
}
