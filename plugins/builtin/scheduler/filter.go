package scheduler

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
)

// filter is what is known of a trace that has all the switches of only some tasks.
//
// Most files do not say that they were recorded so, but it shows. Every switch has a
// kept task on one side, so the tasks whose switches contradict each other never
// switch to each other or to the idle task. Events that were simply lost leave no such
// pattern. If it holds to the end, the stream is folded again with just the kept tasks.
type filter struct {
	// on is set if only the whole tasks are followed.
	on    bool
	whole map[model.PID]bool

	// searching is set while no switch has ruled a filter out, and ownEvents once
	// the other events have ruled out one on pids.
	searching, ownEvents bool
	declared             bool
	// broken counts the contradictions in which a task turned up on a CPU that another was thought to have.
	contradictions, broken, switches int
}

// evidence is what is known of whether a filter kept a pid.
type evidence struct {
	// hidden was part of a contradiction. kept switched with a task that was, and
	// active has had events of its own, or was woken by such a task.
	hidden, kept, active bool
}

func (s *scheduler) startFilter() {
	omits, f := &s.Stream.Omits, &s.filter
	thinned := slices.ContainsFunc(omits.Filtered, func(name string) bool { return strings.HasSuffix(name, "sched_switch") })
	f.declared = omits.ByTask || thinned
	switch {
	case s.Facts.Filter != nil:
		f.on, f.whole = true, maps.Clone(s.Facts.Filter.Whole)
	case f.declared && (len(omits.Tasks) > 0 || s.Facts.Growing):
		f.on, f.whole = true, map[model.PID]bool{}
		for _, pid := range omits.Tasks {
			f.whole[pid] = !thinned
		}
	default:
		f.searching = true
		s.On(s.noteOwnEvent, record.LineEnter, record.VectorEnter, record.SoftEnter, record.TimerEnter, record.CallEnter)
		s.Review(s.inferFilter)
	}
}

func (s *scheduler) isHidden(pid model.PID) bool {
	t := s.tasks.Find(pid)
	return pid == model.Idle || t != nil && t.hidden
}

// suspect notes a contradiction between two tasks, either of which may be nil.
func (s *scheduler) suspect(first, second *task) {
	f := &s.filter
	if f.contradictions++; !f.searching {
		return
	}
	for _, t := range [...]*task{first, second} {
		if t != nil {
			t.hidden, f.searching, f.ownEvents = true, f.searching && !t.kept, f.ownEvents || t.active
		}
	}
}

func (s *scheduler) noteSwitch(prev, next model.PID) {
	s.filter.switches++
	for _, pair := range [...][2]model.PID{{prev, next}, {next, prev}} {
		if !s.isHidden(pair[0]) {
			continue
		}
		if s.isHidden(pair[1]) {
			s.filter.searching = false
		} else if t := s.tasks.Find(pair[1]); t != nil {
			t.kept = true
		}
	}
}

func (s *scheduler) noteWakeup(by model.PID, woken *task) {
	if !s.filter.ownEvents && s.isHidden(by) {
		s.filter.ownEvents, woken.active = woken.hidden, true
	}
}

func (s *scheduler) noteOwnEvent(r *record.Record) {
	if s.filter.ownEvents {
		return
	}
	if s.filter.ownEvents = s.isHidden(r.PID); !s.filter.ownEvents {
		if t := s.tasks.Find(r.PID); t != nil {
			t.active = true
		}
	}
}

func (s *scheduler) inferFilter() {
	// A filter on the switches alone shows in fewer ways, so it takes more to believe in.
	const forPIDs, forSwitches, pidShare, switchShare = 3, 8, 200, 20
	f := &s.filter
	byPID := f.searching && !f.ownEvents && (f.declared || f.contradictions >= forPIDs && f.broken*pidShare > f.switches)
	bySwitch := f.searching && (f.declared || f.broken >= forSwitches && f.broken*switchShare >= f.switches)
	if !byPID && !bySwitch && !f.declared || !s.hasStates() {
		return
	}
	whole := map[model.PID]bool{}
	for t := range s.tasks.All() {
		if !t.hidden && (t.kept && f.searching || t.active && byPID) {
			whole[t.pid] = true
		}
	}
	s.Facts.Infer(fold.Filter{Whole: whole, OnlySwitches: f.ownEvents || len(s.Stream.Omits.Filtered) > 0})
}

// writeFilter gives a filter its rows where no switch places it.
func (s *scheduler) writeFilter() {
	if omits := &s.Stream.Omits; len(omits.Filtered) > 0 && !s.filter.on || omits.ByTask && !s.hasStates() {
		s.WriteGap(model.Gap{CPU: model.AllCPUs, Span: model.AllTime(), Reason: model.GapFiltered})
	}
}
