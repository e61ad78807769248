package sched

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// task is what is known of one pid so far.
type task struct {
	pid   model.PID
	state state
	since model.Time
	// cpu is the one that it runs on, or waits for.
	cpu int
	// waker is set by sched_waking, ahead of the wake-up.
	waker    plugins.Point
	hasWaker bool
	// picked is set if the event of the waker or of the wake-up was.
	picked bool
	lane   plugins.Lane
}

// mostUndrawn bounds the tasks that have no lane, and so do not count against the memory budget.
const mostUndrawn = 1 << 20

func (t *tracker) task(pid model.PID) *task {
	slot := &t.recent[uint32(pid)%uint32(len(t.recent))]
	if *slot == nil || (*slot).pid != pid {
		if *slot = t.tasks[pid]; *slot == nil {
			*slot = &task{pid: pid}
			if t.tasks[pid] = *slot; len(t.tasks) > mostUndrawn && len(t.tasks)-t.lanes.count() > mostUndrawn {
				t.stream.Fail(fmt.Errorf("more than %s tasks are alive at once", humanize.Comma(mostUndrawn)))
			}
		}
	}
	return *slot
}

// forget drops a task that has died, if it has no lane to be found by.
func (t *tracker) forget(one *task) {
	if one.state == gone && one.lane == nil {
		delete(t.tasks, one.pid)
		t.recent[uint32(one.pid)%uint32(len(t.recent))] = nil
	}
}
