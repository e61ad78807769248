package sched

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
)

const switchEvents = "sched_switch context_switch"

// Events lists those that waits are made of.
const Events = switchEvents + " sched_wakeup sched_wakeup_new sched_waking wakeup"

func isSwitch(e *plugins.Event) bool {
	return e.Type.Name == "sched_switch" || e.Type.Name == "context_switch"
}

// Finder finds the waits that events and places are about. It is safe for concurrent use.
type Finder struct {
	set *tables.Set
	// subject is the task that a switch brings in, or that a wakeup is for.
	subject *plugins.Field
}

// NewFinder returns one for a stream's tables.
func NewFinder(set *tables.Set) *Finder {
	return &Finder{set, plugins.NewField("next_pid", "next_tid", "tid", "pid")}
}

// WaitAt returns the wait that one of the [Events] ends, starts or sets off.
func (f *Finder) WaitAt(e *plugins.Event) (w tables.Wait, found bool) {
	for row := range f.set.Series(tables.Waits, f.subject.Int(e)).Over(model.Span{First: e.Time, Last: model.MaxTime}) {
		w = tables.WaitOf(row)
		if isSwitch(e) && w.Ran == e.Time && w.CPU == e.CPU || !isSwitch(e) && (w.Woken == e.Time || w.Waker.Time == e.Time && w.Waker.CPU == e.CPU) {
			return w, true
		}
		if w.Ran > e.Time {
			break
		}
	}
	return w, false
}

// taskOf returns the task that a user means by a target. At a switch that is the one that comes in.
func (f *Finder) taskOf(target plugins.Target) model.PID {
	if e := target.Event; e != nil && isSwitch(e) && target.CPU == e.CPU && (target.PID == e.PID || target.PID <= model.Idle) {
		if next := model.PID(f.subject.Int(e)); next > model.Idle {
			return next
		}
	}
	return target.PID
}

func isWakeup(e *plugins.Event) bool {
	return e != nil && (e.Type.Matches("sched_wak*") && e.Type.Name != "sched_wake_idle_without_ipi" || e.Type.Name == "wakeup")
}

const noTask = "No task is there. Ask on a task's bar or lane, or on a switch or a wake-up."

// meantBy returns the wait that a user means by a target, or else a sentence. For a task that
// sleeps there it is the wait that ends that sleep, and for one that runs the wait before.
func (f *Finder) meantBy(target plugins.Target) (w Wait, otherwise string) {
	if isWakeup(target.Event) {
		if row, found := f.WaitAt(target.Event); found {
			return WaitOf(row), ""
		}
		return w, "That wake-up started no wait: the task was running, or is not seen to run after it."
	}
	pid := f.taskOf(target)
	if pid <= model.Idle {
		return w, noTask
	}
	woken, found := f.wakeupAt(pid, target.Time)
	for row := range f.set.Series(tables.Waits, int64(pid)).Over(present.At(woken)) {
		if found && row.Start() == woken {
			return WaitOf(tables.WaitOf(row)), ""
		}
	}
	return w, fmt.Sprintf("The trace shows no wake-up of %s that belongs to that time.", labelOf(f.set.Comm(pid, target.Time), pid))
}

// wakeupAt returns when the wakeup came that ends a task's sleep at a time, or that it is awake by.
func (f *Finder) wakeupAt(pid model.PID, t model.Time) (woken model.Time, found bool) {
	states := f.set.Series(tables.States, int64(pid)).Cursor()
	row := states.After(t)
	if row == nil || row.Start() > t {
		row = states.Previous()
	}
	if row != nil && (tables.StateOf(row).State >= tables.Sleeping || tables.StateOf(row).Waker.Known()) {
		return row.End(), true
	}
	for ; row != nil; row = states.Previous() {
		if state := tables.StateOf(row).State; state != tables.Running && state != tables.Preempted {
			return row.Start(), state == tables.Runnable
		}
	}
	return 0, false
}

func (f *Finder) goToWaker(target plugins.Target) plugins.Answer {
	w, otherwise := f.meantBy(target)
	if otherwise == "" && w.Waker.CPU < 0 {
		otherwise = "The event of that wake-up's waker is missing."
	}
	if otherwise != "" {
		return plugins.Answer{Text: otherwise}
	}
	place := placeOf(w.Waker)
	if w.contextIn(f.set) > tables.InTask {
		place.PID = model.NoPID // An interrupt only landed on that task.
	}
	return plugins.Answer{Place: place}
}

func (w Wait) place() *plugins.Place {
	return &plugins.Place{Start: w.Woken, End: w.Ran, CPU: w.CPU, PID: w.PID}
}

func placeOf(p plugins.Point) *plugins.Place {
	return &plugins.Place{Start: p.Time, End: p.Time, CPU: p.CPU, PID: p.PID}
}

func labelOf(name string, pid model.PID) string {
	switch pid {
	case model.NoPID:
		return "an unknown task"
	case model.Idle:
		return "the idle task"
	default:
		return describe.Task(name, pid)
	}
}
