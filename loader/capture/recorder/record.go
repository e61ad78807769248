//go:build linux

package recorder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tracefin/tracefin/loader/capture/affinity"

	"github.com/tracefin/tracefin/loader/capture"
)

// source is the kernel's buffers, set up and ready to start.
type source interface {
	buffers() []capture.Buffer
	// formats are those of the events that can occur.
	formats() []capture.Format
	needsSymbols() bool
	// bufferBytes is the size of each CPU's buffer.
	bufferBytes() int64
	// descriptors poll as readable when a buffer needs reading before the next round.
	descriptors() []int

	start() error
	// relieve reads the buffers behind the descriptors at some positions.
	relieve(sink capture.Sink, ready []int) error
	// round reads all there is, unless it is being kept for a snapshot.
	round(capture.Sink) (capture.Status, error)
	snapshot(capture.Sink) error
	// halt stops new events. It may be called while another method waits for the sink.
	halt() error
	// finish halts, and sends all that is left.
	finish(capture.Sink) (capture.Status, error)
	// close puts back what was changed.
	close() error
}

// Record records until the setup says to stop or ctx ends, and then sends what is
// left. Whatever the outcome, it puts back what it changed. If ctx has ended and
// the sink blocks, Record fails without waiting for that call to return.
func Record(ctx context.Context, setup capture.Setup, control Control, sink capture.Sink) error {
	h, err := findHost("/")
	if err != nil {
		return err
	}
	return h.record(ctx, setup, control, sink, sinkTimeout)
}

// recording is one run of [Record].
type recording struct {
	host
	setup   capture.Setup
	control Control
	guard   *guard
	meter   *meter
	alarm   *alarm
	// notes wait for the sink's Begin, or for the end.
	notes []string

	source   sources
	command  *command
	triggers []trigger
	uncalm   func()

	began     time.Time
	snapshots int
	// tracing is closed once the source has started.
	tracing chan struct{}
}

func (h host) record(ctx context.Context, setup capture.Setup, control Control, sink capture.Sink, timeout time.Duration) error {
	alarm, err := newAlarm()
	if err != nil {
		return err
	}
	r := &recording{host: h, setup: setup, control: control, guard: newGuard(sink), alarm: alarm, tracing: make(chan struct{})}
	done := make(chan error, 1)
	go r.guard.run(func() {
		err := h.explain(r.prepare())
		if err == nil {
			err = r.run(ctx)
		}
		done <- err
	})
	err = r.supervise(ctx, done, timeout)
	r.notes = nil
	err = errors.Join(err, r.close())
	for _, note := range r.notes {
		if err == nil {
			err = sink.Note(note)
		} else {
			err = errors.Join(err, errors.New(note))
		}
	}
	return err
}

// supervise waits for the loop to end. It answers for a loop that is stuck in the sink.
func (r *recording) supervise(ctx context.Context, done <-chan error, timeout time.Duration) error {
	var timeUp, check <-chan time.Time
	stopping, tracing, snapshot := ctx.Done(), r.tracing, r.control.Snapshot
	halt := func() {
		r.alarm.raise(&r.alarm.stop)
		// The loop halts too, and reports any failure.
		r.guard.interject(func() { _ = r.source.halt() })
	}
	for {
		select {
		case err := <-done:
			return err
		case <-tracing:
			if tracing = nil; r.setup.Duration > 0 {
				timeUp = time.After(r.setup.Duration)
			}
		case _, open := <-snapshot:
			if open {
				r.alarm.raise(&r.alarm.snapshot)
			} else {
				snapshot = nil
			}
		case <-timeUp:
			halt()
		case <-stopping:
			stopping, check = nil, time.Tick(timeout/8)
			halt()
		case <-check:
			if r.guard.abandonIfStuck(timeout) {
				return errSinkStuck
			}
		}
	}
}

func (r *recording) note(text string) { r.notes = append(r.notes, text) }

// prepare sets everything up, short of tracing.
func (r *recording) prepare() error {
	if note := r.restoreStaleTop(); note != "" {
		r.note(note)
	}
	if n := r.removeStale(); n > 0 {
		r.note(fmt.Sprintf("removed what a killed recording left in tracefs: %d of its instances", n))
	}
	scope, err := r.scope()
	if err != nil {
		return err
	}
	// These come after the command has its thread, which would otherwise inherit the slack and the CPUs.
	r.uncalm = r.calmRuntime()
	if err := affinity.Avoid(r.setup.AvoidCPUs, scope.starter); err != nil {
		return err
	}
	if r.setup.Source == capture.Perf {
		err = r.openPerf(r.setup.Instances, r.setup.Clock, scope)
	} else {
		err = r.openFtrace(scope)
	}
	if err != nil {
		return err
	}
	return r.openTriggers(scope)
}

// scope is where events are recorded.
type scope struct {
	// cpus lists all that may have events, even those that are offline for now.
	cpus []int
	// leftOut lists the machine's other CPUs.
	leftOut []int
	// tids is empty for all tasks.
	tids []int
	// seesArrivals is set for ftrace, whose pid filter passes the wakeups of its tasks and
	// the switches to them. perf sees a task leave a CPU and not arrive.
	seesArrivals bool
	// ownThreads are the recorder's, but for the one that starts the command.
	ownThreads []int
	starter    int
}

func (r *recording) scope() (s scope, err error) {
	s.seesArrivals = r.setup.Source != capture.Perf
	if s.cpus, err = r.cpus("present"); err != nil {
		return s, err
	}
	for _, cpu := range r.setup.CPUs {
		if !slices.Contains(s.cpus, cpu) {
			return s, fmt.Errorf("this machine has no CPU %d, only %s", cpu, joinNumbers(s.cpus))
		}
	}
	if len(r.setup.CPUs) > 0 {
		s.leftOut = slices.DeleteFunc(s.cpus, func(cpu int) bool { return slices.Contains(r.setup.CPUs, cpu) })
		s.cpus = slices.Compact(slices.Sorted(slices.Values(r.setup.CPUs)))
	}
	for _, pid := range r.setup.PIDs {
		tids, err := r.threads(pid)
		if err != nil {
			return s, err
		}
		s.tids = append(s.tids, tids...)
	}
	if len(r.setup.Command) > 0 {
		if r.command, err = newCommand(r.setup.Command, r.control.User, r.alarm); err != nil {
			return s, err
		}
		if s.starter = r.command.starter; r.setup.OnlyCommand {
			s.tids = append(s.tids, s.starter)
		}
	}
	if !r.inPIDNamespace() {
		s.ownThreads, _ = r.threads(os.Getpid())
		s.ownThreads = slices.DeleteFunc(s.ownThreads, func(tid int) bool { return tid == s.starter })
	} else if len(s.tids) > 0 && r.setup.Source != capture.Perf {
		return s, errors.New("ftrace does not know tasks by this container's pids: record all tasks, or use the perf source")
	}
	return s, nil
}

func (r *recording) close() (err error) {
	if r.command != nil {
		r.command.signalEnd()
	}
	err = r.source.close()
	for _, t := range r.triggers {
		err = errors.Join(err, t.close())
	}
	if r.command != nil {
		r.command.close()
	}
	if r.uncalm != nil {
		r.uncalm()
	}
	return errors.Join(err, r.alarm.close())
}

// of returns what keeps events out of a buffer that records some.
func (s scope) of(events []event) capture.Scope {
	found := capture.Scope{LeftOut: s.leftOut, ByTask: len(s.tids) > 0}
	if found.ByTask && s.seesArrivals {
		found.Tasks, found.Children = s.tids, true
	}
	for _, e := range events {
		if len(e.filters) > 0 {
			found.Filtered = append(found.Filtered, e.name)
		}
	}
	return found
}
