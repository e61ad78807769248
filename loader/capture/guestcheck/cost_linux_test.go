package guestcheck

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cost is that of a recording. The time is of all of the program's processes, saving included.
type cost struct {
	lost int
	cpu  time.Duration
}

func TestCostBesideTraceCmd(t *testing.T) {
	inGuest(t)
	const each = 1_500_000
	args := slices.Concat(seeks, []string{"-b", "1408"})
	measure := func(total *cost, r *run) {
		flood(t, seek, 0, each)
		r.finish()
		// What is not in the file is lost, whatever either program says.
		count := output(t, "tracefin", "report", "--count", "--event", "sys_enter_lseek", r.file)
		kept := number(count[:len(count)-1])
		require.Positive(t, kept)
		total.lost = each*runtime.NumCPU() - kept
		total.cpu = r.ProcessState.UserTime() + r.ProcessState.SystemTime()
		t.Logf("%s: %v in user space, %v in the kernel", r.Args[0], r.ProcessState.UserTime(), r.ProcessState.SystemTime())
		info, err := os.Stat(r.file)
		require.NoError(t, err)
		t.Logf("its file has %d bytes", info.Size())
		require.NoError(t, os.Remove(r.file))
	}
	var direct, viaPipe, theirs cost
	// This pays for whatever the kernel and the emulator do only once.
	start(t, args...).finish()
	measure(&direct, start(t, args...))
	measure(&viaPipe, start(t, slices.Concat(piped, args)...))
	measure(&theirs, newRun(t, "trace-cmd", slices.Concat([]string{"--file-version", "7", "--compression", "zstd"}, args)...).begin())
	for name, ours := range map[string]cost{"tracefin": direct, "tracefin with a piped recorder": viaPipe} {
		ratio := ours.cpu.Seconds() / theirs.cpu.Seconds()
		t.Logf("of %d events, %s lost %d in %v of CPU time, and trace-cmd %d in %v: %.2f times",
			each*runtime.NumCPU(), name, ours.lost, ours.cpu, theirs.lost, theirs.cpu, ratio)
		assert.LessOrEqual(t, ours.lost, theirs.lost, name)
		assert.LessOrEqual(t, ratio, 1.5, name)
	}
}

func TestARecordingDoesNotFeedOnItself(t *testing.T) {
	inGuest(t)
	r, status := record(t, slices.Concat(piped, []string{"-e", "raw_syscalls", "-e", "sched_switch", "-e", "sched_wakeup", "--duration", "3s"})...)
	require.Zero(t, status, r.output())
	events, lost := r.summary()
	t.Logf("an idle machine made %d events in 3 s", events)
	assert.Positive(t, events)
	assert.Less(t, events, 60_000)
	assert.Zero(t, lost)
}
