package findings

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
)

// eachMark visits the marks of one sort on every CPU.
func (s *searcher) eachMark(lane int64, each func(cpu int, mark tables.Mark)) {
	for _, series := range s.set.Tables[tables.Marks].All() {
		if series.Key().Lane == lane {
			for row := range series.Over(*s.Span) {
				each(int(series.Key().ID), tables.MarkOf(row))
			}
		}
	}
}

// lateTimers proposes the stretches in which a CPU took no interrupt though a timer was
// due, and those that the kernel itself reports as having interrupts off.
func (s *searcher) lateTimers(ctx context.Context, list *shortlist) error {
	s.eachMark(tables.NoiseMarks, func(cpu int, mark tables.Mark) {
		if length := model.Time(mark.A); mark.Kind == tables.IRQsWereOff && length >= s.floor {
			list.add(delay{
				Question: why.Question{PID: mark.PID, From: mark.Time - length, To: mark.Time, About: "a stretch with interrupts off"},
				kind:     IRQsOff, cpu: cpu, priority: tables.NoPriority, cost: length, culprit: s.set.Comm(mark.PID, mark.Time),
				what: fmt.Sprintf("kept interrupts off on CPU %d for %s", cpu, s.duration(length)),
			})
		}
	})
	scheduling := s.set.With(1 << record.Switch)
	if scheduling == nil || !s.set.Kinds.Has(record.TimerStart) {
		return nil
	}
	reader, least := lookup.NewReader(scheduling), max(2*s.floor, why.VeryLate)
	if s.isSlow() {
		least = max(least, long)
	}
	// latest holds, in order, the greatest latenesses proposed for each CPU. One that is no greater would not make the shortlist.
	latest := map[int][]model.Time{}
	s.eachMark(tables.CauseMarks, func(cpu int, mark tables.Mark) {
		late := model.Time(mark.A)
		if mark.Kind != tables.TimerFired || mark.Context != tables.InIRQ || late < least || mark.PID <= model.Idle || ctx.Err() != nil {
			return
		}
		rivals := latest[cpu]
		if len(rivals) == maxPerSearch && late <= rivals[0] {
			return
		}
		// Otherwise a long handler held it up, and that is found as such.
		var own model.Time
		reader.Turns(cpu, mark.Time-late, mark.Time, func(turn *lookup.Turn) {
			if turn.Holder == lookup.Task && turn.PID == mark.PID {
				own = max(own, turn.To-turn.From)
			}
		})
		if own < late/2 {
			return
		}
		holder := why.Label(s.set.Comm(mark.PID, mark.Time), mark.PID, s.priorityAt(mark.PID, mark.Time))
		d := delay{
			Question: why.Question{PID: mark.PID, From: mark.Time - late, To: mark.Time, About: "a late timer"}, kind: IRQsOff, cpu: cpu, priority: tables.NoPriority,
			cost: late, culprit: s.set.Comm(mark.PID, mark.Time), doubtful: s.isSlow(),
			what: fmt.Sprintf("had CPU %d while a timer was %s overdue, so interrupts were off or the machine stalled", cpu, s.duration(late)),
		}
		if victim, found := s.wokenBy(scheduling, cpu, mark.Time); found {
			d.PID, d.priority = victim.PID, victim.Priority
			d.what = fmt.Sprintf("was woken %s late: %s had CPU %d and took no interrupt, so interrupts were off or the machine stalled", s.duration(late), holder, cpu)
		}
		if list.add(d); s.admits(d.PID, cpu, d.To) {
			at, _ := slices.BinarySearch(rivals, late)
			rivals = slices.Insert(rivals, at, late)
			latest[cpu] = rivals[max(len(rivals)-maxPerSearch, 0):]
		}
	})
	return ctx.Err()
}

// wokenBy returns the most urgent of the tasks that a CPU ran next, and that its interrupt at a time woke.
func (s *searcher) wokenBy(set *tables.Set, cpu int, t model.Time) (woken tables.Wait, found bool) {
	const nextSlices, reach = 8, 500_000
	runs := set.Series(tables.CPUSlices, int64(cpu)).Cursor()
	for row, n := runs.After(t), 0; row != nil && n < nextSlices; row, n = runs.Next(), n+1 {
		slice := tables.CPUSliceOf(row)
		wait := set.Series(tables.Waits, int64(slice.PID)).Cursor().After(slice.Start - 1)
		if wait == nil || s.keepsHouse(set.Comm(slice.PID, slice.Start)) {
			continue
		}
		if w := tables.WaitOf(wait); w.Waker.CPU == cpu && w.Waker.Context == tables.InIRQ && w.Waker.Time >= t && w.Waker.Time-t < reach && (!found || w.Priority < woken.Priority) {
			woken, found = w, true
		}
	}
	return woken, found
}
