package recorder

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture"
)

func TestAStopDrainsAndCounts(t *testing.T) {
	b := newBench(t)
	b.onStatus = func(capture.Status) error {
		if b.written == 0 {
			b.emit(2000)
			b.stop()
		}
		return nil
	}
	require.NoError(t, b.runCleanly(plain()))
	assert.EqualValues(t, 12*102, b.lost)
	assert.Len(t, b.events, 2000-12*102)
	assert.Equal(t, []uint64{2000, 12 * 102}, []uint64{b.last.Events, b.last.Lost})
	assert.Equal(t, "1 init\n", b.tables[capture.Cmdlines])
	assert.NotContains(t, b.tables, capture.Kallsyms)
}

func TestASetupReachesTheKernel(t *testing.T) {
	b := newBench(t)
	var got []string
	b.onStatus = func(capture.Status) error {
		if b.stop(); got == nil {
			for _, name := range []string{"current_tracer", "set_ftrace_filter", "set_event", "trace_clock", b.instance() + "/events/sched/sched_wakeup/filter"} {
				got = append(got, b.setting(name))
			}
		}
		return nil
	}
	require.NoError(t, b.runCleanly(elaborate()))
	assert.Equal(t, []string{"function_graph", "vfs_*\nschedule", "sched:sched_switch", "local global [mono]", "(pid < 2) || (pid > 5)"}, got)
	assert.Contains(t, b.tables, capture.Kallsyms)
}

func TestAFailureAtAnyStepIsUndone(t *testing.T) {
	for failAt, started := 1, false; !started; failAt++ {
		b, writes := newBench(t), 0
		require.NoError(t, b.top.Write("set_event_pid", "7"))
		b.kernel.OnWrite = func(name, text string) error {
			if writes++; writes == failAt && !started {
				return unix.EIO
			}
			started = started || writes < failAt && name != "tracing_on" && strings.HasSuffix(name, "tracing_on") && text == "1"
			return nil
		}
		if err := b.runCleanly(elaborate()); err != nil {
			require.ErrorIs(t, err, unix.EIO)
		}
	}
}

func TestASinkThatFailsOrBlocks(t *testing.T) {
	b, broken := newBench(t), errors.New("broken")
	b.onStatus = func(capture.Status) error { return broken }
	require.ErrorIs(t, b.runCleanly(elaborate()), broken)

	b.onStatus = func(capture.Status) error {
		b.stop()
		<-t.Context().Done()
		return nil
	}
	require.ErrorIs(t, b.runCleanly(elaborate()), errSinkStuck)
}

func TestLimitsEndARecording(t *testing.T) {
	for _, setup := range []capture.Setup{{Mode: capture.OneShot, BufferBytes: 8192}, {MaxBytes: 8192}} {
		b := newBench(t)
		setup.Instances = plain().Instances
		b.onStatus = func(capture.Status) error { b.emit(5 * 102); return nil }
		require.NoError(t, b.runCleanly(setup))
		assert.Len(t, b.events, 2*102)
		assert.Equal(t, "0 0\n", b.tables[capture.CutShort])
	}
}

func TestABusyInstanceIsWaitedForAndCostsNoRecording(t *testing.T) {
	b := newBench(t)
	b.kernel.Busy = 2
	require.NoError(t, b.runCleanly(plain()))
	assert.NotContains(t, b.said, "close its files")

	b = newBench(t)
	b.kernel.Busy = removalTries
	require.NoError(t, b.run(plain()))
	assert.Contains(t, b.said, "close its files")
	assert.Equal(t, "0", b.setting(b.instance()+"/tracing_on"))
}

func TestFlightSendsOnlyAtSnapshots(t *testing.T) {
	b, setup, rounds := newBench(t), plain(), 0
	setup.Mode, setup.Snapshots = capture.Flight, 1
	b.onStatus = func(capture.Status) error {
		switch rounds++; {
		case rounds == 1 || b.last.Snapshots > 0:
			b.emit(3)
		case rounds == 2:
			assert.Empty(t, b.events)
			b.snapshot <- struct{}{}
		}
		return nil
	}
	require.NoError(t, b.runCleanly(setup))
	assert.Equal(t, []uint32{1, 2, 3}, b.events)
}

func TestTextStandsInForRawPages(t *testing.T) {
	b := newBench(t)
	b.kernel.Remove("per_cpu/cpu0/trace_pipe_raw")
	require.NoError(t, b.kernel.WriteFile("trace_pipe", "a line\nand part of one", false))
	require.NoError(t, b.runCleanly(picking(capture.Event{Name: markerEvent})))
	assert.True(t, b.buffers[0].IsText)
	assert.Regexp(t, `^recording text.*a line\n$`, b.said)
}

func TestACommandEndsTheRecording(t *testing.T) {
	b, setup := newBench(t), plain()
	setup.Command = []string{"sh", "-c", `echo "$0"; exit 3`, "$(date) *"}
	b.onStatus = func(capture.Status) error { return nil }
	require.NoError(t, b.runCleanly(setup))
	assert.Equal(t, "$(date) *\nsh ended with exit status 3", b.said)
}

func TestBadSetupsAreExplained(t *testing.T) {
	tracer := func(name string, functions ...string) capture.Setup {
		return capture.Setup{Instances: []capture.Instance{{Tracer: name, Functions: functions}}}
	}
	for want, setup := range map[string]capture.Setup{
		"did you mean sched:sched_switch?":            picking(capture.Event{Name: "sched_swich"}),
		`no event "../../tracing_on"`:                 picking(capture.Event{Name: "../../tracing_on"}),
		"Field not found. The event's fields are pid": picking(capture.Event{Name: "sched", Filter: "x == 1"}),
		`no tracer "wakeup", only`:                    tracer("wakeup"),
		"does not name functions":                     tracer("function", "schedule:traceoff"),
		`no clock "sundial"`:                          {Clock: "sundial", Instances: plain().Instances},
		"no CPU 9":                                    {CPUs: []int{9}},
		"no task has the pid 5":                       {PIDs: []int{5}},
		"not in PATH":                                 {Command: []string{"no-such-program"}},
	} {
		assert.ErrorContains(t, newBench(t).runCleanly(setup), want)
	}

	b := newBench(t)
	require.NoError(t, b.top.Write("events/irq/softirq_entry/enable", "1"))
	assert.ErrorContains(t, b.runCleanly(elaborate()), "the top buffer is in use for irq:softirq_entry")
	b.kernel.OnWrite = func(string, string) error { return unix.EACCES }
	assert.ErrorContains(t, b.run(plain()), "sudo or pkexec")
	b.put("sys/kernel/security/lockdown", "none integrity [confidentiality]")
	assert.ErrorContains(t, b.run(plain()), "lockdown=none")
}

func TestOnlyAKilledRecordersInstancesAreRemoved(t *testing.T) {
	b := newBench(t)
	b.put("proc/7/stat", fmt.Sprintf("7 (a) b) S%s 500 0", strings.Repeat(" 0", 18)))
	kept := []string{"tracefin-7-500-1", "tracefin-mine", "x-tracefin-8-500-1"}
	for _, name := range append(kept, "tracefin-7-400-1", "tracefin-8-500-1") {
		require.NoError(t, b.kernel.Mkdir("instances/"+name))
	}
	require.NoError(t, b.run(plain()))
	names, _ := b.top.List("instances")
	assert.Equal(t, kept, names)
}

func TestAKilledRecordersTopBufferIsPutBackUnlessTakenOver(t *testing.T) {
	log, err := os.ReadFile("testdata/undo-v1.jsonl")
	require.NoError(t, err)
	for tracer, wantRestored := range map[string]bool{"function_graph": true, "function": false} {
		b := newBench(t)
		want, _ := b.kernel.State()
		b.put(undoLogPath, string(log)+`{"version":1,"fi`)
		for file, value := range map[string]string{"trace_clock": "mono", "current_tracer": tracer, "events/sched/sched_switch/enable": "1"} {
			require.NoError(t, b.top.Write(file, value))
		}
		if !wantRestored {
			want, _ = b.kernel.State()
		}
		require.NoError(t, b.run(plain()))
		got, _ := b.kernel.State()
		assert.Equal(t, want, got)
		assert.NoFileExists(t, b.path(undoLogPath))
	}
}
