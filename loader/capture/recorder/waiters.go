//go:build linux

package recorder

import (
	"slices"
	"time"
)

type stepKind uint8

const (
	wakes stepKind = iota
	switches
	forks
)

// step is one of the scheduler's events: task was woken, took over from another, or was forked by it.
type step struct {
	time       uint64
	kind       stepKind
	cpu        int
	task, from int
}

// lateness is a wait that ended with a task running.
type lateness struct {
	wait     time.Duration
	pid, cpu int
}

// waiters follows tasks from their wake-up to their CPU.
type waiters struct {
	limit time.Duration
	cpus  []int
	// followed is nil for all tasks. The recorder's own are never followed.
	followed, own map[int]bool
	woken         map[int]uint64
	// A wait that began before excused does not count.
	excused uint64
}

func newWaiters(limit time.Duration, where scope) waiters {
	w := waiters{limit: limit, cpus: where.cpus, own: setOf(where.ownThreads), woken: map[int]uint64{}}
	if len(where.tids) > 0 {
		w.followed = setOf(where.tids)
	}
	return w
}

func setOf(tids []int) map[int]bool {
	set := map[int]bool{}
	for _, tid := range tids {
		set[tid] = true
	}
	return set
}

// noteLoss excuses the waits whose real end may have been lost before a time.
func (w *waiters) noteLoss(time uint64) { w.excused = max(w.excused, time) }

// take returns the wait that a step ends, if it is above the limit.
func (w *waiters) take(s step) lateness {
	switch s.kind {
	case forks:
		inherit(w.own, s)
		if w.followed != nil {
			inherit(w.followed, s)
		}
	case wakes:
		if _, waiting := w.woken[s.task]; !waiting && !w.own[s.task] && (w.followed == nil || w.followed[s.task]) {
			w.woken[s.task] = s.time
		}
	case switches:
		// A task can be woken before it has left its CPU, and then never waits.
		delete(w.woken, s.from)
		since, waited := w.woken[s.task]
		delete(w.woken, s.task)
		if wait := time.Duration(s.time - since); waited && s.task != 0 && since >= w.excused && wait > w.limit && slices.Contains(w.cpus, s.cpu) {
			return lateness{wait, s.task, s.cpu}
		}
	}
	return lateness{}
}

// inherit also forgets an earlier task that had the child's pid.
func inherit(set map[int]bool, fork step) {
	if set[fork.from] {
		set[fork.task] = true
	} else {
		delete(set, fork.task)
	}
}
