//go:build linux

package recorder

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// watchBytes is the size of the trigger's buffers. They are small so that, when the
// machine is busy, a long wait is found before the flight recorder overwrites it.
const watchBytes = 512 << 10

// ownName starts that of the tasks that save and analyse a snapshot. Under sudo they are not the
// recorder's children, and their waits would take one snapshot after another.
const ownName = "tracefin"

// latencyTrigger looks for long waits after a wakeup.
type latencyTrigger struct {
	tap
	shapes map[uint16]shape
	waiters
	steps []step
}

// shape says what step an event is, and where its two pids are.
type shape struct {
	kind       stepKind
	task, from int
	// name is where a wakeup has its task's, or 0.
	name int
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

func monotonicNow() uint64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Every Linux has this clock.
	return uint64(now.Nano())
}

// newLatencyTrigger watches all CPUs, since a task is woken on one and runs on another.
func (r *recording) newLatencyTrigger(own tap, where scope) (trigger, error) {
	t := &latencyTrigger{tap: own, shapes: map[uint16]shape{}, waiters: newWaiters(r.setup.SnapshotLatency, where)}
	plan := settings{bytes: watchBytes}
	for name, fields := range watched {
		e := event{name: name}
		format, err := t.dir().Read(e.file("format"))
		id, idErr := formatID(format)
		task, taskErr := tracefs.FindField(format, fields.task)
		from, fromErr := tracefs.FindField(format, fields.from)
		if err := cmp.Or(err, idErr, taskErr, fromErr); err != nil {
			return t, fmt.Errorf("%s: %w", name, err)
		}
		found := shape{kind: fields.kind, task: task.Offset, from: from.Offset}
		if comm, err := tracefs.FindField(format, "comm"); err == nil && fields.kind == wakes {
			found.name = comm.Offset
		}
		plan.events, t.shapes[uint16(id)] = append(plan.events, e), found
	}
	return t, t.open(r.host, plan, r.note)
}

func (t *latencyTrigger) excuseUntilNow() error {
	t.excused = monotonicNow()
	return nil
}

// check reports the longest wait above the limit since it was last called.
func (t *latencyTrigger) check() (reason string, err error) {
	// Later events wait for the next time, since earlier ones of other CPUs may be unread.
	horizon := monotonicNow()
	if err := t.read(t.addSteps); err != nil {
		return "", err
	}
	slices.SortStableFunc(t.steps, func(a, b step) int { return cmp.Compare(a.time, b.time) })
	var worst lateness
	taken := 0
	for ; taken < len(t.steps) && t.steps[taken].time < horizon; taken++ {
		if late := t.take(t.steps[taken]); late.wait > worst.wait {
			worst = late
		}
	}
	if t.steps = slices.Delete(t.steps, 0, taken); worst.wait == 0 {
		return "", nil
	}
	return fmt.Sprintf("task %d waited %v for CPU %d", worst.pid, worst.wait, worst.cpu), nil
}

func (t *latencyTrigger) addSteps(cpu int, page []byte) {
	if t.page.Lost {
		t.noteLoss(t.page.Time)
	}
	for _, record := range t.page.Records {
		payload := page[record.Offset:][:record.Size]
		if len(payload) < 2 {
			continue
		}
		if shape, known := t.shapes[binary.NativeEndian.Uint16(payload)]; known && max(shape.task, shape.from, shape.name)+4 <= len(payload) {
			if shape.name > 0 && bytes.HasPrefix(payload[shape.name:], []byte(ownName)) {
				continue
			}
			pid := func(at int) int { return int(binary.NativeEndian.Uint32(payload[at:])) }
			t.steps = append(t.steps, step{record.Time, shape.kind, cpu, pid(shape.task), pid(shape.from)})
		}
	}
}
