package testsched_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func eachMachine(t *testing.T, check func(m *testsched.Machine)) {
	for seed := range uint64(24) {
		options := testsched.Options{Seed: seed}
		if seed >= 16 {
			options.Without = testsched.Feature(rand.New(rand.NewPCG(seed, 2)).Uint32())
		}
		if check(testsched.Run(options)); t.Failed() {
			t.Fatalf("with %+v", options)
		}
	}
}

func rowsOf(t *testing.T, s *stream.Stream) (rows []stream.Row, view *stream.View) {
	view = stream.NewView([]*stream.Stream{s}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return view.Rows(0, int(view.RowCount())), view
}

func stateAt(task *testsched.Task, at model.Time) testsched.StateSpan {
	for _, s := range task.States {
		if s.From <= at && at < s.To {
			return s
		}
	}
	return testsched.StateSpan{}
}

func nameOf(e *model.Event, field string) string {
	i := slices.IndexFunc(e.Type.Decoder.Fields(), func(f model.Field) bool { return f.Name == field })
	return string(e.Type.Decoder.(model.NameDecoder).AppendName(nil, e.Payload, i))
}

func TestASeedGivesOneMachine(t *testing.T) {
	a, b := testsched.Run(testsched.Options{Seed: 3}), testsched.Run(testsched.Options{Seed: 3})
	assert.Equal(t, a.Stream.CPUs, b.Stream.CPUs)
	assert.NotEqual(t, a.Span, testsched.Run(testsched.Options{Seed: 7}).Span)
	assert.Greater(t, a.Stream.CPUs[3].Source.Blocks(), 3)
}

func TestStatesAndSlicesAgree(t *testing.T) {
	eachMachine(t, func(m *testsched.Machine) {
		require.Less(t, m.Settled, m.Span.Last)
		type run struct {
			from, to model.Time
			cpu      int
			pid      model.PID
		}
		byTask, byCPU := map[run]bool{}, map[run]bool{}
		for _, task := range m.Tasks {
			for i, s := range task.States {
				require.True(t, s.From <= s.To && (i == 0 || task.States[i-1].To == s.From))
				asleep := s.State == testsched.Sleeping || s.State == testsched.Blocked
				require.Equal(t, asleep && i+1 < len(task.States), s.Wake != nil)
				if s.State == testsched.Running {
					byTask[run{s.From, s.To, s.CPU, task.PID}] = true
				}
			}
			if task.Died == model.MaxTime {
				require.Equal(t, testsched.Sleeping, task.States[len(task.States)-1].State, "%s is stuck", task.Comm)
			}
		}
		for _, cpu := range m.CPUs {
			end := m.Span.First
			for _, s := range cpu.Slices {
				require.Equal(t, end, s.From)
				if end = s.To; s.PID != model.Idle {
					byCPU[run{s.From, s.To, cpu.Number, s.PID}] = true
				}
			}
			require.Equal(t, m.Span.Last, end)
		}
		require.Equal(t, byTask, byCPU)
		for _, s := range m.Slices {
			require.Less(t, s.From, s.To)
		}
		for _, r := range m.Requests {
			require.True(t, r.Inserted < r.Issued && r.Issued < r.Completed)
		}
	})
}

// The events are replayed in the plainest way, which is right for a trace that lacks nothing.
func TestEventsTellTheTruth(t *testing.T) {
	eachMachine(t, func(m *testsched.Machine) {
		rows, _ := rowsOf(t, m.Stream)
		current, open := make([]model.PID, len(m.CPUs)), make([][]int, len(m.CPUs))
		handlers := make([][]testsched.Handler, len(m.CPUs))
		wakes := map[model.PID]*testsched.Wake{}
		var waits []string
		for i := range rows {
			e := &rows[i].Event
			require.True(t, i == 0 || rows[i-1].Time < e.Time)
			require.Equal(t, current[e.CPU], e.PID)
			if e.PID != model.Idle {
				require.Equal(t, m.Task(e.PID, e.Time).Comm, rows[i].Comm)
			}
			name, isHandler := e.Type.Name, strings.HasPrefix(e.Type.System, "irq")
			if isHandler && strings.HasSuffix(name, "_entry") {
				h := testsched.Handler{From: e.Time, Kind: testsched.KindIRQ, Name: strings.TrimSuffix(name, "_entry"), Nested: len(open[e.CPU]) > 0}
				switch h.Name {
				case "softirq":
					h.Kind, h.Name = testsched.KindSoftIRQ, nameOf(e, "vec")
				case "irq_handler":
					h.Name = e.Field("name").String()
				}
				open[e.CPU], handlers[e.CPU] = append(open[e.CPU], len(handlers[e.CPU])), append(handlers[e.CPU], h)
			}
			wake, letter, depth := testsched.Wake{Waking: e.Time, Waker: e.PID, Context: testsched.InTask}, ".", len(open[e.CPU])
			if depth > 0 {
				h := &handlers[e.CPU][open[e.CPU][depth-1]]
				wake.Waker, wake.Context, wake.Handler = model.NoPID, testsched.Context(h.Kind), h.Name
				letter = map[string]string{"irq1": "h", "irq2": "H", "softirq1": "s"}[fmt.Sprint(h.Kind, depth)]
				if isHandler && strings.HasSuffix(name, "_exit") {
					h.To, open[e.CPU] = e.Time, open[e.CPU][:depth-1]
				}
			}
			require.Equal(t, letter, e.Flags()[2:3])
			switch pid := model.PID(e.Field("pid").Int()); name {
			case "sched_waking":
				wakes[pid] = &wake
			case "sched_wakeup_new":
				wake.Woken, wakes[pid] = e.Time, &wake
			case "sched_wakeup":
				if wakes[pid].Woken = e.Time; slices.Contains(current, pid) {
					delete(wakes, pid)
				}
			case "sched_switch":
				require.Zero(t, depth)
				next := model.PID(e.Field("next_pid").Int())
				if w := wakes[next]; w != nil {
					waits = append(waits, fmt.Sprint(next, w.Waking, w.Woken, e.Time, e.CPU, w.Waker, w.Context, w.Handler))
					delete(wakes, next)
				}
				if current[e.CPU] = next; e.PID != model.Idle && e.Time < m.Span.Last {
					want := map[string]testsched.State{"R": "preempted", "R+": "preempted", "S": "sleeping", "I": "sleeping", "D": "blocked"}
					require.Equal(t, want[nameOf(e, "prev_state")], stateAt(m.Task(e.PID, e.Time), e.Time).State)
				}
			}
		}
		for i, cpu := range m.CPUs {
			require.Equal(t, cpu.Handlers, handlers[i])
		}
		require.Len(t, m.Waits, len(waits))
		for i, w := range m.Waits {
			require.Equal(t, waits[i], fmt.Sprint(w.PID, w.Waking, w.Woken, w.Ran, w.CPU, w.Waker, w.Context, w.Handler))
		}
	})
}

// holderAt looks a moment up in the public lists, which the path does not use.
func holderAt(cpu *testsched.CPU, task *testsched.Task, at model.Time) (kind testsched.Kind, name string) {
	for _, s := range cpu.Slices {
		switch {
		case at < s.From || at >= s.To:
		case s.PID == model.Idle:
			kind, name = testsched.KindIdle, "idle exit"
		case s.PID == task.PID:
			kind, name = testsched.KindRunning, s.Comm
		default:
			kind, name = testsched.KindPreempted, s.Comm
		}
	}
	for _, h := range cpu.Handlers {
		if h.From <= at && at < h.To {
			kind, name = h.Kind, h.Name
		}
	}
	return kind, name
}

func TestAPathTilesItsRangeWithWhatHappened(t *testing.T) {
	eachMachine(t, func(m *testsched.Machine) {
		for _, s := range m.Slices {
			if s.Syscall {
				continue
			}
			end := s.From
			for _, part := range m.Path(s.PID, s.From, s.To) {
				require.True(t, part.From == end && part.To > end)
				end = part.To
				for _, at := range []model.Time{part.From, part.To - 1} {
					task := m.Task(part.PID, at)
					state := stateAt(task, at)
					if w := state.Wake; w != nil && at < w.Waking {
						require.NotEqual(t, testsched.InTask, w.Context, "a sleep that a task ended is on the path")
						require.Contains(t, map[testsched.Kind][]string{
							"timer": {"local_timer " + task.Comm}, "disk": {"BLOCK 8,0", "nvme0q1 259,0"}, "device": {"ttyS1 ttyS1"},
						}[part.Kind], w.Handler+" "+part.Name)
						continue
					} else if w != nil {
						state.CPU = w.TargetCPU
					}
					if kind, name := holderAt(m.CPUs[state.CPU], task, at); kind != part.Kind || name != part.Name {
						require.Failf(t, "a false segment", "%+v was %s %s at %d", part, kind, name, at)
					}
				}
			}
			require.Equal(t, s.To, end)
		}
	})
}

func TestAPathIsItsWakersWithinASleep(t *testing.T) {
	eachMachine(t, func(m *testsched.Machine) {
		for _, task := range m.Tasks {
			if start := task.States[0].From; task.Parent != nil {
				require.Equal(t, task.Parent.Path(m.Settled, start), task.Path(m.Settled, start))
			}
			for _, s := range task.States {
				if s.Wake == nil || s.Wake.Context != testsched.InTask {
					continue
				}
				if waker := m.Task(s.Wake.Waker, s.Wake.Waking); !strings.HasPrefix(waker.Comm, "kworker") {
					require.Equal(t, waker.Path(s.From, s.Wake.Waking), task.Path(s.From, s.Wake.Waking))
				}
			}
		}
	})
}

func TestAPathLeavesAKworkerWhereItsItemWasQueued(t *testing.T) {
	behindOthers := 0
	eachMachine(t, func(m *testsched.Machine) {
		rows, _ := rowsOf(t, m.Stream)
		queued, working := map[uint64]*stream.Row{}, map[model.PID]*stream.Row{}
		for i := range rows {
			switch e := &rows[i]; e.Type.Name {
			case "workqueue_queue_work":
				queued[e.Field("work").Uint()] = e
			case "workqueue_execute_start":
				working[e.PID] = queued[e.Field("work").Uint()]
			case "sched_waking":
				q, woken := working[e.PID], m.Task(model.PID(e.Field("pid").Int()), e.Time)
				if sleep := stateAt(woken, e.Time); q != nil && e.Flags()[2] == '.' && sleep.Wake != nil && sleep.From < q.Time {
					require.Equal(t, m.Path(q.PID, sleep.From, q.Time), woken.Path(sleep.From, q.Time))
					require.Equal(t, m.Path(e.PID, q.Time, e.Time), woken.Path(q.Time, e.Time))
					if stateAt(m.Task(e.PID, q.Time), q.Time).State == testsched.Running {
						behindOthers++
					}
				}
			}
		}
	})
	assert.Positive(t, behindOthers)
}

func TestAWaitsHoldersAreItsPath(t *testing.T) {
	eachMachine(t, func(m *testsched.Machine) {
		for _, w := range m.Waits {
			want, got := map[string]model.Time{}, map[string]model.Time{}
			for _, part := range m.Path(w.PID, w.Woken, w.Ran) {
				want[string(part.Kind)+part.Name] += part.To - part.From
			}
			for _, h := range w.Holders {
				got[string(h.Kind)+h.Name] += h.Time
			}
			require.Equal(t, want, got)
		}
	})
}

func TestEveryHardCaseOccurs(t *testing.T) {
	seen := map[string]int{}
	note := func(what string, occurs bool) {
		if seen[what] += 0; occurs {
			seen[what]++
		}
	}
	eachMachine(t, func(m *testsched.Machine) {
		for _, task := range m.Tasks {
			note("a reused pid", m.Task(task.PID, model.MinTime) != task)
			for i, s := range task.States {
				note("a waking before the switch out", s.Wake != nil && s.Wake.Waking < s.From)
				note("a migration while runnable", i > 0 && s.State == testsched.Runnable && task.States[i-1].State == s.State)
				note("a migration while preempted", i > 0 && s.State == testsched.Preempted && task.States[i-1].State == s.State)
			}
			for _, part := range task.Path(m.Span.First, m.Span.Last) {
				for _, kind := range []testsched.Kind{"running", "preempted", "irq", "softirq", "idle", "timer", "disk", "device", "unknown"} {
					note(string(kind), part.Kind == kind)
				}
			}
		}
		rows, _ := rowsOf(t, m.Stream)
		for _, e := range rows {
			if context := e.Flags()[2]; e.Type.Name == "sched_wakeup" {
				note("a wakeup of a running task", stateAt(m.Task(model.PID(e.Field("pid").Int()), e.Time), e.Time).State == testsched.Running)
				note("a wakeup in the idle task", e.PID == model.Idle && context == '.')
			} else if e.Type.Name == "sched_waking" {
				note("a waking in an interrupt in a softirq", context == 'H')
				note("a waking in a softirq on a task", context == 's' && e.PID != model.Idle)
			}
			note("a contended mutex", e.Type.Name == "contention_end")
			note("a queued wakeup", e.Type.Name == "call_function_single_entry")
		}
	})
	for what, count := range seen {
		assert.Greater(t, count, 10, what)
	}
	t.Log(seen)
}
