//go:build linux

package recorder

import (
	"os"
	"strconv"
	"time"
)

// monitorSlack is how late the Go runtime's monitor may wake during a recording.
const monitorSlack = 5 * time.Millisecond

// calmRuntime slows the runtime's monitor thread, which after each of our wake-ups naps
// for 20 µs some fifty times. That costs more than the reading, and shows in the trace.
// The monitor is the process's second thread. Only root may do this, and nothing depends on it.
func (h host) calmRuntime() (restore func()) {
	restore = func() {}
	tasks, err := os.Open(h.path("proc/self/task"))
	if err != nil {
		return restore
	}
	// The kernel lists threads from the oldest.
	tids, _ := tasks.Readdirnames(2)
	if err := tasks.Close(); err != nil || len(tids) < 2 {
		return restore
	}
	file := "proc/" + tids[1] + "/timerslack_ns"
	set := func(value string) { _ = os.WriteFile(h.path(file), []byte(value), 0) }
	if was := h.read(file); was != "" {
		set(strconv.FormatInt(monitorSlack.Nanoseconds(), 10))
		restore = func() { set(was) }
	}
	return restore
}
