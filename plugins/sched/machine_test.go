package sched_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
)

// The types of a made-up stream.
const (
	switches stream.TypeIndex = iota
	wakeup
	waking
	migrates
	loses
)

type event struct {
	time   model.Time
	pid    model.PID
	kind   stream.TypeIndex
	fields [3]int64
}

func switchAt(t model.Time, prev model.PID, state int64, next model.PID) event {
	return event{t, prev, switches, [3]int64{int64(prev), state, int64(next)}}
}

func wakeAt(t model.Time, kind stream.TypeIndex, by, pid model.PID, cpu int) event {
	return event{t, by, kind, [3]int64{int64(pid), int64(cpu)}}
}

type numbers []model.Field

func (n numbers) Fields() []model.Field { return n }
func (numbers) Value(payload []byte, field int) model.Value {
	return model.IntValue(int64(binary.LittleEndian.Uint64(payload[8*field:])))
}
func (n numbers) AppendText(dst, payload []byte) []byte {
	return model.AppendRawFields(dst, n, payload)
}
func (numbers) AppendFlags(dst, _ []byte) []byte { return dst }

type blocks [][]event

func (b blocks) Blocks() int { return len(b) }

func (b blocks) Decode(block int, into *stream.Block) (err error) {
	for _, e := range b[block] {
		if e.kind == loses {
			into.AddLoss(e.time, 0)
			continue
		}
		into.Add(e.time, e.kind, e.pid, len(into.Data), 8*len(e.fields))
		into.Data, err = binary.Append(into.Data, binary.LittleEndian, e.fields)
	}
	return err
}

func streamOf(cpus ...[]event) *stream.Stream {
	woken := numbers{{Name: "pid"}, {Name: "target_cpu"}}
	s := &stream.Stream{Name: "top", Tasks: stream.NewTasks(nil), Types: []*model.EventType{
		switches: {Name: "sched_switch", Decoder: numbers{{Name: "prev_pid"}, {Name: "prev_state"}, {Name: "next_pid"}}},
		wakeup:   {Name: "sched_wakeup", Decoder: woken},
		waking:   {Name: "sched_waking", Decoder: woken},
		migrates: {Name: "sched_migrate_task", Decoder: numbers{{Name: "pid"}, {Name: "dest_cpu"}}},
	}}
	for number, events := range cpus {
		s.CPUs = append(s.CPUs, stream.CPU{Number: number, Source: blocks(slices.Collect(slices.Chunk(events, 16)))})
	}
	return s
}

// simulation is a random schedule, and what each task really did at each tick.
type simulation struct {
	cpus  [][]event
	truth []map[model.PID]string
	waits []sched.Wait
}

func simulate(random *rand.Rand, lossy bool) (s simulation) {
	const tasks, ticks = 6, 600
	s.cpus = make([][]event, 1+random.IntN(3))
	current, losing := make([]model.PID, len(s.cpus)), make([]int, len(s.cpus))
	states, woken := map[model.PID]string{}, map[model.PID]model.Time{}
	for pid := range model.PID(tasks) {
		states[pid+1] = "sleeping"
	}
	for t := range model.Time(ticks) {
		cpu, pid := random.IntN(len(s.cpus)), model.PID(random.IntN(tasks+1))
		old, e := current[cpu], wakeAt(t, wakeup, current[cpu], pid, cpu)
		switch state := states[pid]; {
		case state == "sleeping" || state == "blocked":
			states[pid], woken[pid] = "runnable", t
		case state != "running" && pid != old && random.IntN(4) > 0:
			bits := random.Int64N(3)
			if e, current[cpu] = switchAt(t, old, bits, pid), pid; state == "runnable" && pid > 0 {
				s.waits = append(s.waits, sched.Wait{PID: pid, Woken: woken[pid], Ran: t, CPU: cpu})
			}
			states[old], states[pid] = [...]string{"preempted", "sleeping", "blocked"}[bits], "running"
			delete(states, model.Idle)
		case state == "preempted":
			e.fields[0] = 0
		}
		switch {
		case losing[cpu] > 0 && t < ticks-100:
			losing[cpu]++
			losing[cpu] *= min(random.IntN(8), 1)
			if losing[cpu] == 0 {
				s.cpus[cpu] = append(s.cpus[cpu], event{time: t, kind: loses}, e)
			}
		case losing[cpu] > 0:
			losing[cpu], s.cpus[cpu] = 0, append(s.cpus[cpu], event{time: t, kind: loses}, e)
		case lossy && t < ticks-100 && random.IntN(40) == 0:
			losing[cpu] = 1
		default:
			s.cpus[cpu] = append(s.cpus[cpu], e)
		}
		now := map[model.PID]string{}
		for pid, state := range states {
			now[pid] = state
		}
		s.truth = append(s.truth, now)
	}
	return s
}

func TestStatesCoverEachTasksTimeAndAreTrueOrUnknown(t *testing.T) {
	unknowns := 0
	for seed := range uint64(120) {
		lossy := seed%2 == 1
		s := simulate(rand.New(rand.NewPCG(seed, 5)), lossy)
		for _, lane := range plugintest.Run(t, sched.Plugin(), streamOf(s.cpus...)).Lanes() {
			pid, _ := lane.Owner.Task()
			end := lane.Spans[0].Start
			for _, span := range lane.Spans {
				require.Equal(t, [2]model.Time{0, end}, [2]model.Time{model.Time(span.Row), span.Start}, "seed %d: a gap or an overlap", seed)
				if end = span.End; span.Style.Name == "unknown" {
					require.True(t, lossy, "seed %d", seed)
					unknowns++
					continue
				}
				// A wait is believed while a CPU that is not its own loses events.
				for tick := span.Start; tick < span.End && (!lossy || span.Style.Name != "runnable"); tick++ {
					if s.truth[tick][pid] != span.Style.Name {
						require.Failf(t, "a false state", "seed %d: task %d is %s at %d, not %s", seed, pid, s.truth[tick][pid], tick, span.Style.Name)
					}
				}
			}
			require.EqualValues(t, len(s.truth)-1, end, "seed %d", seed)
		}
	}
	assert.Positive(t, unknowns)
}

func TestWaitsAreTheSimulations(t *testing.T) {
	for seed := range uint64(40) {
		s := simulate(rand.New(rand.NewPCG(seed, 6)), false)
		waits, _ := waitsOf(t, streamOf(s.cpus...))
		for i, w := range waits {
			waits[i] = sched.Wait{PID: w.PID, Woken: w.Woken, Ran: w.Ran, CPU: w.CPU}
		}
		require.Equal(t, s.waits, waits, "seed %d", seed)
	}
}

func latenciesOf(t *testing.T, cpus ...[]event) (latencies []model.Time) {
	waits, _ := waitsOf(t, streamOf(cpus...))
	for _, w := range waits {
		latencies = append(latencies, w.Latency())
	}
	return latencies
}

func TestWhatCountsAsAWait(t *testing.T) {
	type cpu = []event
	loss := func(t model.Time) event { return event{time: t, kind: loses} }
	runs := switchAt(50, 0, 0, 7)
	for name, test := range map[string]struct {
		cpus []cpu
		want []model.Time
	}{
		"the first wake-up counts":        {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), wakeAt(20, wakeup, 0, 7, 0), runs}}, []model.Time{40}},
		"sched_wakeup, not sched_waking":  {[]cpu{{wakeAt(10, waking, 0, 7, 0), wakeAt(20, wakeup, 0, 7, 0), runs}}, []model.Time{30}},
		"sched_waking if it is all":       {[]cpu{{wakeAt(10, waking, 0, 7, 0), runs}}, []model.Time{40}},
		"not of the idle task":            {[]cpu{{wakeAt(10, wakeup, 7, 0, 0), switchAt(50, 7, 1, 0)}}, nil},
		"not of a running task":           {[]cpu{{switchAt(5, 0, 0, 7), switchAt(30, 7, 0, 0), runs}, {wakeAt(10, wakeup, 0, 7, 0)}}, nil},
		"nor one that ran from the start": {[]cpu{{switchAt(30, 7, 0, 0), runs}, {wakeAt(10, wakeup, 0, 7, 0)}}, nil},
		"not across a loss":               {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), loss(50), runs}}, nil},
		"nor another CPU's":               {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), runs}, {loss(30), switchAt(30, 0, 0, 8)}}, nil},
		"afresh after a loss":             {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), loss(45), wakeAt(45, wakeup, 0, 7, 0), runs}}, []model.Time{5}},
		"while another buffer is wrapped": {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), runs}, {loss(90), switchAt(90, 0, 0, 8)}}, []model.Time{40}},
		"but not if woken for that CPU":   {[]cpu{{wakeAt(10, wakeup, 0, 7, 1), runs}, {loss(90), switchAt(90, 0, 0, 8)}}, nil},
	} {
		assert.Equal(t, test.want, latenciesOf(t, test.cpus...), name)
	}
}

func TestAWaitFollowsItsTaskToAnotherCPU(t *testing.T) {
	waits, s := waitsOf(t, streamOf(
		[]event{switchAt(0, 0, 0, 8), wakeAt(10, wakeup, 8, 7, 0), wakeAt(40, migrates, 8, 7, 1)},
		[]event{switchAt(1, 0, 0, 9), switchAt(45, 9, 1, 0), switchAt(47, 0, 0, 7)}))
	why, err := sched.Explain(t.Context(), s, waits[0])
	require.NoError(t, err)
	assert.Equal(t, []sched.Holder{
		{Kind: sched.TaskHolder, Name: "<...>", PID: 8, CPU: 0, Time: 30, Longest: model.Span{First: 10, Last: 40}},
		{Kind: sched.TaskHolder, Name: "<...>", PID: 9, CPU: 1, Time: 5, Longest: model.Span{First: 40, Last: 45}},
		{Kind: sched.IdleHolder, Name: "idle", CPU: 1, Time: 2, Longest: model.Span{First: 45, Last: 47}},
	}, why.Holders)
	assert.Contains(t, why.Answer().Text, "Interrupts were not recorded")
}

func TestTheHolderIsRightAfterALossAndWithNoCPU(t *testing.T) {
	for _, cpu := range []int{0, -1} {
		one := streamOf([]event{switchAt(0, 0, 0, 8), {time: 10, kind: loses}, wakeAt(10, wakeup, 9, 7, cpu), switchAt(30, 9, 1, 7)})
		one.CPUs[0].Number = cpu
		waits, s := waitsOf(t, one)
		why, err := sched.Explain(t.Context(), s, waits[0])
		require.NoError(t, err)
		assert.Equal(t, model.PID(9), why.Holders[0].PID)
	}
}

func TestACommandKeepsToTheTaskAndTheWakeUpAskedAbout(t *testing.T) {
	result := plugintest.Run(t, sched.Plugin(), streamOf([]event{
		wakeAt(1, wakeup, 0, 7, 0), switchAt(2, 0, 0, 7), wakeAt(3, wakeup, 7, 7, 0), wakeAt(4, wakeup, 7, 8, 0),
		switchAt(5, 7, 1, 8), wakeAt(6, wakeup, 8, 7, 0), switchAt(7, 8, 1, 7),
	}))
	events := result.Events("")
	ask := func(i, cpu int) plugins.Answer {
		e := &events[i].Event
		return result.Command(sched.WhyLateCommand, plugins.Target{Point: plugins.Point{Time: e.Time, CPU: cpu, PID: e.PID}, Event: e})
	}
	assert.Contains(t, ask(2, 0).Text, "started no wait")
	assert.Equal(t, &plugins.Place{Start: 4, End: 5, PID: 8}, ask(4, 0).Place, "on a CPU, a switch is of the task that it brings in")
	assert.Equal(t, &plugins.Place{Start: 1, End: 2, PID: 7}, ask(4, -1).Place, "on a task's lane, it is of that task")
}

func TestLTTngsPrioritiesReadAsTheKernels(t *testing.T) {
	s := streamOf([]event{wakeAt(10, wakeup, 0, 7, 0), switchAt(50, 0, -81, 7)})
	s.Types[switches].Decoder = numbers{{Name: "prev_tid"}, {Name: "next_prio"}, {Name: "next_tid"}}
	s.Types[wakeup].Decoder = numbers{{Name: "tid"}, {Name: "target_cpu"}}
	waits, _ := waitsOf(t, s)
	require.Len(t, waits, 1)
	assert.Equal(t, 19, waits[0].Priority)
}
