//go:build linux

package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

const (
	noTracer = "nop"
	noFilter = "0"
	// wakePercent is how full a buffer is when the kernel wakes the reader. The rest is the reader's leeway.
	// The kernel's default is 50.
	wakePercent = "30"
)

// latencyTracers keep the worst stretch they have seen, rather than a flow of events.
var latencyTracers = []string{"irqsoff", "preemptoff", "preemptirqsoff", "wakeup", "wakeup_rt", "wakeup_dl"}

// settings is what one buffer is to record.
type settings struct {
	events    []event
	tracer    string
	functions []string
	clock     string
	bytes     int64
	overwrite bool
	// stacks adds the kernel's stack to each switch. wakesAtOnce wakes the reader for every event.
	stacks, wakesAtOnce bool
	// needsMarkers refuses a buffer that does not get those that programs write.
	needsMarkers bool
	// cpus and pids are empty for all.
	cpus, pids []int
	// ownThreads are kept from a function tracer, whose events they would multiply by reading them.
	ownThreads []int
}

func (s settings) isLatency() bool { return slices.Contains(latencyTracers, s.tracer) }

// apply sets a buffer up, and leaves it stopped.
func (s settings) apply(l lease, note func(string)) error {
	steps := []func(lease) error{
		func(l lease) error { return l.set("tracing_on", "0") },
		s.applyOptions, s.applySize, s.applyScope, s.applyTracer,
		func(l lease) error { return s.applyEvents(l, note) },
	}
	for _, step := range steps {
		if err := step(l); err != nil {
			return err
		}
	}
	return nil
}

// applyOptions sets all that shape a recording, since an instance inherits the top buffer's.
func (s settings) applyOptions(l lease) error {
	wanted := map[string]bool{
		"overwrite": s.overwrite, "event-fork": len(s.pids) > 0, "function-fork": s.tracer != noTracer,
		"markers": true, "record-cmd": true, "record-tgid": true, "context-info": true, "irq-info": true, "function-trace": true,
		"stacktrace": false, "userstacktrace": false, "latency-format": false, "printk-msg-only": false,
		"raw": false, "hex": false, "bin": false, "fields": false, "verbose": false,
	}
	options, err := l.dir().Words("trace_options")
	for _, option := range options {
		name, off := strings.CutPrefix(option, "no")
		if on, matters := wanted[name]; matters && on == off {
			err = cmp.Or(err, l.set("options/"+name, map[bool]string{false: "0", true: "1"}[on]))
		}
	}
	percent := wakePercent
	if s.wakesAtOnce {
		percent = "0"
	}
	return cmp.Or(err, l.set("trace_clock", s.clock), ifPresent(l.set("buffer_percent", percent)))
}

func (s settings) applySize(l lease) error {
	// This has the kernel grow the top buffer to its default size, as any tracing does. Before
	// Linux 6.7, resizing an instance first would leave the top buffer at a few pages for good.
	if err := l.dir().Write("events/enable", "0"); err != nil {
		return err
	}
	kb := (s.bytes + 1023) >> 10
	err := l.set("buffer_size_kb", strconv.FormatInt(kb, 10))
	if errors.Is(err, unix.ENOMEM) {
		return fmt.Errorf("the kernel cannot spare %d KB for each CPU's buffer: ask for a smaller one", kb)
	}
	return err
}

func (s settings) applyScope(l lease) error {
	var err error
	if len(s.cpus) > 0 {
		err = l.set("tracing_cpumask", tracefs.CPUMask(s.cpus))
	}
	if len(s.pids) > 0 {
		err = cmp.Or(err, l.set("set_event_pid", joinNumbers(s.pids)))
	}
	switch {
	case err != nil || s.tracer == noTracer || s.isLatency():
		return err
	case len(s.pids) > 0:
		return ifPresent(l.set("set_ftrace_pid", joinNumbers(s.pids)))
	}
	return ifPresent(l.set("set_ftrace_notrace_pid", joinNumbers(s.ownThreads)))
}

func (s settings) applyTracer(l lease) error {
	if s.tracer == noTracer {
		return nil
	}
	for i, glob := range s.functions {
		write := l.dir().Append
		if i == 0 {
			write = l.set
		}
		switch err := write("set_ftrace_filter", glob); {
		case errors.Is(err, unix.EINVAL):
			return fmt.Errorf("no function that can be traced matches %q: tracefs's available_filter_functions lists them", glob)
		case errors.Is(err, fs.ErrNotExist):
			return errors.New("this kernel cannot pick functions, since it was built without CONFIG_DYNAMIC_FTRACE")
		case err != nil:
			return err
		}
	}
	if s.isLatency() {
		if err := l.set("tracing_max_latency", "0"); err != nil {
			return err
		}
	}
	err := l.set("current_tracer", s.tracer)
	if errors.Is(err, unix.EBUSY) {
		return fmt.Errorf("the %s tracer is busy: another buffer runs it or one of its kind, or someone is reading this one", s.tracer)
	}
	return err
}

func (s settings) applyEvents(l lease, note func(string)) error {
	if err := applyFilters(l, s.events, note); err != nil {
		return err
	}
	for _, e := range s.events {
		if e.name == markerEvent {
			continue
		}
		if err := l.set(e.file("enable"), "1"); err != nil {
			return fmt.Errorf("enabling %s: %w", e.name, err)
		}
		if s.stacks && e.name == switchEvent {
			if err := l.addTrigger(e.file("trigger"), "stacktrace"); err != nil {
				return fmt.Errorf("adding stacks to %s: %w", e.name, err)
			}
		}
	}
	return nil
}

// ifPresent forgives a kernel that is too old to have a file.
func ifPresent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func joinNumbers(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }
