package engine_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// inRounds shows a stream in some rounds, checks each, and returns the last tables.
func inRounds(t *testing.T, s *stream.Stream, span model.Span, rounds int) (*capture, []*tables.Set) {
	t.Helper()
	c := newCapture(s)
	a, covered := follow(c.stream), model.MinTime
	for i := range model.Time(rounds) {
		c.showUpTo(span.First + (span.Last-span.First)*i/model.Time(rounds))
		set := a.round(t)[0]
		require.True(t, set.Filling && set.Growing)
		require.LessOrEqual(t, set.Span.Last, c.latest)
		if !set.Span.Empty() {
			require.GreaterOrEqual(t, set.Span.Last, covered)
			covered = set.Span.Last
		}
	}
	c.showUpTo(model.MaxTime)
	return c, a.finish(t)
}

func TestRoundsOfTheSimulatorEqualOnePass(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := testsched.Run(testsched.Options{Seed: seed})
			_, sets := inRounds(t, m.Stream, m.Span, 3+int(seed)*5)
			require.Positive(t, sets[0].Tables[tables.Waits].Len())
			requireSameLines(t, contentsOf(t, atOnce(t, 0, m.Stream)), contentsOf(t, sets))
		})
	}
}

func TestRoundsWithGapsEqualOnePass(t *testing.T) {
	for _, way := range testsched.Ways() {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(way, seed), func(t *testing.T) {
				m := testsched.Run(testsched.Options{Seed: seed, CPUs: 3})
				thinned, _ := testsched.Load(t, m.Stream).Thin(way, rand.New(rand.NewPCG(seed, 1)))
				_, sets := inRounds(t, thinned, m.Span, 12)
				want, got := contentsOf(t, atOnce(t, 0, thinned)), contentsOf(t, sets)
				if way == testsched.CutShort {
					// While it may yet end, such a gap is given a round at a time, as damage.
					isGap := func(line string) bool { return strings.HasPrefix(line, "gap") }
					want, got = slices.DeleteFunc(want, isGap), slices.DeleteFunc(got, isGap)
				}
				requireSameLines(t, want, got)
			})
		}
	}
}

func TestRoundsOfRecordingsEqualOnePass(t *testing.T) {
	for _, name := range []string{"journal/v1.journal.zst", "all-events.dat", "function-graph.dat", "markers.dat", "stacks.dat", "kvm.dat", "timerlat.dat", "lost-live.dat"} {
		t.Run(name, func(t *testing.T) {
			want := atOnce(t, 0, testrecordings.Open(t, name)[0])
			_, sets := inRounds(t, testrecordings.Open(t, name)[0], want[0].Span, 10)
			requireSameLines(t, contentsOf(t, want), contentsOf(t, sets))
		})
	}
}

func TestARoundHoldsEveryWaitThatHasEndedAndNoOther(t *testing.T) {
	m := testsched.Run(testsched.Options{Seed: 3, CPUs: 4})
	c := newCapture(m.Stream)
	a, seen := follow(c.stream), 0
	for at := m.Span.First; at < m.Span.Last; at += (m.Span.Last - m.Span.First) / 10 {
		c.showUpTo(at)
		set := a.round(t)[0]
		var want, got []model.Span
		for _, w := range m.Waits {
			if w.Woken > m.Settled && w.Ran <= set.Span.Last {
				want = append(want, model.Span{First: w.Woken, Last: w.Ran})
			}
		}
		for _, series := range set.Tables[tables.Waits].All() {
			for row := range series.Over(model.AllTime()) {
				if row.Start() > m.Settled {
					got = append(got, model.Span{First: row.Start(), Last: row.End()})
				}
			}
		}
		require.ElementsMatch(t, want, got)
		seen = len(got)
	}
	assert.Greater(t, seen, len(m.Waits)/2)
}

func TestACPUThatComesLateStartsTheAnalysisAgain(t *testing.T) {
	m := testsched.Run(testsched.Options{Seed: 5, CPUs: 3})
	c := newCapture(m.Stream)
	a := follow(c.stream)
	// One CPU shows nothing, while the others go on for long enough to leave it behind.
	for share := 1; share <= 4; share++ {
		for _, source := range c.sources[1:] {
			source.shown.Store(int64(len(source.spans) * share / 5))
		}
		a.round(t)
	}
	require.False(t, a.round(t)[0].Span.Empty())
	c.showUpTo(model.MaxTime)
	requireSameLines(t, contentsOf(t, atOnce(t, 0, m.Stream)), contentsOf(t, a.finish(t)))
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestARoundCostsNoMoreAsTheCaptureGrows(t *testing.T) {
	const rounds, part = 200, 25
	// A round does cost a little for each task that there has been, so no new ones come here.
	m := testsched.Run(testsched.Options{Seed: 1, CPUs: 4, Duration: 1000e6, Without: testsched.Forks})
	c := newCapture(m.Stream)
	a := follow(c.stream)
	var bytes []uint64
	for i := range model.Time(rounds) {
		blocks, decodes := c.blocks(), c.decodes.Load()
		c.showUpTo(m.Span.First + 1000e6*(i+1)/rounds)
		before := allocated()
		a.round(t)
		results := finish(t, engine.Job{View: a.view, Stream: c.stream, Plugins: builtin.All(), Analysis: a.Analysis})
		bytes = append(bytes, allocated()-before)
		require.Empty(t, results.Faults())
		require.NotEmpty(t, results[0].Lanes)
		// A new block is read once for the tables, and once for the index.
		require.LessOrEqual(t, c.decodes.Load()-decodes, 2*(c.blocks()-blocks), "round %d", i)
	}
	median := func(of []uint64) uint64 { return slices.Sorted(slices.Values(of))[len(of)/2] }
	early, late := median(bytes[part/2:][:part]), median(bytes[rounds-part:])
	t.Logf("%d and %d bytes a round; %d tasks", early, late, len(m.Tasks))
	assert.Less(t, late, early*3/2, "the capture is over seven times as long")
}
