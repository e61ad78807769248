// Package scheduler follows every task from state to state. It is the one state
// machine behind the tables thread, cpu_slice, thread_state, wait and run_queue.
//
// It believes the events only while they agree with each other. Where two do not,
// something between them is missing, and that stretch becomes a gap.
package scheduler

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
)

type scheduler struct {
	*fold.Context
	cpus   fold.PerCPU[cpu]
	tasks  fold.PerTask[task]
	alive  int
	filter filter
	// epoch counts the gaps so far. A task is counted in a run queue only in the epoch that it joined it.
	epoch int
}

// Fold must come before the other folds of a stream, since it tells them of gaps, deaths and execs.
func Fold(c *fold.Context) {
	s := &scheduler{Context: c}
	for kind := range record.KindCount {
		// An owner is an earlier event, told again.
		if kind != record.Owner && kind != record.Switch {
			c.On(s.see, kind)
		}
	}
	c.On(s.fork, record.Fork)
	c.On(s.exec, record.Exec)
	c.On(s.exit, record.Exit)
	c.Tail(s.writeOpen)
	s.startFilter()
	if c.Stream.Omits.Times {
		return
	}
	c.On(s.switchTasks, record.Switch)
	c.On(s.waking, record.Waking)
	c.On(s.wakeup, record.Wakeup, record.WakeupNew)
	c.On(s.migrate, record.Migrate)
	c.On(s.setPriority, record.SetPriority)
	c.OnGap(s.startGap)
	c.RunningSince = s.runningSince
}

func (s *scheduler) has(kind record.Kind) bool { return s.Facts.Has(1 << kind) }

// hasStates reports whether the stream tells who runs, and when.
func (s *scheduler) hasStates() bool { return s.has(record.Switch) && !s.Stream.Omits.Times }

func (s *scheduler) writeOpen(end model.Time) {
	for t := range s.tasks.All() {
		if !t.dead {
			if s.writeState(t, max(end, t.since), nil); s.hasStates() && !t.exiting {
				s.writeLife(t, end)
			} else {
				s.writeLife(t, t.seen)
			}
		}
	}
	for _, c := range s.cpus.All() {
		s.writeSlice(c, end)
		s.writeQueue(c, end)
	}
	s.writeFilter()
}
