package engine_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// tabulator declares a table, and adds some rows for each mark, the latest first.
func tabulator(trusted bool, rows model.Time, cell func(model.Time) model.Value) *plugins.Plugin {
	return &plugins.Plugin{Name: "tabulator", Trusted: trusted, Attach: func(s plugins.Stream) error {
		out, err := s.DeclareTable(plugins.TableSpec{Name: "made", Columns: []plugins.ColumnSpec{{Name: "n"}}})
		s.On("mark", func(e *plugins.Event) {
			for i := range rows {
				at := -e.Time*rows - i
				out.Add(at, at+1, cell(at))
			}
		})
		return err
	}}
}

func wide(t model.Time) model.Value { return model.IntValue(int64(t) << 40) }

func TestADeclaredTableOutgrowsTheBudget(t *testing.T) {
	job := jobOn(t, budget, marks(400), tabulator(true, 1000, wide))
	made := finish(t, job).Declared(job.Stream)[0]
	assert.Greater(t, job.View.Budget().Room(), int64(budget/2))
	groups, err := table.GroupBy(t.Context(), table.Select(made, model.Span{First: -300_000, Last: -200_001}, func() func(table.Row) bool {
		return func(r table.Row) bool { return r[2] == r[table.TS]<<40 }
	}), table.Grouping{Of: []int{table.Dur}})
	require.NoError(t, err)
	assert.EqualValues(t, 100_001, groups[0].Count)
	assert.EqualValues(t, 400_000, made.Len())
}

func TestACellOfTheWrongTypeLeavesNoTable(t *testing.T) {
	job := jobOn(t, 0, marks(3), tabulator(true, 1, func(model.Time) model.Value { return model.FloatValue(0.5) }))
	results := finish(t, job)
	assert.EqualError(t, results[0].Err(), `table made: column n is of type int, and cannot hold "0.5"`)
	assert.Empty(t, results.Declared(job.Stream))
}

func TestAPluginFindsTheTablesOfThoseBeforeIt(t *testing.T) {
	var found []int64
	reader := plugin("reader", false, func(s plugins.Stream) {
		if made := s.FindTable("made"); made != nil {
			found = append(found, made.Len())
		}
	})
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		found = nil
		job := jobOn(t, 0, marks(3), reader, tabulator(trusted, 2, wide), reader)
		job.Earlier, job.Plugins = finish(t, job), job.Plugins[2:]
		finish(t, job)
		assert.Equal(t, []int64{6, 6}, found)
	})
}

func TestAFaultIsReportedWhenItHappens(t *testing.T) {
	var log []string
	job := jobOn(t, 0, marks(3),
		plugin("early", false, func(s plugins.Stream) { s.On("mark", func(*plugins.Event) { s.Fail(errors.New("one")) }) }),
		plugin("late", false, func(s plugins.Stream) {
			log = append(log, "attached")
			s.Decorate("mark", func(*plugins.Event) plugins.Decoration { s.Fail(errors.New("two")); return plugins.Decoration{} })
		}))
	job.OnFault = func(fault error) { log = append(log, fault.Error()) }
	decor := finish(t, job).Decor()
	for _, row := range job.View.Rows(0, 3) {
		decor.Decorate(&row)
	}
	assert.Equal(t, []string{"plugin early is switched off: one", "attached", "plugin late is switched off: two"}, log)
}

func TestALossHandlerIsToldOfEveryKindOfGap(t *testing.T) {
	m := testsched.Run(testsched.Options{Seed: 1, CPUs: 3})
	for way, want := range map[testsched.Way]model.GapReason{
		testsched.Lost: model.GapLost, testsched.Damaged: model.GapDamage, testsched.CutShort: model.GapCutShort, testsched.LeftOut: model.GapLeftOut,
		testsched.Wrapped: model.GapWrapped, testsched.ClockStep: model.GapClockStep, testsched.Silent: model.GapContradiction,
		testsched.PIDFilter: model.GapFiltered, testsched.UntoldPIDFilter: model.GapFiltered, testsched.EventFilter: model.GapFiltered,
	} {
		thinned, harm := testsched.Load(t, m.Stream).Thin(way, rand.New(rand.NewPCG(1, 1)))
		var losses []plugins.Loss
		latest := model.MinTime
		finish(t, jobOn(t, 0, []*stream.Stream{thinned}, plugin("p", true, func(s plugins.Stream) {
			s.On("*", func(e *plugins.Event) { latest = e.Time })
			s.OnLoss(func(loss plugins.Loss) {
				assert.LessOrEqual(t, latest, loss.Span.First, "%s: it is told before the events that follow its start", way)
				losses = append(losses, loss)
			})
		})))
		assert.True(t, slices.ContainsFunc(losses, func(l plugins.Loss) bool { return l.Reason == want && harm.Touches(l.CPU, l.Span) }), "%s: %v", way, losses)
	}
}

func TestOnlyAPluginThatNeedsTheTablesPaysForThem(t *testing.T) {
	for _, needs := range []bool{false, true} {
		job := machineJob(t, plugin("p", false, func(s plugins.Stream) {
			s.On("mark", func(*plugins.Event) {})
			_, _ = s.DeclareTable(plugins.TableSpec{Name: "own"})
			if s.FindTable("own"); needs {
				s.OnLoss(func(plugins.Loss) {})
			}
		}))
		job.Analysis = engine.NewAnalysis(job.View)
		require.Empty(t, finish(t, job).Faults())
		assert.Equal(t, needs, job.Analysis.IsWhole())
	}
}

func TestWaitingForTheTablesTakesNoneOfTheTimeoutAndOutlivesTheJob(t *testing.T) {
	var delay atomic.Int64
	streams := marks(3)
	testtrace.Intercept(streams[0], func(int) error { time.Sleep(time.Duration(delay.Load())); return nil })
	job := jobOn(t, 0, streams, plugin("p", false, func(s plugins.Stream) {
		s.Decorate("mark", func(*plugins.Event) plugins.Decoration {
			return plugins.Decoration{Text: s.FindTable("gap").Schema().Name}
		})
	}))
	job.Timeout = 400 * time.Millisecond
	ctx, cancel := context.WithCancel(t.Context())
	results, err := job.Run(ctx)
	cancel()
	require.NoError(t, err)
	row := job.View.Rows(0, 1)[0]
	delay.Store(int64(2 * job.Timeout))
	assert.Equal(t, "gap", results.Decor().Decorate(&row).Text)
	assert.Empty(t, results.Faults())
}
