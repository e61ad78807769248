package builtin_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

func analyse(t testing.TB, streams ...*stream.Stream) *tables.Set {
	t.Helper()
	sets, err := engine.Analyse(t.Context(), stream.NewView(streams, stream.Options{}), nil)
	require.NoError(t, err)
	return sets[0]
}

// rowsOf returns a table's whole rows, in order of time.
func rowsOf[Row any](t testing.TB, set *tables.Set, in tables.ID, unpack func(table.Row) Row) (rows []Row) {
	t.Helper()
	all, _, err := table.Top(t.Context(), set.Tables[in], 0, nil)
	require.NoError(t, err)
	for _, row := range all {
		rows = append(rows, unpack(row))
	}
	return rows
}

func eachMachine(t *testing.T, seeds uint64, check func(t *testing.T, m *testsched.Machine, set *tables.Set)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := testsched.Run(testsched.Options{Seed: seed})
			check(t, m, analyse(t, m.Stream))
		})
	}
}

// lastWord returns a handler's name as the simulator has it.
func lastWord(name string) string { return name[strings.LastIndexByte(name, ' ')+1:] }

func TestWaitsHaveTheirTrueWakersAndHolders(t *testing.T) {
	kinds := map[sched.HolderKind]testsched.Kind{
		sched.TaskHolder: testsched.KindPreempted, sched.IdleHolder: testsched.KindIdle, sched.InterruptHolder: testsched.KindIRQ, sched.SoftirqHolder: testsched.KindSoftIRQ,
	}
	contexts := map[tables.Context]testsched.Context{tables.InTask: testsched.InTask, tables.InSoftIRQ: testsched.InSoftIRQ, tables.InIRQ: testsched.InIRQ}
	eachMachine(t, 25, func(t *testing.T, m *testsched.Machine, set *tables.Set) {
		waits, explainer := rowsOf(t, set, tables.Waits, tables.WaitOf), sched.NewExplainer(set)
		slices.SortFunc(waits, func(a, b tables.Wait) int { return cmp.Compare(a.Ran, b.Ran) })
		require.Len(t, waits, len(m.Waits))
		require.Zero(t, set.Tables[tables.Gaps].Len())
		for i, want := range m.Waits {
			w := waits[i]
			require.Equal(t, []int64{int64(want.PID), int64(want.Woken), int64(want.Ran), int64(want.CPU), int64(want.TargetCPU), int64(want.Prio), int64(want.Waking), int64(want.WakerCPU)},
				[]int64{int64(w.PID), int64(w.Woken), int64(w.Ran), int64(w.CPU), int64(w.Target), int64(w.Priority), int64(w.Waker.Time), int64(w.Waker.CPU)})
			require.Equal(t, want.Context, contexts[w.Waker.Context])
			why := explainer.Explain(sched.WaitOf(w))
			if require.Equal(t, want.Handler, lastWord(why.Wakers[0].Interrupt)); want.Context == testsched.InTask {
				require.Equal(t, want.Waker, why.Wakers[0].PID)
			}
			checkChain(t, m, why.Wakers)
			var holders []testsched.Holder
			for _, h := range why.Holders {
				holders = append(holders, testsched.Holder{Kind: kinds[h.Kind], Name: lastWord(h.Name), PID: h.PID, CPU: h.CPU, Time: h.Time})
			}
			require.Equal(t, want.Comm, why.Comm)
			require.ElementsMatch(t, withoutIdleNames(want.Holders), withoutIdleNames(holders), "the wait at %d", w.Woken)
		}
	})
}

func withoutIdleNames(holders []testsched.Holder) []testsched.Holder {
	for i := range holders {
		if holders[i].Kind == testsched.KindIdle {
			holders[i].Name = ""
		}
	}
	return holders
}

// checkChain requires each link to be the true last wait of the waker before it.
func checkChain(t *testing.T, m *testsched.Machine, chain []sched.Waker) {
	for i, link := range chain {
		var last *testsched.Wait
		for j := range m.Waits {
			if w := &m.Waits[j]; w.PID == link.PID && w.Ran <= link.Time && link.Interrupt == "" {
				last = w
			}
		}
		if i+1 == len(chain) {
			require.True(t, last == nil || len(chain) == 8, "the chain ends early")
		} else {
			require.Equal(t, []model.Time{last.Waking, last.Ran - last.Woken}, []model.Time{chain[i+1].Time, chain[i+1].Latency})
		}
	}
}

func TestLivesStatesAndSlicesAreTheTrueOnes(t *testing.T) {
	type span struct {
		From, To model.Time
		PID      model.PID
		What     string
	}
	eachMachine(t, 25, func(t *testing.T, m *testsched.Machine, set *tables.Set) {
		want, got := map[span]bool{}, map[span]bool{}
		add := func(to map[span]bool, s span) {
			if s.From > m.Settled && s.From < s.To {
				to[s] = true
			}
		}
		for _, task := range m.Tasks {
			add(want, span{task.Born, min(task.Died, m.Span.Last), task.PID, "life of " + task.Comm})
			for i := 0; i < len(task.States); i++ {
				s := task.States[i]
				// A migration starts no new row.
				for ; i+1 < len(task.States) && task.States[i+1].State == s.State; i++ {
					s.To = task.States[i+1].To
				}
				add(want, span{s.From, s.To, task.PID, string(s.State)})
			}
		}
		for _, cpu := range m.CPUs {
			for _, s := range cpu.Slices {
				add(want, span{s.From, s.To, s.PID, fmt.Sprint("on CPU ", cpu.Number)})
			}
			for _, h := range cpu.Handlers {
				add(want, span{h.From, h.To, 0, fmt.Sprint(h.Name, cpu.Number)})
			}
		}
		for _, s := range m.Slices {
			add(want, span{s.From, s.To, s.PID, "slice " + s.Name})
		}
		for _, q := range m.Requests {
			add(want, span{q.Issued, q.Completed, q.PID, fmt.Sprint(q.Device, q.Sector, q.Sectors, q.Issued-q.Inserted)})
		}
		for _, life := range rowsOf(t, set, tables.Threads, tables.ThreadOf) {
			if life.Parent != model.NoPID {
				add(got, span{life.Start, life.End, life.PID, "life of " + set.Comm(life.PID, life.End)})
			}
		}
		for _, s := range rowsOf(t, set, tables.States, tables.StateOf) {
			add(got, span{s.Start, s.End, s.PID, s.State.String()})
		}
		for _, s := range rowsOf(t, set, tables.CPUSlices, tables.CPUSliceOf) {
			add(got, span{s.Start, s.End, s.PID, fmt.Sprint("on CPU ", s.CPU)})
		}
		for _, h := range rowsOf(t, set, tables.IRQs, tables.IRQOf) {
			add(got, span{h.Start, h.End, 0, fmt.Sprint(lastWord(set.Text(h.Name)), h.CPU)})
		}
		for _, s := range rowsOf(t, set, tables.Slices, tables.SliceOf) {
			add(got, span{s.Start, s.End, s.PID, "slice " + set.Text(s.Name)})
		}
		for _, q := range rowsOf(t, set, tables.Requests, tables.RequestOf) {
			add(got, span{q.Issued, q.Completed, q.PID, fmt.Sprint(set.Text(q.Device), q.Sector, q.Sectors, q.Queued)})
		}
		for s := range got {
			require.True(t, want[s], "%+v is not true", s)
		}
		for s := range want {
			// A call that never returns is drawn, and is no row.
			require.True(t, got[s] || strings.HasPrefix(s.What, "slice ") && (s.To >= m.Span.Last || strings.Contains(s.What, "exit")), "%+v is missing", s)
		}
	})
}

func TestARunQueueCountsTheTasksThatWait(t *testing.T) {
	eachMachine(t, 10, func(t *testing.T, m *testsched.Machine, set *tables.Set) {
		for _, cpu := range m.CPUs {
			lengths := set.Series(tables.RunQueues, int64(cpu.Number)).Cursor()
			for at := m.Settled; at < m.Span.Last; at += 99_991 {
				var want, got int64
				for _, task := range m.Tasks {
					for _, s := range task.States {
						if s.From <= at && at < s.To && s.CPU == cpu.Number && (s.State == testsched.Runnable || s.State == testsched.Preempted) {
							want++
						}
					}
				}
				if row := lengths.At(at); row != nil {
					got = row[3]
				}
				require.Equal(t, want, got, "CPU %d at %d", cpu.Number, at)
			}
		}
	})
}
