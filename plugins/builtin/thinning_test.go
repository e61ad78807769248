package builtin_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// measure is a row that must be just so in the whole trace too.
type measure struct {
	Table    string
	From, To model.Time
	PID      model.PID
	What     string
}

func measuresOf(t *testing.T, set *tables.Set) map[measure]bool {
	all := map[measure]bool{}
	for _, w := range rowsOf(t, set, tables.Waits, tables.WaitOf) {
		if all[measure{"wait", w.Woken, w.Ran, w.PID, fmt.Sprint(w.CPU, w.Priority)}] = true; w.Waker.Known() {
			all[measure{"waker", w.Waker.Time, w.Ran, w.PID, fmt.Sprint(w.Waker.CPU, w.Waker.PID)}] = true
		}
	}
	for _, h := range rowsOf(t, set, tables.IRQs, tables.IRQOf) {
		all[measure{"irq", h.Start, h.End, h.PID, set.Text(h.Name)}] = true
	}
	for _, s := range rowsOf(t, set, tables.Slices, tables.SliceOf) {
		// A call whose ABI is no longer known keeps its times, and loses its name.
		if all[measure{"slice", s.Start, s.End, s.PID, ""}] = true; s.Origin != tables.Syscall {
			all[measure{"slice", s.Start, s.End, s.PID, set.Text(s.Name)}] = true
		}
	}
	for _, q := range rowsOf(t, set, tables.Requests, tables.RequestOf) {
		all[measure{"io", q.Issued, q.Completed, 0, set.Text(q.Device)}] = true
	}
	for _, l := range rowsOf(t, set, tables.Locks, tables.LockOf) {
		all[measure{"lock", l.Start, l.End, l.PID, fmt.Sprint(l.Address)}] = true
	}
	for _, w := range rowsOf(t, set, tables.WorkItems, tables.WorkItemOf) {
		all[measure{"work", w.Start, w.End, w.PID, set.Text(w.Function)}] = true
	}
	return all
}

// thinning is a trace's tables beside those of a copy that lacks some events.
type thinning struct {
	testsched.Harm
	whole, thin *tables.Set
}

// excused reports whether something untrue could not have been noticed: events that vanish
// without a word show only where two others disagree, and other CPUs have moved on by then.
func (x thinning) excused(from, to model.Time) bool {
	return x.Way == testsched.Silent && x.Span.Overlaps(model.Span{First: from, Last: to}) && to < x.Span.Last
}

func (x thinning) checkMeasures(t *testing.T) (kept int) {
	want, got := measuresOf(t, x.whole), measuresOf(t, x.thin)
	for m := range got {
		// Without its switches, a softirq that was preempted reads as in a trace that has none.
		if x.Type == "sched:sched_switch" && m.Table == "irq" {
			continue
		}
		require.True(t, want[m] || x.excused(m.From, m.To), "%+v is not in the whole trace", m)
	}
	for m := range want {
		safe := m.To < x.Span.First || m.From > x.Span.Last
		switch x.Way {
		case testsched.PIDFilter, testsched.UntoldPIDFilter:
			safe = slices.Contains(x.Tasks, m.PID) && m.Table == "wait"
		case testsched.EventFilter:
			safe = false
		case testsched.Silent:
			// What the missing events leave in doubt can last until a task is next seen.
			safe = m.To < x.Span.First && m.Table == "wait"
		}
		if safe && got[m] {
			kept++
		} else if safe && x.Way != testsched.Silent && x.Way != testsched.UntoldPIDFilter {
			require.Fail(t, "a row out of harm's way is missing", "%+v", m)
		}
	}
	return kept
}

// checkStates requires each known state, and each holder of a CPU, to be the whole trace's throughout.
func (x thinning) checkStates(t *testing.T) {
	for _, s := range rowsOf(t, x.thin, tables.States, tables.StateOf) {
		if s.State == tables.Unknown || s.Start == s.End || x.excused(s.Start, s.End) {
			continue
		}
		for row := range x.whole.Series(tables.States, int64(s.PID)).Over(model.Span{First: s.Start + 1, Last: s.End - 1}) {
			truth := tables.StateOf(row)
			require.True(t, truth.State == s.State || truth.State == tables.Unknown || truth.Start == truth.End, "%+v, but truly %+v", s, truth)
		}
	}
	whole, thin := lookup.NewReader(x.whole), lookup.NewReader(x.thin)
	for _, cpu := range x.whole.Stream.CPUs {
		thin.Turns(cpu.Number, x.whole.Span.First, x.whole.Span.Last, func(turn *lookup.Turn) {
			if turn.Holder == lookup.Unknown {
				return
			}
			whole.Turns(cpu.Number, turn.From, turn.To, func(truth *lookup.Turn) {
				// With a filter on interrupts, their time counts as the tasks'.
				sameHolder := truth.Holder == turn.Holder || x.Way == testsched.EventFilter
				require.True(t, truth.Holder == lookup.Unknown || truth.PID == turn.PID && sameHolder || x.excused(truth.From, truth.To), "%+v, but truly %+v", turn, truth)
			})
		})
	}
}

func checkThinning(t *testing.T, s *stream.Stream, seed uint64, kept map[testsched.Way]int) {
	recording, whole := testsched.Load(t, s), analyse(t, s)
	for _, way := range testsched.Ways() {
		thin, harm := recording.Thin(way, rand.New(rand.NewPCG(seed, 1)))
		if harm.Events == 0 || len(thin.CPUs) == 0 {
			continue
		}
		t.Run(string(way), func(t *testing.T) {
			t.Logf("%+v", harm)
			x := thinning{harm, whole, analyse(t, thin)}
			// Where a clock steps back, the events since its last jump may be the wrong ones too.
			for _, gap := range rowsOf(t, x.thin, tables.Gaps, tables.GapOf) {
				if gap.Reason == model.GapClockStep {
					x.Span = x.Span.Union(model.Span{First: gap.Start, Last: gap.End})
				}
			}
			kept[way] += x.checkMeasures(t)
			// A filter that the trace does not tell of shows only if some switches contradict each other.
			if gaps := rowsOf(t, x.thin, tables.Gaps, tables.GapOf); way != testsched.UntoldPIDFilter || len(gaps) > 2 {
				require.NotEmpty(t, gaps, "the gap is reported")
				x.checkStates(t)
			}
		})
	}
}

func TestThinningASimulationInventsNothing(t *testing.T) {
	kept := map[testsched.Way]int{}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkThinning(t, testsched.Run(testsched.Options{Seed: seed}).Stream, seed, kept) })
	}
	for _, way := range []testsched.Way{testsched.Lost, testsched.Wrapped, testsched.ClockStep, testsched.PIDFilter, testsched.UntoldPIDFilter, testsched.Silent} {
		require.Greater(t, kept[way], 100, way)
	}
}

func TestThinningARecordingInventsNothing(t *testing.T) {
	for _, name := range []string{"sched-v7-zstd", "rt-hog", "markers", "all-events"} {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(name, " seed ", seed), func(t *testing.T) {
				checkThinning(t, testrecordings.Open(t, name+".dat")[0], seed, map[testsched.Way]int{})
			})
		}
	}
}
