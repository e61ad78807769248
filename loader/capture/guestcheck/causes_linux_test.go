package guestcheck

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func (r *run) streams() []*stream.Stream {
	trace, err := loader.Open(r.t.Context(), r.file)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, trace.Close()) })
	return trace.Streams()
}

func TestNoFlagsRecordTheCausesOfEveryTask(t *testing.T) {
	inGuest(t)
	write(t, "events/enable", "0")
	before := state(t)
	r := start(t)
	write(t, "trace_marker", "B|1|hello")
	output(t, "/bin/sleep", "0.1")
	r.finish()
	assert.Equal(t, before, state(t))
	for _, report := range []string{r.report(), output(t, "trace-cmd", "report", "-i", r.file)} {
		for _, want := range []string{
			"B|1|hello", "filename=/bin/sleep", "sched_switch", "sched_waking", "task_newtask", "softirq_entry", "hrtimer_start", "hrtimer_expire_entry",
		} {
			assert.Contains(t, report, want)
		}
	}
	top := r.streams()[0]
	assert.Zero(t, top.Omits)
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(threads[1:], func(thread os.DirEntry) bool {
		return top.Tasks.Process(model.PID(number(thread.Name())), 0) == model.PID(os.Getpid())
	}), "a thread of this test has its tgid")
}

func TestARecordingKnowsItsFilters(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		r, status := record(t, append(source, "-e", "sched_switch", "-e", "sched_wakeup", "-f", "prio < 100", "--cpu", "0", "-F", "--", "sleep", "0.1")...)
		require.Zero(t, status, r.output())
		omits := r.streams()[0].Omits
		assert.True(t, omits.ByTask)
		assert.Equal(t, source[1] == "ftrace", omits.Children && len(omits.Tasks) == 1)
		assert.Equal(t, []string{"sched:sched_wakeup"}, omits.Filtered)
		assert.Contains(t, omits.Gaps, model.Gap{CPU: 1, Span: model.AllTime(), Reason: model.GapLeftOut})
	})
}

func TestStacksComeWithTheirMappings(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		write(t, "events/enable", "0")
		before := state(t)
		r, status := record(t, append(source, "--preset", "sched", "--optional-event", "ftrace:print", "--stacks", "--sample-hz", "99", "--",
			"sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; /bin/sleep 0.1")...)
		require.Zero(t, status, r.output())
		assert.Equal(t, before, state(t))
		assert.NotContains(t, read(t, "events/sched/sched_switch/trigger"), "stacktrace:")
		for _, report := range []string{r.report(), output(t, "trace-cmd", "report", "-i", r.file)} {
			assert.Regexp(t, `sched_switch.*\n(.*\n)?.*kernel_stack`, report)
			assert.Regexp(t, `cpu_clock.*\n(.*\n)?.*user_stack`, report)
		}
		data, err := os.ReadFile(r.file)
		require.NoError(t, err)
		file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(file.Mappings, func(m tracedat.Mapping) bool {
			return bytes.HasSuffix(m.Path, []byte("/busybox")) && len(m.BuildID) == 40
		}), "%+v", file.Mappings)
	})
}

//go:noinline
func spin(until time.Time) (sum int) {
	for time.Now().Before(until) {
		for i := range 100_000 {
			sum += i * i
		}
	}
	return sum
}

func TestStacksOfUserCodeGetNames(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		r := start(t, append(source, "-e", "sched_switch", "--stacks", "--sample-hz", "99")...)
		spin(time.Now().Add(time.Second))
		r.finish()
		assert.Regexp(t, `testing\.tRunner;.*guestcheck\.spin`, output(t, "tracefin", "flame", "--kind", "cpu", "--format", "folded", "-o", "-", r.file))
	})
}

func TestLongWaitsOfTheAnalysisTakeNoSnapshot(t *testing.T) {
	inGuest(t)
	r := start(t, slices.Concat(piped, []string{"--mode", "flight", "--snapshot-latency", "400ms"})...)
	// While these run, the analysis waits far longer than that, and no other task does.
	var hogs sync.WaitGroup
	for range runtime.NumCPU() {
		hogs.Go(func() { spin(time.Now().Add(5 * time.Second)) })
	}
	r.signal(syscall.SIGUSR1)
	require.Eventually(t, func() bool {
		return strings.Contains(output(t, "sh", "-c", `for pid in $(pidof tracefin); do cut -d' ' -f41 /proc/$pid/stat; done; :`), "5")
	}, patience, 100*time.Millisecond, "a process has the policy SCHED_IDLE")
	hogs.Wait()
	r.await("the findings of snapshot 1:")
	r.finish()
	assert.Contains(t, r.output(), ", 1 snapshot\n")
}

func TestALongSliceTakesASnapshot(t *testing.T) {
	inGuest(t)
	write(t, "events/enable", "0")
	before := state(t)
	r := start(t, "--preset", "sched", "--mode", "flight", "--snapshot-slice", "900ms", "--slice-name", "fr*", "--snapshots", "1")
	const script = `slice() { echo "B|$$|$1"; sleep $2; echo "E|$$"; }; exec >` + tracefs + "trace_marker; "
	output(t, "sh", "-c", script+"slice frame 0; slice other 1.1")
	time.Sleep(500 * time.Millisecond)
	require.NotContains(t, r.output(), "snapshot")
	output(t, "sh", "-c", script+"slice frame-late 1")
	require.Zero(t, r.end(), r.output())
	assert.Regexp(t, `snapshot 1: the slice "frame-late" of task \d+ took 1\.`, r.output())
	assert.Regexp(t, `(?s)\|frame-late.*filename=/bin/sleep|\|frame-late.*sched_switch.*E\|`, r.report())
	assert.Equal(t, before, state(t))
}

func TestAnEventTakesASnapshot(t *testing.T) {
	inGuest(t)
	r := start(t, "--preset", "sched", "--mode", "flight", "--snapshot-on", `sched_process_exec if filename ~ "*/uname"`, "--snapshots", "1")
	output(t, "/bin/true")
	time.Sleep(500 * time.Millisecond)
	require.NotContains(t, r.output(), "snapshot")
	output(t, "/bin/uname")
	require.Zero(t, r.end(), r.output())
	assert.Contains(t, r.output(), "snapshot 1: sched:sched_process_exec occurred")
	assert.Regexp(t, `(?s)filename=/bin/true.*filename=/bin/uname`, r.report())
}

func TestTheRecorderAvoidsACPUAndItsCommandDoesNot(t *testing.T) {
	inGuest(t)
	for _, launcher := range [][]string{nil, piped} {
		r := start(t, slices.Concat(launcher, []string{"-e", "sched_switch", "--avoid-cpu", "1"})...)
		time.Sleep(200 * time.Millisecond)
		allowed := output(t, "sh", "-c", `for pid in $(pidof tracefin); do grep -h Cpus_allowed_list /proc/$pid/task/*/status; done`)
		assert.Len(t, regexp.MustCompile(`0-1`).FindAllString(allowed, -1), 1, "only the thread that started the command: %s", allowed)
		assert.Contains(t, allowed, "\t0\n")
		r.finish()
	}
}

func TestTheLargestPresetRecordsByEachSource(t *testing.T) {
	forBothSources(t, func(t *testing.T, source []string) {
		// The recorder's own threads sleep on futexes.
		r, status := record(t, append(source, "--preset", "rt", "--", "sleep", "0.1")...)
		require.Zero(t, status, r.output())
		for _, want := range []string{"sched_switch", "softirq_entry", "sys_enter_futex", "sys_enter_clock_nanosleep"} {
			assert.Contains(t, r.report(), want)
		}
	})
}
