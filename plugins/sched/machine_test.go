package sched_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/tables"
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
		"a second wake-up starts anew":                        {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), wakeAt(20, wakeup, 0, 7, 0), runs}}, []model.Time{30}},
		"sched_wakeup, not sched_waking":                      {[]cpu{{wakeAt(10, waking, 0, 7, 0), wakeAt(20, wakeup, 0, 7, 0), runs}}, []model.Time{30}},
		"sched_waking if it is all":                           {[]cpu{{wakeAt(10, waking, 0, 7, 0), runs}}, []model.Time{40}},
		"not of the idle task":                                {[]cpu{{wakeAt(10, wakeup, 7, 0, 0), switchAt(50, 7, 1, 0)}}, nil},
		"not of a running task":                               {[]cpu{{switchAt(5, 0, 0, 7), switchAt(30, 7, 0, 0), runs}, {wakeAt(10, wakeup, 0, 7, 0)}}, nil},
		"nor one that ran from the start":                     {[]cpu{{switchAt(30, 7, 0, 0), runs}, {wakeAt(10, wakeup, 0, 7, 0)}}, nil},
		"not across a loss":                                   {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), loss(50), runs}}, nil},
		"nor another CPU's, if it queued":                     {[]cpu{{wakeAt(10, wakeup, 9, 7, 0), switchAt(50, 9, 1, 7)}, {loss(30), switchAt(30, 0, 0, 8)}}, nil},
		"nor if it was seen running":                          {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), runs}, {switchAt(5, 0, 0, 8), wakeAt(20, wakeup, 7, 9, 1)}}, nil},
		"nor after a switch from a task that was not running": {[]cpu{{switchAt(5, 0, 0, 8), wakeAt(10, wakeup, 8, 7, 0), switchAt(50, 9, 1, 7)}}, nil},
		"anew once it has been seen elsewhere":                {[]cpu{{wakeAt(10, wakeup, 0, 7, 1), wakeAt(40, wakeup, 0, 7, 0), runs}, {wakeAt(20, wakeup, 7, 9, 1)}}, []model.Time{10}},
		"a waking before the switch out":                      {[]cpu{{switchAt(5, 0, 0, 7), switchAt(30, 7, 1, 0), runs}, {wakeAt(29, waking, 8, 7, 0)}}, []model.Time{20}},
		"afresh after a loss":                                 {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), loss(45), wakeAt(45, wakeup, 0, 7, 0), runs}}, []model.Time{5}},
		"while another buffer is wrapped":                     {[]cpu{{wakeAt(10, wakeup, 0, 7, 0), runs}, {loss(90), switchAt(90, 0, 0, 8)}}, []model.Time{40}},
		"but not if woken for that CPU":                       {[]cpu{{wakeAt(10, wakeup, 0, 7, 1), runs}, {loss(90), switchAt(90, 0, 0, 8)}}, nil},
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
		{Kind: sched.TaskHolder, Name: "<...>", PID: 8, Priority: tables.NoPriority, CPU: 0, Time: 30, Longest: model.Span{First: 10, Last: 40}},
		{Kind: sched.TaskHolder, Name: "<...>", PID: 9, Priority: tables.NoPriority, CPU: 1, Time: 5, Longest: model.Span{First: 40, Last: 45}},
		{Kind: sched.IdleHolder, Name: "idle", CPU: 1, Time: 2, Longest: model.Span{First: 45, Last: 47}},
	}, why.Holders)
	assert.Contains(t, why.Answer().Text, "Interrupts were not recorded")
}

func TestTheHolderIsRightAfterALoss(t *testing.T) {
	waits, s := waitsOf(t, streamOf([]event{switchAt(0, 0, 0, 8), {time: 10, kind: loses}, wakeAt(10, wakeup, 9, 7, 0), switchAt(30, 9, 1, 7)}))
	why, err := sched.Explain(t.Context(), s, waits[0])
	require.NoError(t, err)
	assert.Equal(t, model.PID(9), why.Holders[0].PID)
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
	assert.Equal(t, &plugins.Place{Start: 6, End: 7, PID: 7}, ask(4, -1).Place, "on a task's lane, it is of the sleep that starts there")
}

func TestLTTngsPrioritiesReadAsTheKernels(t *testing.T) {
	s := streamOf([]event{wakeAt(10, wakeup, 0, 7, 0), switchAt(50, 0, -81, 7)})
	s.Types[switches].Decoder = numbers{{Name: "prev_tid"}, {Name: "next_prio"}, {Name: "next_tid"}}
	s.Types[wakeup].Decoder = numbers{{Name: "tid"}, {Name: "target_cpu"}}
	waits, _ := waitsOf(t, s)
	require.Len(t, waits, 1)
	assert.Equal(t, 19, waits[0].Priority)
}
