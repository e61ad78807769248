package engine_test

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// longMachine has several rounds of blocks.
func longMachine() *testsched.Machine {
	return testsched.Run(testsched.Options{Seed: 2, CPUs: 4, Duration: 150e6})
}

// whole returns a capture that shows all its blocks, and so counts their decoding.
func whole(s *stream.Stream) *capture {
	c := newCapture(s)
	c.showUpTo(model.MaxTime)
	return c
}

func analysisOf(streams ...*stream.Stream) *engine.Analysis {
	return engine.NewAnalysis(stream.NewView(streams, stream.Options{}))
}

func TestFillingTablesSaySoAndNeverChange(t *testing.T) {
	engine.ShowEveryRound(t)
	m := longMachine()
	var (
		shown    [][]*tables.Set
		contents [][]string
	)
	a := analysisOf(m.Stream)
	a.Filling = func(sets []*tables.Set) {
		shown, contents = append(shown, sets), append(contents, linesOf(sets[0].Tables[tables.Waits]))
	}
	sets, err := a.Run(t.Context(), nil)
	require.NoError(t, err)
	require.Greater(t, len(shown), 2)
	all := linesOf(sets[0].Tables[tables.Waits])
	for i, part := range shown {
		assert.True(t, part[0].Filling && !part[0].Growing)
		assert.Less(t, part[0].Span.Last, m.Span.Last)
		assert.Len(t, linesOf(part[0].Tables[tables.Waits]), len(contents[i]))
		assert.Less(t, len(contents[i]), len(all))
	}
	assert.NotEmpty(t, contents[len(contents)-1])
	requireSameLines(t, contentsOf(t, atOnce(t, 0, m.Stream)), contentsOf(t, sets))
}

func TestACancelledRunCarriesOn(t *testing.T) {
	for _, name := range []string{"simulated", "filtered by task, untold"} {
		m := longMachine()
		s := m.Stream
		if name != "simulated" {
			s, _ = testsched.Load(t, s).KeepTasks([]model.PID{m.Waits[0].PID, m.Waits[9].PID}, false)
		}
		plain, c := whole(s), whole(s)
		want := contentsOf(t, atOnce(t, 0, plain.stream))
		a, runs := analysisOf(c.stream), 0
		for ; !a.IsWhole(); runs++ {
			require.Less(t, runs, 1000)
			ctx, cancel := context.WithCancel(t.Context())
			sets, err := a.Run(ctx, func(float64) { cancel() })
			if cancel(); !a.IsWhole() {
				require.ErrorIs(t, err, context.Canceled)
				require.Nil(t, sets)
			}
		}
		assert.Greater(t, runs, 2, name)
		sets, err := a.Run(t.Context(), nil)
		require.NoError(t, err)
		requireSameLines(t, want, contentsOf(t, sets))
		assert.Equal(t, plain.decodes.Load(), c.decodes.Load(), "%s: no block is read again for a pause", name)
	}
}

// keeping returns a copy of a stream with only some events, that does not say so.
func keeping(t *testing.T, s *stream.Stream, keep func(*model.Event) bool) *stream.Stream {
	for _, kind := range s.Types {
		s, _ = testsched.Load(t, s).FilterEvents(kind.FullName(), keep)
	}
	s.Omits = stream.Omissions{}
	return s
}

func waitsOf(set *tables.Set, after model.Time) (waits []model.Span) {
	for _, series := range set.Tables[tables.Waits].All() {
		for row := range series.Over(model.AllTime()) {
			if row.Start() > after {
				waits = append(waits, model.Span{First: row.Start(), Last: row.End()})
			}
		}
	}
	slices.SortFunc(waits, func(a, b model.Span) int { return int(a.Last - b.Last) })
	return waits
}

func trueWaits(m *testsched.Machine, after model.Time) (waits []model.Span) {
	for _, w := range m.Waits {
		if w.Woken > after {
			waits = append(waits, model.Span{First: w.Woken, Last: w.Ran})
		}
	}
	return waits
}

func TestAnEventThatFirstComesLateRevisesTheFacts(t *testing.T) {
	m := longMachine()
	middle := (m.Span.First + m.Span.Last) / 2
	// Until sched_wakeup shows, a wait is taken to start at sched_waking.
	c := whole(keeping(t, m.Stream, func(e *model.Event) bool { return e.Type.Name != "sched_wakeup" || e.Time > middle }))
	set := atOnce(t, 0, c.stream)[0]
	assert.Greater(t, c.decodes.Load(), c.blocks(), "it started again")
	assert.Equal(t, trueWaits(m, middle), waitsOf(set, middle))
	assert.Subset(t, trueWaits(m, model.MinTime), waitsOf(set, m.Settled), "no wait is left that starts at sched_waking")
}

func TestAClockThatStepsFarBackStartsTheAnalysisAgain(t *testing.T) {
	m := longMachine()
	length := m.Span.Last - m.Span.First
	stepped, harm := testsched.Load(t, m.Stream).StepBack(1, model.Span{First: m.Span.First + length*6/10, Last: m.Span.First + length*9/10})
	c := whole(stepped)
	got := atOnce(t, 0, c.stream)
	assert.Greater(t, c.decodes.Load(), c.blocks(), "it started again")
	for _, wait := range waitsOf(got[0], m.Settled) {
		require.Contains(t, trueWaits(m, m.Settled), wait, "harm: %v", harm.Span)
	}
	indexed := stream.NewView([]*stream.Stream{stepped}, stream.Options{})
	require.NoError(t, indexed.Index(t.Context()))
	want, err := engine.Analyse(t.Context(), indexed, nil)
	require.NoError(t, err)
	requireSameLines(t, contentsOf(t, want), contentsOf(t, got))
}

func TestWakeupsInOneInstanceServeTheSwitchesInAnother(t *testing.T) {
	m := longMachine()
	isWakeup := func(e *model.Event) bool { return e.Type.Matches("sched_wak*") }
	wakeups := keeping(t, m.Stream, isWakeup)
	switches := keeping(t, m.Stream, func(e *model.Event) bool { return !isWakeup(e) })
	want := trueWaits(m, m.Settled)
	assert.Equal(t, want, waitsOf(atOnce(t, 0, wakeups, switches)[1], m.Settled))
	sets := atOnce(t, 0, switches, wakeups)
	assert.Equal(t, want, waitsOf(sets[0], m.Settled))
	assert.Empty(t, waitsOf(sets[1], model.MinTime))

	stranger := *wakeups
	stranger.Tasks = stream.NewTasks(nil)
	assert.Empty(t, waitsOf(atOnce(t, 0, switches, &stranger)[0], model.MinTime), "another machine's do not")
}

// largeMachine has tables of several segments.
func largeMachine() *stream.Stream {
	return testsched.Run(testsched.Options{Seed: 4, CPUs: 4, Duration: 1000e6}).Stream
}

func TestATinyBudgetGivesTheSameTables(t *testing.T) {
	s := largeMachine()
	requireSameLines(t, contentsOf(t, atOnce(t, 0, s)), contentsOf(t, atOnce(t, 1<<10, s)))

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	a := engine.NewAnalysis(stream.NewView([]*stream.Stream{s}, stream.Options{Memory: 1 << 10}))
	for range 2 {
		sets, err := a.Run(t.Context(), nil)
		require.ErrorContains(t, err, "do not fit in the memory budget, and cannot write a temporary file")
		require.Nil(t, sets)
	}
	assert.Error(t, a.Save(io.Discard))
}

// savedTables is a cache that has the tables of any view.
type savedTables struct {
	engine.Cache
	data []byte
}

func (s savedTables) Tables(context.Context, *stream.View) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(s.data), 0, int64(len(s.data)))
}

func TestSavedTablesComeBackWhole(t *testing.T) {
	for name, streams := range map[string][]*stream.Stream{
		"spilled": {largeMachine()}, "instances": testrecordings.Open(t, "instances-v7-zstd.dat"), "stacks": testrecordings.Open(t, "stacks.dat"),
	} {
		var counted []*capture
		for i, s := range streams {
			counted = append(counted, whole(s))
			streams[i] = counted[i].stream
		}
		view := stream.NewView(streams, stream.Options{Memory: 1 << 10})
		first, again := engine.NewAnalysis(view), engine.NewAnalysis(view)
		first.Index = true
		want, err := first.Run(t.Context(), nil)
		require.NoError(t, err)
		var saved bytes.Buffer
		require.NoError(t, first.Save(&saved))

		decodes := counted[0].decodes.Load()
		again.Cache = savedTables{data: saved.Bytes()}
		got, err := again.Run(t.Context(), nil)
		require.NoError(t, err)
		assert.Equal(t, decodes, counted[0].decodes.Load(), name)
		assert.Len(t, got[0].Machine, len(streams))
		requireSameLines(t, contentsOf(t, want), contentsOf(t, got))
	}
}
