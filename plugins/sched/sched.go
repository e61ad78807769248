// Package sched is the plugin that follows the scheduler: it gives each task its
// states and each wake-up its latency, and answers why a task was late.
package sched

import (
	"cmp"

	"github.com/tracefin/tracefin/internal/ranking"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Wait is the time from a task's wake-up to its next switch in. It starts at the
// first sched_wakeup or sched_wakeup_new while the task is not running, or at
// sched_waking if the stream has no sched_wakeup. None spans a loss, and the idle
// task has none.
type Wait struct {
	PID        model.PID
	Woken, Ran model.Time
	// CPU is the one that it ran on, and Target the one that it was woken for.
	CPU, Target int
	// Priority is the kernel's number for it as it ran: the lower, the more urgent.
	Priority int
	// Waker is where the wake-up was set off, and whose time that was in: also if an
	// interrupt did it. That is the place of sched_waking, where the stream has it.
	Waker plugins.Point
}

// Latency returns how long the task waited.
func (w Wait) Latency() model.Time { return w.Ran - w.Woken }

// LongestFirst orders waits: of equals the earliest comes first.
func LongestFirst(a, b Wait) int {
	if longer := cmp.Compare(b.Latency(), a.Latency()); longer != 0 {
		return longer
	}
	return cmp.Or(cmp.Compare(a.Woken, b.Woken), cmp.Compare(a.PID, b.PID))
}

// The names of what the plugin offers that the window has keys for.
const (
	WorstTable     = "Worst wake-ups"
	WhyLateCommand = "Why late?"
	WakerCommand   = "Go to the waker"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{
		Name: "sched", About: "Thread states, wake-up latency, and why a task was late", Trusted: true,
		Attach: func(s plugins.Stream) error {
			if s.Has(switchEvent) {
				attach(s)
			}
			return nil
		},
	}
}

// Events lists those that waits are made of.
const Events = switchEvent + " " + wakeEvents

// Waits passes each of a stream's waits to a function, as it ends, and makes no
// lanes. Call it from a plugin's Attach. It reports false if the stream lacks the events.
//
// picks may be nil. Otherwise it is asked about each of the [Events] in order, and a
// wait is passed only if its switch or one of the two events of its wake-up was picked.
func Waits(s plugins.Stream, picks func(e *plugins.Event) bool, each func(Wait)) bool {
	if !s.Has(switchEvent) || !s.Has(wakeEvents) {
		return false
	}
	newTracker(s, each, nil).picks = picks
	return true
}

func attach(s plugins.Stream) {
	a := &analysis{stream: s, states: newStateLanes(s), worst: ranking.NewTop(mostRows, LongestFirst)}
	a.tracker = newTracker(s, a.record, a.states)
	if !s.Has(wakeEvents) {
		return
	}
	s.Table(WorstTable, a.worstTable)
	s.Table("Wake-up latency by task", a.taskTable)
	s.Table("Wake-up latency histogram", a.histogramTable)
	s.Command(WhyLateCommand, a.whyLate)
	s.Command(WakerCommand, a.goToWaker)
	s.Derive(switchEvent, "wakeup_latency", a.latencyAt)
}
