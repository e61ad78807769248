// Package sched is the plugin that shows the scheduler: it draws each task's states,
// gives each wakeup its latency, and answers why a task was late.
package sched

import (
	"cmp"
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Wait is the time from a task's wake-up to its next switch in. It starts at
// sched_wakeup or sched_wakeup_new while the task is not running, or at sched_waking
// if the stream has no sched_wakeup. None spans a gap, and the idle task has none.
type Wait struct {
	PID        model.PID
	Woken, Ran model.Time
	// CPU is the one that it ran on, and Target the one that it was woken for.
	CPU, Target int
	// Priority is the kernel's number for it as it ran: the lower, the more urgent.
	Priority int
	// Waker is where the wake-up was set off, and whose time that was in: also if an
	// interrupt did it. That is the place of sched_waking, where the stream has it.
	// Its CPU is negative if the trace does not tell.
	Waker plugins.Point
}

// WaitOf returns the wait that a row of the table wait stands for.
func WaitOf(w tables.Wait) Wait {
	return Wait{
		PID: w.PID, Woken: w.Woken, Ran: w.Ran, CPU: w.CPU, Target: w.Target, Priority: w.Priority,
		Waker: plugins.Point{Time: cmp.Or(w.Waker.Time, w.Woken), CPU: w.Waker.CPU, PID: w.Waker.PID},
	}
}

// contextIn returns where its wakeup was set off.
func (w Wait) contextIn(set *tables.Set) tables.Context {
	for row := range set.Series(tables.Waits, int64(w.PID)).Over(present.At(w.Ran)) {
		if row.Start() == w.Woken {
			return tables.WaitOf(row).Waker.Context
		}
	}
	return tables.UnknownContext
}

// Latency returns how long the task waited.
func (w Wait) Latency() model.Time { return w.Ran - w.Woken }

// LongestFirst orders waits: of equals the earliest comes first.
func LongestFirst(a, b Wait) int {
	return cmp.Or(cmp.Compare(b.Latency(), a.Latency()), cmp.Compare(a.Woken, b.Woken), cmp.Compare(a.PID, b.PID))
}

// The names of what the plugin offers that the window has keys for.
const (
	WorstTable     = "Worst wake-ups"
	WhyLateCommand = "Why late?"
	WakerCommand   = "Go to the waker"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "sched", About: "Thread states, wake-up latency, and why a task was late", Trusted: true, Attach: attach}
}

// HasWaits reports whether a stream has the events that waits are made of.
func HasWaits(set *tables.Set) bool {
	return set.Kinds.Has(record.Switch) && set.Kinds&record.Wakes != 0
}

func attach(s plugins.Stream) error {
	set := s.Tables()
	if !set.Kinds.Has(record.Switch) {
		return nil
	}
	drawStates(s)
	present.CPULanes(s, tables.RunQueues, plugins.LaneSpec{Name: "run queue", Unit: "waiting"}, nil)
	if !HasWaits(set) {
		return nil
	}
	r := reports{set}
	s.Table(WorstTable, r.worst)
	s.Table("Wake-up latency by task", r.byTask)
	s.Table("Wake-up latency histogram", r.histogram)
	finder := NewFinder(set)
	s.Command(WhyLateCommand, func(_ context.Context, target plugins.Target) (plugins.Answer, error) {
		w, otherwise := finder.meantBy(target)
		if otherwise != "" {
			return plugins.Answer{Text: otherwise}, nil
		}
		answer := NewExplainer(set).Explain(w).Answer()
		answer.Place = w.place()
		return answer, set.Err()
	})
	s.Command(WakerCommand, func(_ context.Context, target plugins.Target) (plugins.Answer, error) {
		return finder.goToWaker(target), set.Err()
	})
	s.Derive(switchEvents, "wakeup_latency", func(e *plugins.Event) model.Value {
		if w, found := finder.WaitAt(e); found {
			return model.IntValue(int64(w.Ran - w.Woken))
		}
		return model.Value{}
	})
	return nil
}

// Waits passes each of a stream's waits to a function, as it ends. Call it from a
// plugin's Attach. It reports false if the stream lacks the events.
//
// picks may be nil. Otherwise it is asked about each of the [Events] in order, and a
// wait is passed only if its switch or one of the two events of its wake-up was picked.
func Waits(s plugins.Stream, picks func(e *plugins.Event) bool, each func(Wait)) bool {
	if !HasWaits(s.Tables()) {
		return false
	}
	// picked holds when each task's last picked wait began.
	finder, picked := NewFinder(s.Tables()), map[model.PID]model.Time{}
	s.On(Events, func(e *plugins.Event) {
		isPicked := picks == nil || picks(e)
		w, found := finder.WaitAt(e)
		if found && isPicked {
			picked[w.PID] = w.Woken
		}
		if woken, was := picked[w.PID]; found && was && woken == w.Woken && isSwitch(e) {
			delete(picked, w.PID)
			each(WaitOf(w))
		}
	})
	return true
}
