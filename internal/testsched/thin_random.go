package testsched

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Way is one way in which events go missing.
type Way string

// The ways, each of which has a method of [Recording].
const (
	Lost            Way = "lost"
	Damaged         Way = "damaged"
	CutShort        Way = "cut short"
	LeftOut         Way = "left out"
	Wrapped         Way = "wrapped"
	ClockStep       Way = "clock step"
	PIDFilter       Way = "pid filter"
	UntoldPIDFilter Way = "untold pid filter"
	EventFilter     Way = "event filter"
	Silent          Way = "silent"
)

// Ways returns them all.
func Ways() []Way {
	return []Way{Lost, Damaged, CutShort, LeftOut, Wrapped, ClockStep, PIDFilter, UntoldPIDFilter, EventFilter, Silent}
}

// Thin removes events in one way, at a random place. A silent removal is always one that
// can be noticed: the CPU's next event is from another task than the one that had it.
// [Harm.Events] is 0 if the recording has no such place.
func (r *Recording) Thin(way Way, random *rand.Rand) (*stream.Stream, Harm) {
	cpus := slices.DeleteFunc(slices.Sorted(maps.Keys(r.rows)), func(cpu int) bool { return len(r.rows[cpu]) < 3 })
	if len(cpus) == 0 {
		return r.replace(way, 0, 0, 0)
	}
	cpu := cpus[random.IntN(len(cpus))]
	rows := r.rows[cpu]
	// Most runs are a few events, and some are a tenth of the CPU's.
	from := 1 + random.IntN(len(rows)-2)
	to := min(from+1+random.IntN(1+len(rows)/10)>>random.IntN(6), len(rows)-1)
	span := model.Span{First: rows[from].time, Last: rows[to-1].time}
	switch way {
	case Lost:
		return r.Lose(cpu, span)
	case Damaged:
		return r.Damage(cpu, span)
	case CutShort:
		return r.CutShort(cpu, span.First)
	case LeftOut:
		return r.LeaveOut(cpu)
	case Wrapped:
		return r.Wrap(cpu, span.First)
	case ClockStep:
		return r.StepBack(cpu, span)
	case PIDFilter, UntoldPIDFilter:
		return r.KeepTasks(r.someTasks(random), way == PIDFilter)
	case EventFilter:
		return r.FilterEvents(r.someType(random), func(*model.Event) bool { return random.IntN(3) > 0 })
	default:
		from, to = contradiction(rows, from, to)
		return r.replace(Silent, cpu, from, to)
	}
}

// contradiction moves the end of a run of rows on, or else its start back, until its
// removal leaves an event from a task that does not have the CPU.
func contradiction(rows []row, from, to int) (int, int) {
	for ; from > 0; from-- {
		had := rows[from-1].pid
		if rows[from-1].switches {
			had = rows[from-1].next
		}
		for end := to; end < len(rows) && had != model.NoPID; end++ {
			// Rows that trail a switch can still bear the old task, so those prove nothing.
			if pid := rows[end].pid; pid != had && pid != rows[from-1].pid && pid != model.NoPID {
				return from, end
			}
		}
	}
	return 0, 0
}

// someTasks returns up to three of the tasks that have events.
func (r *Recording) someTasks(random *rand.Rand) []model.PID {
	seen := map[model.PID]bool{}
	for _, rows := range r.rows {
		for _, of := range rows {
			if of.pid > model.Idle {
				seen[of.pid] = true
			}
		}
	}
	pids := slices.Sorted(maps.Keys(seen))
	random.Shuffle(len(pids), func(i, j int) { pids[i], pids[j] = pids[j], pids[i] })
	return pids[:min(1+random.IntN(3), len(pids))]
}

// someType returns the full name of a type that has events: half the time, one of the scheduler's.
func (r *Recording) someType(random *rand.Rand) string {
	seen := map[string]bool{}
	for _, rows := range r.rows {
		for _, of := range rows {
			if of.note == noNote {
				seen[r.stream.Types[of.index].FullName()] = true
			}
		}
	}
	names := slices.Sorted(maps.Keys(seen))
	if name := []string{schedSwitch, schedWaking, schedWakeup}[random.IntN(3)]; len(names) == 0 || seen[name] && random.IntN(2) == 0 {
		return name
	}
	return names[random.IntN(len(names))]
}
