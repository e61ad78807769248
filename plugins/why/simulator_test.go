package why_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
)

func analyse(t testing.TB, streams ...*stream.Stream) []*tables.Set {
	t.Helper()
	sets, err := engine.Analyse(t.Context(), stream.NewView(streams, stream.Options{}), nil)
	require.NoError(t, err)
	return sets
}

// explain requires the path to tile the range, and the causes to add up to it.
func explain(t *testing.T, w *why.Walker, q why.Question) *why.Answer {
	t.Helper()
	a, err := w.Explain(t.Context(), q)
	require.NoError(t, err)
	at, total := q.From, model.Time(0)
	for _, s := range a.Path {
		require.True(t, s.From == at && s.To > at, "%+v does not follow %d", s, at)
		at = s.To
	}
	for i, c := range a.Causes {
		require.True(t, i == 0 || c.Time <= a.Causes[i-1].Time)
		total += c.Time
	}
	require.Equal(t, [2]model.Time{q.To, q.To - q.From}, [2]model.Time{at, total})
	return a
}

// simulated returns a path in the simulator's words.
func simulated(path []why.Segment) (segments []testsched.Segment) {
	for _, s := range path {
		next := testsched.Segment{From: s.From, To: s.To, PID: s.PID, Kind: testsched.Kind(s.Kind), Name: s.Name}
		switch s.Kind {
		case why.IRQ, why.SoftIRQ, why.Device:
			next.Name = s.Name[strings.LastIndexByte(s.Name, ' ')+1:]
		case why.Unknown:
			next.Name = ""
		}
		if last := len(segments) - 1; last >= 0 && segments[last].PID == next.PID && segments[last].Kind == next.Kind && segments[last].Name == next.Name {
			segments[last].To = next.To
		} else {
			segments = append(segments, next)
		}
	}
	return segments
}

// questionsOf returns some random ranges of each task, after the machine has settled.
func questionsOf(m *testsched.Machine, random *rand.Rand) (questions []why.Question) {
	for _, task := range m.Tasks {
		first, last := max(task.Born, m.Settled), min(task.Died, m.Span.Last)
		for i := 0; i < 3 && first < last; i++ {
			to := last - model.Time(random.Int64N(int64(last-first)))*model.Time(min(i, 1))
			// A range can start before a task's birth.
			questions = append(questions, why.Question{PID: task.PID, From: to - 1 - model.Time(random.Int64N(int64(to-m.Settled))), To: to})
		}
	}
	return questions
}

func TestThePathIsTheSimulatorsTrueOne(t *testing.T) {
	kinds := map[why.Kind]bool{}
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := testsched.Run(testsched.Options{Seed: seed})
			w := why.NewWalker(analyse(t, m.Stream)[0])
			for _, q := range questionsOf(m, rand.New(rand.NewPCG(seed, 2))) {
				a := explain(t, w, q)
				want, got := m.Path(q.PID, q.From, q.To), simulated(a.Path)
				for i := range min(len(want), len(got)) {
					require.Equal(t, want[i], got[i], "%+v: %s", q, a.Summary)
					kinds[why.Kind(want[i].Kind)] = true
				}
				require.Len(t, got, len(want))
			}
		})
	}
	require.Len(t, kinds, 9, "all but the network and the host")
}

func TestAPathStopsAtAGapAndInventsNothing(t *testing.T) {
	var known, unknown model.Time
	for seed := range uint64(12) {
		m := testsched.Run(testsched.Options{Seed: seed})
		recording, random := testsched.Load(t, m.Stream), rand.New(rand.NewPCG(seed, 3))
		for _, way := range []testsched.Way{testsched.Lost, testsched.Damaged, testsched.CutShort, testsched.Wrapped, testsched.ClockStep, testsched.PIDFilter} {
			thin, harm := recording.Thin(way, random)
			w := why.NewWalker(analyse(t, thin)[0])
			for _, q := range questionsOf(m, random) {
				// A pid whose reuse is hidden reads as one life.
				if born := m.Task(q.PID, q.To-1).Born; q.From < born && harm.Span.Contains(born) {
					continue
				}
				truth := m.Path(q.PID, q.From, q.To)
				for _, s := range simulated(explain(t, w, q).Path) {
					if s.Kind == testsched.KindUnknown {
						unknown += s.To - s.From
						continue
					}
					for known += s.To - s.From; truth[0].To <= s.From; {
						truth = truth[1:]
					}
					want := truth[0]
					want.From, want.To = max(want.From, s.From), min(want.To, s.To)
					require.Equal(t, want, s, "seed %d, %+v, %+v", seed, harm, q)
				}
			}
		}
	}
	require.Greater(t, known, unknown/2)
	require.Positive(t, unknown)
}
