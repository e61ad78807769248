package guestcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// cost is that of a recording. The times are of all of the program's processes.
type cost struct {
	lost int
	// tracing is the CPU time used while the events came. total adds setting up and saving.
	tracing, total time.Duration
}

func TestCostBesideTraceCmd(t *testing.T) {
	inGuest(t)
	args := slices.Concat(seeks, []string{"-b", "1408"})
	// This pays for whatever the kernel and the emulator do only once.
	start(t, args...).finish()
	theirs := measureCost(newRun(t, "trace-cmd", slices.Concat([]string{"--file-version", "7", "--compression", "zstd"}, args)...).begin())
	for _, c := range []struct {
		name                 string
		flags                []string
		maxTracing, maxTotal float64
	}{
		{"tracefin", nil, 1, 1.5},
		// The pipe costs two more copies of every page, which trace-cmd does not make.
		{"tracefin with a piped recorder", piped, 1.6, 1.5},
	} {
		ours := measureCost(start(t, slices.Concat(c.flags, args)...))
		tracing, total := ours.tracing.Seconds()/theirs.tracing.Seconds(), ours.total.Seconds()/theirs.total.Seconds()
		t.Logf("%s takes %.2f times trace-cmd's CPU time while tracing, and %.2f times in all", c.name, tracing, total)
		assert.LessOrEqual(t, ours.lost, theirs.lost, c.name)
		assert.LessOrEqual(t, tracing, c.maxTracing, "%s, while tracing", c.name)
		assert.LessOrEqual(t, total, c.maxTotal, "%s, in all", c.name)
	}
}

// measureCost floods a run that has begun, and ends it.
func measureCost(r *run) (c cost) {
	const each = 1_500_000
	t := r.t
	before := treeCPUTime(t, r.Process.Pid)
	flood(t, seek, 0, each)
	c.tracing = treeCPUTime(t, r.Process.Pid) - before
	require.Positive(t, c.tracing)
	r.finish()
	c.total = r.ProcessState.UserTime() + r.ProcessState.SystemTime()
	// What is not in the file is lost, whatever either program says.
	kept := number(strings.TrimSpace(output(t, "tracefin", "report", "--count", "--event", "sys_enter_lseek", r.file)))
	require.Positive(t, kept)
	c.lost = each*runtime.NumCPU() - kept
	info, err := os.Stat(r.file)
	require.NoError(t, err)
	t.Logf("%s: %v while tracing, %v in all, %d events lost, a file of %d bytes", r.Args[0], c.tracing, c.total, c.lost, info.Size())
	require.NoError(t, os.Remove(r.file))
	return c
}

// treeCPUTime sums the CPU time so far of a process and its living descendants.
func treeCPUTime(t *testing.T, pid int) time.Duration {
	var used unix.Timespec
	// This is the clock that clock_getcpuclockid(3) gives.
	require.NoError(t, unix.ClockGettime(^int32(pid)<<3|2, &used))
	sum := time.Duration(used.Nano())
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	require.NotEmpty(t, lists, "the kernel lists no children")
	for _, list := range lists {
		children, err := os.ReadFile(list)
		require.NoError(t, err)
		for child := range strings.FieldsSeq(string(children)) {
			sum += treeCPUTime(t, number(child))
		}
	}
	return sum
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
