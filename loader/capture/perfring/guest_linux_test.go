package perfring

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// needGuest keeps the tests that trace the kernel, and change its settings, to `make guest-perfring`.
func needGuest(t *testing.T) {
	if os.Getenv("TRACEFIN_GUEST") == "" {
		t.Skip("traces the kernel, so runs only in a guest")
	}
}

// eventNumber finds a number in a file below tracefs's events.
func eventNumber(t *testing.T, file, pattern string) int {
	text, err := os.ReadFile("/sys/kernel/tracing/events/" + file)
	require.NoError(t, err)
	n, err := strconv.Atoi(string(regexp.MustCompile(pattern).FindSubmatch(text)[1]))
	require.NoError(t, err)
	return n
}

func tracepoint(t *testing.T, name, filter string) Tracepoint {
	return Tracepoint{name, eventNumber(t, strings.Replace(name, ":", "/", 1)+"/id", `(\d+)`), filter}
}

// markerFile is a descriptor that is not open. A marker is a call to fcntl on it, with a number as the command.
const markerFile = 9999

func markerBuffer(t *testing.T) Buffer {
	name := "syscalls:sys_enter_fcntl"
	return Buffer{Tracepoints: []Tracepoint{tracepoint(t, name, "fd == "+strconv.Itoa(markerFile))}}
}

// writeMarkers runs on one CPU. Its thread ends with it, so that no other goroutine is bound there.
func writeMarkers(cpu, from, to int) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		var set unix.CPUSet
		set.Set(cpu)
		err := unix.SchedSetaffinity(0, &set)
		for n := from; n < to; n++ {
			_, _, _ = unix.Syscall(unix.SYS_FCNTL, markerFile, uintptr(n), 0)
		}
		done <- err
	}()
	return <-done
}

// session is a recording in a guest of two CPUs.
type session struct {
	*Source
	t    *testing.T
	sink *collector
}

func guestConfig(t *testing.T, config Config) Config {
	config.CPUs, config.LongSize = []int{0, 1}, eventNumber(t, "header_page", `commit;.*size:(\d)`)
	return config
}

func start(t *testing.T, config Config) session {
	config = guestConfig(t, config)
	source, err := Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, source.Close()) })
	require.NoError(t, source.Start())
	return session{source, t, &collector{layout: pageLayout(config.LongSize), pageSize: os.Getpagesize()}}
}

// until calls read whenever a ring fills, or at intervals, for as long as work runs.
func (s session) until(read func() error, work func() error) {
	done := make(chan error, 1)
	go func() { done <- work() }()
	var files []unix.PollFd
	for _, fd := range s.Descriptors() {
		files = append(files, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	for len(done) == 0 {
		_, _ = unix.Poll(files, 20) // A signal only makes for an early read.
		require.NoError(s.t, read())
	}
	require.NoError(s.t, <-done)
}

func (s session) read() error { return s.Read(s.sink) }

func (s session) markers(buffer, cpu int) tally {
	rows := slices.DeleteFunc(slices.Clone(s.sink.rows), func(r row) bool { return r.buffer != buffer || r.cpu != cpu })
	offset := eventNumber(s.t, "syscalls/sys_enter_fcntl/format", `cmd;\s*offset:(\d+)`)
	return tallyRows(s.t, rows, func(payload []byte) uint64 {
		if s.plan.LongSize == 4 {
			return uint64(native.Uint32(payload[offset:]))
		}
		return native.Uint64(payload[offset:])
	})
}

// set writes to one of the kernel's files for the length of a test.
func set(t *testing.T, path, value string) {
	old, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(value), 0))
	t.Cleanup(func() { require.NoError(t, os.WriteFile(path, old, 0)) })
}
