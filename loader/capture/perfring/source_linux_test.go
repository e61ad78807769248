package perfring

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

func TestGuestMarkersArriveOnceOrAreCounted(t *testing.T) {
	needGuest(t)
	const total = 8000
	for name, config := range map[string]Config{
		"roomy":        {BufferBytes: 1 << 20},
		"tight":        {BufferBytes: 4096, Clock: "mono"},
		"own threads":  {BufferBytes: 16384, PIDs: []int{os.Getpid()}},
		"flight":       {BufferBytes: 16384, Overwrite: true, Clock: "mono_raw"},
		"roomy flight": {BufferBytes: 1 << 20, Overwrite: true},
	} {
		t.Run(name, func(t *testing.T) {
			config.Buffers = []Buffer{markerBuffer(t), markerBuffer(t)}
			s := start(t, config)
			s.until(func() error { return s.Snapshot(s.sink) }, func() error {
				var writers errgroup.Group
				for cpu := range 2 {
					writers.Go(func() error { return writeMarkers(cpu, 0, total-1000) })
				}
				return writers.Wait()
			})
			for cpu := range 2 {
				require.NoError(t, writeMarkers(cpu, total-1000, total))
			}
			require.NoError(t, s.Stop(s.sink))
			var lost uint64
			for i := range 4 {
				got := s.markers(i/2, i%2)
				t.Logf("%+v", got)
				assert.EqualValues(t, total, got.arrived+got.lost)
				assert.True(t, got.misplaced == 0 || config.Overwrite, "losses are not where they happened")
				lost += got.lost
			}
			assert.EqualValues(t, 4*total, s.Status().Events)
			assert.Equal(t, lost, s.Status().Lost)
			assert.True(t, name != "roomy" || lost == 0, "lost events though there was room")
			assert.Empty(t, s.sink.notes)
		})
	}
}

func TestGuestFollowsChildrenAndNamesThem(t *testing.T) {
	needGuest(t)
	command := exec.Command("sh", "-c", "read go; /bin/sleep 0.1; /bin/sleep 0.1; true")
	gate, err := command.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	execute, runtime := tracepoint(t, "sched:sched_process_exec", ""), tracepoint(t, "sched:sched_stat_runtime", "")
	waking := tracepoint(t, "sched:sched_waking", "")
	s := start(t, Config{Buffers: []Buffer{{Tracepoints: []Tracepoint{execute, waking}}, {Tracepoints: []Tracepoint{runtime}}}, PIDs: []int{command.Process.Pid}})
	require.NoError(t, exec.Command("true").Run())
	require.NoError(t, gate.Close())
	s.until(s.read, command.Wait)
	require.NoError(t, s.Stop(s.sink))
	var started []int32
	for _, r := range s.sink.rows {
		if int(eventID(r.payload)) == execute.ID {
			started = append(started, pid(r.payload))
		}
	}
	require.Len(t, started, 2)
	assert.Contains(t, s.sink.cmdlines, fmt.Sprintf("%d sh\n", command.Process.Pid))
	assert.Regexp(t, fmt.Sprintf(`%d sleep\n`, started[0]), s.sink.cmdlines)
	assert.Zero(t, s.Status().Lost)
	assert.Len(t, s.sink.rows, int(s.Status().Events))
}

func TestGuestSamplesTheClock(t *testing.T) {
	needGuest(t)
	now := func() uint64 {
		var ts unix.Timespec
		require.NoError(t, unix.ClockGettime(unix.CLOCK_MONOTONIC, &ts))
		return uint64(ts.Nano())
	}
	before := now()
	s := start(t, Config{Buffers: []Buffer{{}}, SampleHz: 200, Clock: "mono"})
	s.until(s.read, func() error { time.Sleep(300 * time.Millisecond); return writeMarkers(0, 0, 10000) })
	require.NoError(t, s.Stop(s.sink))
	after := now()
	require.NotEmpty(t, s.sink.rows)
	for _, r := range s.sink.rows {
		require.EqualValues(t, s.clock, eventID(r.payload))
		require.EqualValues(t, 5*time.Millisecond, native.Uint64(r.payload[16:]))
		require.True(t, before < r.time && r.time < after)
	}
}

func TestGuestRefusals(t *testing.T) {
	needGuest(t)
	for want, c := range map[string]struct{ filter, clock string }{
		`refuses the filter "nope == 1" for sched:sched_switch`: {filter: "nope == 1"},
		"keeps the clock boot from tracepoints":                 {clock: "boot"},
	} {
		events := []Tracepoint{tracepoint(t, "sched:sched_switch", c.filter)}
		_, err := Open(guestConfig(t, Config{Buffers: []Buffer{{Tracepoints: events}}, Clock: c.clock}))
		assert.ErrorContains(t, err, want)
	}
}

func TestGuestOfflineCPU(t *testing.T) {
	needGuest(t)
	config := Config{Buffers: []Buffer{markerBuffer(t)}}
	during := start(t, config)
	require.NoError(t, writeMarkers(1, 0, 10))
	set(t, "/sys/devices/system/cpu/cpu1/online", "0")
	after := start(t, config)
	require.NoError(t, writeMarkers(0, 0, 20))
	for note, s := range map[string]session{"CPU 1 went offline": during, "CPU 1 is offline": after} {
		require.NoError(t, s.Stop(s.sink))
		assert.Equal(t, tally{arrived: 20}, s.markers(0, 0))
		require.Len(t, s.sink.notes, 1)
		assert.Contains(t, s.sink.notes[0], note)
	}
	assert.Equal(t, tally{arrived: 10}, during.markers(0, 1))
	assert.Equal(t, []int{0}, after.Buffers()[0].CPUs)
}

func TestGuestWithoutPrivileges(t *testing.T) {
	needGuest(t)
	config := guestConfig(t, Config{Buffers: []Buffer{markerBuffer(t)}, BufferBytes: 64 << 20})
	open := func(paranoid string) (*Source, error) {
		set(t, "/proc/sys/kernel/perf_event_paranoid", paranoid)
		require.NoError(t, syscall.Setresuid(1000, 1000, 0))
		defer func() { require.NoError(t, syscall.Setresuid(0, 0, 0)) }()
		return Open(config)
	}
	_, err := open("2")
	assert.ErrorContains(t, err, "lower the sysctl kernel.perf_event_paranoid from 2 to -1")

	config.Buffers, config.SampleHz = []Buffer{{}}, 100
	source, err := open("0")
	require.NoError(t, err)
	assert.Less(t, source.BufferBytes(), config.BufferBytes)
	require.Len(t, source.notes.all, 1)
	assert.Contains(t, source.notes.all[0], "not 64 MiB, because the kernel would not lock more memory: raise `ulimit -l`")
	require.NoError(t, source.Close())
}
