package guestcheck

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func forBothSources(t *testing.T, check func(t *testing.T, source []string)) {
	inGuest(t)
	for _, source := range []string{"ftrace", "perf"} {
		t.Run(source, func(t *testing.T) { check(t, []string{"--source", source}) })
	}
}

func TestOneShotEndsByItself(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		r := start(t, slices.Concat(source, seeks, []string{"--mode", "one-shot", "-b", "64"})...)
		// Rounds of this size fit, so that the recording has its beginning whole.
		for n := 0; n < 2400; n += 200 {
			flood(t, seek, n, n+200)
			time.Sleep(100 * time.Millisecond)
		}
		require.Zero(t, r.end(), r.output())
		rows := parse(t, r.report())[0]
		require.NotEmpty(t, rows)
		assert.Equal(t, row{time: rows[0].time}, rows[0])
		assert.InDelta(t, 64<<10/44, len(rows), 800)
	})
}

func TestFlightKeepsWhatCameBeforeASnapshot(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		r := start(t, slices.Concat(source, seeks, []string{"--mode", "flight", "-b", "16"})...)
		flood(t, seek, 0, 3000)
		journal := func() int64 {
			info, err := os.Stat(r.file + ".journal")
			require.NoError(t, err)
			return info.Size()
		}
		before := journal()
		r.signal(syscall.SIGUSR1)
		require.Eventually(t, func() bool { return journal() > before+12<<10 }, patience, 100*time.Millisecond)
		time.Sleep(500 * time.Millisecond)
		flood(t, seek, 3000, 6000)
		r.finish()
		rows := parse(t, r.report())
		assert.Greater(t, account(t, rows, 6000), 4000*runtime.NumCPU())
		for _, n := range []int{2999, 5999} {
			assert.True(t, slices.ContainsFunc(rows[0], func(r row) bool { return !r.isLoss && r.number == n }), n)
		}
	})
}

func TestALongWaitTakesASnapshot(t *testing.T) {
	inGuest(t)
	r := start(t, "-e", "sched_switch", "-e", "sched_wakeup", "--mode", "flight", "--snapshot-latency", "700ms", "--snapshots", "1")
	time.Sleep(time.Second)
	require.NotContains(t, r.output(), "waited")
	// A real-time shell forks a child that is bound to the same CPU, and spins for a second or two.
	var spinner sync.WaitGroup
	spinner.Go(func() {
		runtime.LockOSThread()
		assert.NoError(t, unix.SchedSetaffinity(0, &unix.CPUSet{1}))
		assert.NoError(t, unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: 1}, 0))
		assert.NoError(t, exec.Command("sh", "-c",
			`/bin/true & now() { read up rest </proc/uptime; up=${up%.*}; }; now; end=$((up + 2)); while [ $up -lt $end ]; do now; done; wait`).Run())
	})
	spinner.Wait()
	require.Zero(t, r.end(), r.output())
	assert.Contains(t, r.output(), "waited")
	assert.Contains(t, r.report(), "prev_comm=sh")
}

func TestACommandRunsAsItsUserAndAlone(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		r := newRun(t, "tracefin", slices.Concat(piped, source, []string{"-e", "sched_process_exec", "-F", "--", "sh", "-c",
			`echo "uid $(/bin/busybox id -u) $0"; /bin/sleep 1`, "$(kept)"})...)
		r.Env = append(os.Environ(), "SUDO_UID=1234", "SUDO_GID=1234")
		require.NoError(t, r.Start())
		r.await("uid ")
		output(t, "/bin/uname")
		require.Zero(t, r.end(), r.output())
		assert.Contains(t, r.output(), "uid 1234 $(kept)\n")
		report := r.report()
		for _, program := range []string{"/bin/sh", "/bin/busybox", "/bin/sleep"} {
			assert.Contains(t, report, "filename="+program)
		}
		assert.NotContains(t, report, "uname")
	})
}

func TestFunctionGraph(t *testing.T) {
	inGuest(t)
	// Names need the real symbols.
	require.NoError(t, syscall.Unmount("/proc/kallsyms", 0))
	defer func() { assert.NoError(t, syscall.Mount("/tmp/symbols", "/proc/kallsyms", "", syscall.MS_BIND, "")) }()
	write(t, "events/enable", "0")
	before := state(t)
	r, status := record(t, "-p", "function_graph", "-l", "vfs_read", "-l", "ksys_read", "-F", "--", "dd", "if=/dev/zero", "of=/dev/null", "count=25")
	require.Zero(t, status, r.output())
	assert.Equal(t, before, state(t))
	assert.GreaterOrEqual(t, strings.Count(r.report(), "vfs_read"), 25)
	assert.GreaterOrEqual(t, strings.Count(output(t, "trace-cmd", "report", "-i", r.file), "vfs_read"), 25)
}

func TestLatencyTracer(t *testing.T) {
	inGuest(t)
	if !strings.Contains(read(t, "available_tracers"), "wakeup") {
		t.Skip("this kernel has no wakeup tracer")
	}
	write(t, "events/enable", "0")
	before := state(t)
	r, status := record(t, "-p", "wakeup", "-l", "schedule", "--", "sleep", "0.3")
	require.Zero(t, status, r.output())
	assert.Equal(t, before, state(t))
	assert.Contains(t, r.report(), "==>")
	assert.Contains(t, output(t, "trace-cmd", "report", "-i", r.file), "wakeup latency trace")
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	inGuest(t)
	refused := func(r *run, want string) {
		t.Helper()
		r.Args = append(r.Args, "--duration", "1ms")
		require.NoError(t, r.Start())
		assert.Equal(t, 1, r.end(), r.Args)
		assert.Contains(t, r.output(), want)
	}
	refused(newRun(t, "tracefin", "-e", "sched_swich"), "did you mean sched:sched_switch?")
	refused(newRun(t, "tracefin", "-p", "function", "-l", "no_such_function"), "available_filter_functions")

	require.NoError(t, os.Chmod("/dev/shm", 0o777))
	user := newRun(t, "tracefin", "-o", "/dev/shm/user.dat", "-e", "sched")
	user.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 1234, Gid: 1234}}
	refused(user, "sudo or pkexec")

	// trace-cmd record may have mounted debugfs, which holds a tracefs too.
	_ = syscall.Unmount("/sys/kernel/debug", syscall.MNT_DETACH)
	require.NoError(t, syscall.Unmount(tracefs, 0))
	defer func() { require.NoError(t, syscall.Mount("tracefs", tracefs, "tracefs", 0, "")) }()
	refused(newRun(t, "tracefin", "-e", "sched"), "mount -t tracefs")

	require.NoError(t, syscall.Mount("debugfs", "/sys/kernel/debug", "debugfs", 0, ""))
	r, status := record(t, "-e", "sched_process_exec", "--", "/bin/true")
	require.Zero(t, status, r.output())
	assert.Contains(t, r.report(), "filename=/bin/true")
}

func TestLockdown(t *testing.T) {
	inGuest(t)
	require.NoError(t, syscall.Mount("securityfs", "/sys/kernel/security", "securityfs", 0, ""))
	require.NoError(t, os.WriteFile("/sys/kernel/security/lockdown", []byte("confidentiality"), 0))
	r, status := record(t, "-e", "sched", "--duration", "1ms")
	assert.Equal(t, 1, status)
	assert.Contains(t, r.output(), "The kernel is in lockdown")
}
