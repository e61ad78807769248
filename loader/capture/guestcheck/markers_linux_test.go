package guestcheck

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// seeks picks the system calls that carry a number. Unlike markers, they reach perf and instances.
var seeks = []string{"-e", "syscalls:sys_enter_lseek", "-f", "fd == 777"}

func seek(n int) { _, _, _ = unix.RawSyscall(unix.SYS_LSEEK, 777, uintptr(n), 0) }

// marker returns a writer of markers of 40 bytes, which leave a page no room for a count of losses.
func marker(t *testing.T) func(int) {
	fd, err := unix.Open(tracefs+"trace_marker", unix.O_WRONLY|unix.O_CLOEXEC, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = unix.Close(fd) })
	return func(n int) { _, _ = unix.Write(fd, fmt.Appendf(nil, "offset: %08x", n)) }
}

// flood writes the numbers from first up to end on every CPU, as fast as it can.
func flood(t *testing.T, emit func(int), first, end int) {
	var writers sync.WaitGroup
	for cpu := range runtime.NumCPU() {
		writers.Go(func() {
			runtime.LockOSThread()
			var set unix.CPUSet
			set.Set(cpu)
			assert.NoError(t, unix.SchedSetaffinity(0, &set))
			for n := first; n < end; n++ {
				emit(n)
			}
		})
	}
	writers.Wait()
}

// row is a numbered event of a report, or a loss.
type row struct {
	time   string
	number int
	isLoss bool
}

// parse reads the report of either program, by CPU.
func parse(t *testing.T, report string) map[int][]row {
	between := func(line, left, right string) string {
		_, after, _ := strings.Cut(line, left)
		inside, _, _ := strings.Cut(after, right)
		return strings.TrimSpace(inside)
	}
	rows := map[int][]row{}
	for line := range strings.Lines(report) {
		if strings.Contains(line, "EVENTS DROPPED") {
			cpu := number(between(line, "CPU:", " "))
			rows[cpu] = append(rows[cpu], row{number: number(between(line, "[", " ")), isLoss: true})
		} else if _, value, found := strings.Cut(line, "offset: "); found {
			value, _, _ = strings.Cut(strings.TrimSpace(value), ",")
			n, err := strconv.ParseInt(strings.TrimPrefix(value, "0x"), 16, 64)
			cpu, cpuErr := strconv.Atoi(between(line, " [", "]"))
			if err != nil || cpuErr != nil {
				t.Fatalf("cannot read %q", line)
			}
			head := strings.Fields(between(line, "] ", ": "))
			rows[cpu] = append(rows[cpu], row{time: head[len(head)-1], number: int(n)})
		}
	}
	return rows
}

// account checks that each CPU has the numbers below end once and in order, but
// for gaps that a loss marks, and that the losses add up to the gaps.
func account(t *testing.T, rows map[int][]row, end int) (lost int) {
	t.Helper()
	require.Len(t, rows, runtime.NumCPU())
	for cpu, rows := range rows {
		next, seen, told, afterLoss := 0, 0, 0, false
		for _, r := range rows {
			if r.isLoss {
				told, afterLoss = told+r.number, true
				continue
			}
			if r.number < next || r.number > next && !afterLoss {
				t.Fatalf("CPU %d has %d where %d is due", cpu, r.number, next)
			}
			next, seen, afterLoss = r.number+1, seen+1, false
		}
		assert.Equal(t, end, seen+told, "CPU %d has %d events, and %d lost", cpu, seen, told)
		lost += told
	}
	return lost
}

// agree checks that trace-cmd finds the same events, times and losses.
func agree(t *testing.T, file string, ours map[int][]row) {
	t.Helper()
	theirs := parse(t, output(t, "trace-cmd", "report", "-t", "-i", file))
	for cpu, rows := range ours {
		// trace-cmd shows a loss only before an event.
		for len(rows) > 0 && rows[len(rows)-1].isLoss {
			rows = rows[:len(rows)-1]
		}
		assert.True(t, slices.Equal(rows, theirs[cpu]), "CPU %d: we have %d rows and trace-cmd %d", cpu, len(rows), len(theirs[cpu]))
	}
}

func TestMarkersArriveOrAreCounted(t *testing.T) {
	inGuest(t)
	const third = 2500
	for _, c := range []struct {
		name string
		args []string
	}{
		{"ftrace markers", []string{"-e", "ftrace:print"}},
		{"ftrace", seeks},
		{"perf", slices.Concat([]string{"--source", "perf"}, seeks)},
		{"text", slices.Concat([]string{"--text"}, seeks)},
	} {
		t.Run(c.name, func(t *testing.T) {
			emit := seek
			if c.name == "ftrace markers" {
				emit = marker(t)
			}
			r := start(t, slices.Concat(c.args, []string{"-b", "64"})...)
			flood(t, emit, 0, third)
			// A reader that is held up must lose some.
			r.signal(syscall.SIGSTOP)
			require.NoError(t, unix.Waitid(unix.P_PID, r.Process.Pid, nil, unix.WSTOPPED, nil))
			flood(t, emit, third, 2*third)
			r.signal(syscall.SIGCONT)
			flood(t, emit, 2*third, 3*third)
			r.finish()

			rows := parse(t, r.report())
			lost := account(t, rows, 3*third)
			assert.Positive(t, lost)
			events, kernelLost := r.summary()
			assert.Equal(t, []int{3 * third * runtime.NumCPU(), lost}, []int{events, kernelLost})
			if c.name != "text" {
				agree(t, r.file, rows)
			}
			t.Logf("%d written, %d lost", events, lost)
		})
	}
}

func TestNothingIsLostWithRoom(t *testing.T) {
	inGuest(t)
	r := start(t, slices.Concat(piped, seeks, []string{"-B", "second"}, seeks)...)
	flood(t, seek, 0, 2000)
	r.finish()
	for _, stream := range []string{"top", "second"} {
		assert.Zero(t, account(t, parse(t, output(t, "tracefin", "report", "--stream", stream, r.file)), 2000))
	}
	assert.Equal(t, 2*2000*runtime.NumCPU(), strings.Count(output(t, "trace-cmd", "report", "-i", r.file), "offset: "))
}

func TestAnOfflineCPUIsRecordedWhenItReturns(t *testing.T) {
	inGuest(t)
	const online = "/sys/devices/system/cpu/cpu1/online"
	require.NoError(t, os.WriteFile(online, []byte("0"), 0))
	t.Cleanup(func() { _ = os.WriteFile(online, []byte("1"), 0) })
	r := start(t, seeks...)
	require.NoError(t, os.WriteFile(online, []byte("1"), 0))
	flood(t, seek, 0, 100)
	r.finish()
	assert.Zero(t, account(t, parse(t, r.report()), 100))
}
