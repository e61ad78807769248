package guestcheck

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// state reads the settings of every buffer, and what the stranger has recorded.
func state(t *testing.T) map[string]string {
	dirs, err := filepath.Glob(tracefs + "instances/*")
	require.NoError(t, err)
	all := map[string]string{}
	for _, dir := range append(dirs, tracefs) {
		for _, name := range []string{
			"tracing_on", "current_tracer", "trace_clock", "trace_options", "buffer_size_kb", "buffer_percent", "tracing_cpumask",
			"set_event", "set_event_pid", "set_ftrace_filter", "set_ftrace_pid", "set_ftrace_notrace_pid", "tracing_max_latency",
			"events/syscalls/sys_enter_lseek/filter", "trace",
		} {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			all[filepath.Join(dir, name)] = string(text)
		}
	}
	log, _ := os.ReadFile("/run/tracefin-top.jsonl")
	all["undo log"] = string(log)
	return all
}

// furnish gives tracefs settings that are not the defaults, and a stranger's instance at work.
func furnish(t *testing.T) {
	const stranger = "instances/tracefin-stranger/"
	require.NoError(t, os.Mkdir(tracefs+stranger, 0o750))
	write(t, stranger+"events/syscalls/sys_enter_swapon/enable", "1")
	write(t, stranger+"trace_marker", "the stranger's")
	for _, s := range [][3]string{
		{"trace_clock", "global", "local"}, {"buffer_size_kb", "99", "1408"}, {"buffer_percent", "70", "50"},
		{"options/irq-info", "0", "1"}, {"set_event_pid", "1", ""}, {"events/syscalls/sys_enter_lseek/filter", "fd == 5", "0"},
	} {
		write(t, s[0], s[1])
		t.Cleanup(func() { write(t, s[0], s[2]) })
	}
	t.Cleanup(func() { assert.NoError(t, os.Remove(tracefs+stranger)) })
}

// bothBuffers uses the top buffer and an instance.
var bothBuffers = slices.Concat([]string{"-C", "mono", "-b", "256", "-e", "ftrace:print"}, seeks, []string{"-B", "second"}, seeks)

func TestEveryEndingRestoresTracefs(t *testing.T) {
	inGuest(t)
	furnish(t)
	before := state(t)
	running := func(t *testing.T, args ...string) *run {
		r := start(t, slices.Concat(args, bothBuffers)...)
		require.NotEqual(t, before, state(t))
		seek(7)
		return r
	}
	ending := func(name string, f func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			f(t)
			assert.Equal(t, before, state(t))
		})
	}
	ending("stop", func(t *testing.T) { running(t).finish() })
	ending("error", func(t *testing.T) {
		r, status := record(t, slices.Concat(bothBuffers, []string{"-e", "sys_enter_close", "-f", "colour == 1"})...)
		assert.Equal(t, 1, status)
		assert.Contains(t, r.output(), "Field not found")
	})
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		ending(signal.String(), func(t *testing.T) {
			r := running(t)
			r.signal(signal)
			require.Zero(t, r.end(), r.output())
			assert.Equal(t, 2, strings.Count(r.report(), "offset: "))
		})
	}
	ending("closed pipe", func(t *testing.T) {
		r := running(t, piped...)
		r.signal(syscall.SIGKILL)
		r.end()
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			// Reading an instance's files would keep the recorder from removing it.
			names, _ := filepath.Glob(tracefs + "instances/*")
			assert.Len(c, names, 1)
			assert.NoFileExists(c, "/run/tracefin-top.jsonl")
		}, patience, 200*time.Millisecond)
	})
	ending("killed, and then the next run", func(t *testing.T) {
		r := running(t)
		require.Eventually(t, func() bool {
			journal, _ := os.ReadFile(r.file + ".journal")
			return strings.Contains(string(journal), "\x09\x03\x00\x00\x00\x00\x00\x00\x07")
		}, patience, 100*time.Millisecond, "the event reaches the disk with no more to push it")
		r.signal(syscall.SIGKILL)
		r.end()
		require.NotEqual(t, before, state(t))
		assert.Contains(t, opened(t, r.file+".journal"), "offset: ")
		next, status := record(t, slices.Concat(seeks, []string{"--duration", "1ms"})...)
		assert.Zero(t, status, next.output())
	})
	ending("full disk", func(t *testing.T) {
		disk := t.TempDir()
		require.NoError(t, syscall.Mount("small", disk, "tmpfs", 0, "size=200k"))
		defer func() { assert.NoError(t, syscall.Unmount(disk, syscall.MNT_DETACH)) }()
		r := running(t, "-o", disk+"/out.dat")
		flood(t, seek, 0, 20_000)
		assert.Equal(t, 1, r.end())
		assert.Contains(t, r.output(), "no space left")
		assert.Greater(t, strings.Count(opened(t, r.file+".journal"), "offset: "), 100)
	})
}

// opened returns the report of a file that was cut short.
func opened(t *testing.T, file string) string {
	return output(t, "sh", "-c", `tracefin report "$0" || [ $? = 3 ]`, file)
}

func TestARecordingIsSavedThoughItsInstanceIsHeldOpen(t *testing.T) {
	inGuest(t)
	r := start(t, seeks...)
	files, _ := filepath.Glob(tracefs + "instances/tracefin-*/trace_clock")
	require.Len(t, files, 1)
	held, err := os.Open(files[0])
	require.NoError(t, err)
	seek(1)
	r.finish()
	require.NoError(t, held.Close())
	assert.Contains(t, r.output(), "close its files")
	assert.Contains(t, r.report(), "sys_enter_lseek")
	start(t, seeks...).finish()
	assert.NoFileExists(t, files[0])
}

func TestABusyTopBufferIsLeftAlone(t *testing.T) {
	inGuest(t)
	write(t, "events/syscalls/sys_enter_swapon/enable", "1")
	defer write(t, "events/syscalls/sys_enter_swapon/enable", "0")
	before := state(t)
	r, status := record(t, "-e", "ftrace:print", "--", "sh", "-c", "echo mine >"+tracefs+"instances/$(ls "+tracefs+"instances)/trace_marker")
	require.Zero(t, status, r.output())
	assert.Contains(t, r.output(), "the top buffer is in use")
	assert.Contains(t, r.report(), "mine")
	assert.Equal(t, before, state(t))
}
