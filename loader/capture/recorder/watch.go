//go:build linux

package recorder

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// watchBytes is the size of the watch's buffers. They are small so that, when the
// machine is busy, a long wait is found before the flight recorder overwrites it.
const watchBytes = 512 << 10

// watch looks for long waits after a wake-up. It reads the scheduler's events from
// an instance of its own, since reading the flight recorder's would empty it.
type watch struct {
	buffer
	layout ringbuf.Layout
	shapes map[uint16]shape
	waiters

	page  ringbuf.Page
	steps []step
	// traffic counts the bytes read.
	traffic int64
}

// shape says what step an event is, and where its two pids are.
type shape struct {
	kind       stepKind
	task, from int
}

var watched = map[string]struct {
	kind       stepKind
	task, from string
}{
	"sched:sched_wakeup":       {wakes, "pid", "pid"},
	"sched:sched_wakeup_new":   {wakes, "pid", "pid"},
	"sched:sched_switch":       {switches, "next_pid", "prev_pid"},
	"sched:sched_process_fork": {forks, "child_pid", "parent_pid"},
}

var idLine = regexp.MustCompile(`(?m)^ID: (\d+)$`)

func formatID(format string) (int, error) {
	match := idLine.FindStringSubmatch(format)
	if match == nil {
		return 0, errors.New("the format has no ID")
	}
	return strconv.Atoi(match[1])
}

func (r *recording) openWatch(limit time.Duration, where scope) (*watch, error) {
	own, err := r.newInstance()
	if err != nil {
		return nil, err
	}
	w := &watch{buffer: buffer{lease: own, bytes: watchBytes}, shapes: map[uint16]shape{}, waiters: newWaiters(limit, where)}
	if err := w.open(r.host); err != nil {
		return nil, errors.Join(fmt.Errorf("watching wake-up latency: %w", err), w.close())
	}
	return w, nil
}

func (w *watch) open(h host) (err error) {
	// A task is woken on one CPU and runs on another, so all are watched, by a clock that they share with us.
	plan := settings{tracer: noTracer, clock: "mono", bytes: watchBytes, overwrite: true}
	for name, fields := range watched {
		e := event{name: name}
		format, err := w.dir().Read(e.file("format"))
		id, idErr := formatID(format)
		task, taskErr := tracefs.FindField(format, fields.task)
		from, fromErr := tracefs.FindField(format, fields.from)
		if err := cmp.Or(err, idErr, taskErr, fromErr); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		plan.events, w.shapes[uint16(id)] = append(plan.events, e), shape{fields.kind, task.Offset, from.Offset}
	}
	if err := plan.apply(w.lease, func(string) {}); err != nil {
		return err
	}
	if w.CPUs, err = h.cpus("present"); err != nil {
		return err
	}
	if w.PageSize, err = w.dir().PageSize(); err != nil {
		return err
	}
	if w.layout, err = w.dir().Layout(); err != nil {
		return err
	}
	return w.openRings()
}

func (w *watch) start() error { return w.set("tracing_on", "1") }

func (w *watch) descriptors() (fds []int) {
	for _, r := range w.readers {
		fds = append(fds, r.Descriptor())
	}
	return fds
}

func (w *watch) close() error { return errors.Join(w.closeReaders(), w.release()) }

func monotonicNow() uint64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Every Linux has this clock.
	return uint64(now.Nano())
}

// excuseUntilNow overlooks the waits that a snapshot just taken has in it, or may have caused.
func (w *watch) excuseUntilNow() { w.excused = monotonicNow() }

// check returns the longest wait above the limit since it was last called, if any.
func (w *watch) check() (worst lateness, err error) {
	// Later events wait for the next time, since earlier ones of other CPUs may be unread.
	horizon := monotonicNow()
	if _, err := readInTurn(watchSink{watch: w}, slices.Clone(w.readers)); err != nil {
		return worst, err
	}
	slices.SortStableFunc(w.steps, func(a, b step) int { return cmp.Compare(a.time, b.time) })
	taken := 0
	for ; taken < len(w.steps) && w.steps[taken].time < horizon; taken++ {
		if late := w.take(w.steps[taken]); late.wait > worst.wait {
			worst = late
		}
	}
	w.steps = slices.Delete(w.steps, 0, taken)
	return worst, nil
}

// watchSink turns pages into steps. Reading pages calls no other method.
type watchSink struct {
	capture.Sink
	watch *watch
}

func (s watchSink) Page(_, cpu int, page []byte) error {
	w := s.watch
	if err := w.layout.Decode(page, &w.page); err != nil {
		return err
	}
	w.traffic += int64(len(page))
	if w.page.Lost {
		w.noteLoss(w.page.Time)
	}
	for _, record := range w.page.Records {
		payload := page[record.Offset:][:record.Size]
		if len(payload) < 2 {
			continue
		}
		if shape, known := w.shapes[binary.NativeEndian.Uint16(payload)]; known && max(shape.task, shape.from)+4 <= len(payload) {
			pid := func(at int) int { return int(binary.NativeEndian.Uint32(payload[at:])) }
			w.steps = append(w.steps, step{record.Time, shape.kind, cpu, pid(shape.task), pid(shape.from)})
		}
	}
	return nil
}
