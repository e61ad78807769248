package findings

import (
	"fmt"
	"regexp"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
)

// A host can stop a virtual CPU at any instruction, and the guest's trace then shows whatever
// was running as slow. These rules keep that from being taken for a fault of the guest's.

// doubt scales the weight of a finding that may be such a stall, so that any other comes first.
const doubt = 0.05

// isSlow reports whether the machine's quick wakeups are slow enough for it to be emulated.
func (s *searcher) isSlow() bool { return s.floor > brief }

// stall is the longest that a slow machine is taken to stop for.
func (s *searcher) stall() model.Time { return max(long, 3*s.floor) }

// routine matches the handlers that every CPU runs all the time, and so the ones that a stall
// falls in: the CPU's own vectors, whose names are one word, and the timers' and the scheduler's.
var routine = regexp.MustCompile(`^\S+$|^softirq (?:SCHED|RCU|TIMER|HRTIMER)$|timer| IPI$`)

func isRoutine(handler string) bool { return routine.MatchString(handler) }

// routineTimer matches the kernel's own short timer functions.
var routineTimer = regexp.MustCompile(`^(?:$|tick_|hrtimer_wakeup|hrtick|timerfd_|posix_timer|it_real_fn|process_timeout|watchdog_timer|sched_|dl_task_timer|delayed_work_timer)`)

// timersWork says what timers a handler's run went on, or returns "" if they do not explain its length.
func (s *searcher) timersWork(cpu int, from, to model.Time) string {
	const storm = 32
	set := s.set.With(1 << record.TimerEnter)
	if set == nil {
		return ""
	}
	last, fired := tables.Mark{Time: to}, 0
	for row := range set.MarksOf(tables.CauseMarks, int64(cpu)).Over(model.Span{First: from, Last: to}) {
		if mark := tables.MarkOf(row); mark.Kind == tables.TimerFired {
			if mark.Time-last.Time > (to-from)/2 {
				break
			}
			last, fired = mark, fired+1
		}
	}
	switch function := set.Text(last.Name); {
	case to-last.Time > (to-from)/2 && !routineTimer.MatchString(function):
		return "mostly in " + function
	case fired >= storm:
		return fmt.Sprint("serving ", fired, " timers")
	default:
		return ""
	}
}

// excusesHandler reports whether a routine handler's run of some length is left out as a stall. Even a quick
// machine has them, so there it is if the timers' events show no cause and the victim is not real-time.
func (s *searcher) excusesHandler(length model.Time, priority int) bool {
	return length < s.stall() && (s.isSlow() || !isRealTime(priority) && s.set.With(1<<record.TimerEnter) != nil)
}

// looksLikeAStall tells what the kernel ends within microseconds unless its CPU stops: a routine handler,
// an exit from idle, a timer's lateness, a less urgent task's run once a real-time one wants the
// CPU, and a run of the real-time threads that do the routine work on PREEMPT_RT.
func (s *searcher) looksLikeAStall(c *why.Cause) bool {
	switch part := &c.Longest; c.Kind {
	case why.IRQ, why.SoftIRQ:
		return isRoutine(c.Name) && s.timersWork(part.CPU, part.From, part.To) == ""
	case why.Idle:
		return c.Name == why.IdleExit
	case why.Preempted:
		return part.Late > 0 || isRealTime(onPath(c).Priority) && part.Priority > onPath(c).Priority || isRealTime(part.Priority) && isHousekeeping(c.Name)
	default:
		return false
	}
}

// isDoubtful leaves a task that held a CPU its blame on a machine that is not slow.
func (s *searcher) isDoubtful(c *why.Cause) bool {
	return (s.isSlow() || c.Kind != why.Preempted) && s.looksLikeAStall(c)
}

func (v verdict) isShortStall(c *why.Cause) bool {
	if c.Kind == why.IRQ || c.Kind == why.SoftIRQ {
		return v.excusesHandler(c.Longest.Length(), v.priority) && v.looksLikeAStall(c)
	}
	return v.isSlow() && c.Longest.Length() < v.stall() && v.looksLikeAStall(c)
}
