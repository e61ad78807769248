package testsched_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func identity(e *stream.Row) string {
	return fmt.Sprintf("%d %d %d %s %s", e.Time, e.CPU, e.PID, e.Type.Name, e.Payload)
}

func TestThinningChangesOnlyWhatItSays(t *testing.T) {
	for _, s := range []*stream.Stream{
		testsched.Run(testsched.Options{Seed: 1, Duration: 10e6}).Stream, testrecordings.Open(t, "rt.dat")[0],
	} {
		whole, _ := rowsOf(t, s)
		recording, random := testsched.Load(t, s), rand.New(rand.NewPCG(1, 1))
		for _, way := range slices.Repeat(testsched.Ways(), 3) {
			thinned, harm := recording.Thin(way, random)
			require.Equal(t, way, harm.Way)
			require.Positive(t, harm.Events, way)
			rows, view := rowsOf(t, thinned)
			left, losses := map[string]int{}, 0
			for i := range rows {
				if left[identity(&rows[i])]++; rows[i].IsLoss() {
					losses++
					require.Equal(t, []any{harm.Span.Last, uint64(harm.Events)}, []any{rows[i].Time, rows[i].Field("count").Uint()})
				}
			}
			missing := 0
			for i, e := range whole {
				key := identity(&whole[i])
				if left[key]--; left[key] < 0 {
					missing++
					require.True(t, harm.Touches(e.CPU, model.Span{First: e.Time, Last: e.Time}), way)
					require.True(t, way != testsched.EventFilter || e.Type.FullName() == harm.Type)
				}
			}
			require.Equal(t, harm.Events, missing, way)
			require.Equal(t, map[testsched.Way]bool{
				testsched.Lost: losses == 1, testsched.Damaged: len(view.Damage()) == 1, testsched.LeftOut: len(thinned.Omits.Gaps) == 1,
				testsched.PIDFilter: thinned.Omits.ByTask, testsched.EventFilter: len(thinned.Omits.Filtered) == 1,
				testsched.ClockStep: len(rows)-losses == len(whole),
			}, map[testsched.Way]bool{
				testsched.Lost: way == testsched.Lost, testsched.Damaged: way == testsched.Damaged || way == testsched.CutShort,
				testsched.LeftOut: way == testsched.LeftOut, testsched.PIDFilter: way == testsched.PIDFilter,
				testsched.EventFilter: way == testsched.EventFilter, testsched.ClockStep: way == testsched.ClockStep,
			}, way)
		}
		again, _ := rowsOf(t, s)
		require.Len(t, again, len(whole))
		require.Zero(t, s.Omits.Filtered)
	}
}

func TestASilentRemovalLeavesAContradiction(t *testing.T) {
	recording := testsched.Load(t, testsched.Run(testsched.Options{CPUs: 1, Duration: 5e6}).Stream)
	for seed := range uint64(30) {
		thinned, harm := recording.Thin(testsched.Silent, rand.New(rand.NewPCG(seed, 1)))
		rows, _ := rowsOf(t, thinned)
		current, strays := model.Idle, []model.Time{}
		for _, e := range rows {
			if e.PID != current {
				strays = append(strays, e.Time)
			}
			if current = e.PID; e.Type.Name == "sched_switch" {
				current = model.PID(e.Field("next_pid").Int())
			}
		}
		require.Equal(t, []model.Time{harm.Span.Last}, strays)
	}
}

func TestAPIDFilterKeepsItsTasksSwitchesAndWakeups(t *testing.T) {
	m := testsched.Run(testsched.Options{Seed: 2})
	task := m.Tasks[slices.IndexFunc(m.Tasks, func(task *testsched.Task) bool { return task.Comm == "client0" })]
	thinned, _ := testsched.Load(t, m.Stream).KeepTasks([]model.PID{task.PID}, false)
	rows, _ := rowsOf(t, thinned)
	kept := map[model.Time]bool{}
	for _, e := range rows {
		kept[e.Time] = true
		require.Contains(t, []int64{int64(e.PID), e.Field("pid").Int(), e.Field("next_pid").Int()}, int64(task.PID))
		require.True(t, e.Type.Name != "sched_migrate_task" || e.PID == task.PID)
	}
	for _, s := range task.States {
		require.True(t, s.State != testsched.Running || kept[s.From] && kept[s.To])
		require.True(t, s.Wake == nil || kept[s.Wake.Waking] && kept[s.Wake.Woken])
	}
}
