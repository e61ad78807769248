package affinity

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// MakeIdle lets a process's threads, and those that they start, have only the CPU time
// that no other task wants.
func MakeIdle(pid int) {
	// A thread that starts meanwhile may inherit the old policy, so this goes on until nothing changes.
	for changed := true; changed; {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // One that has ended has none.
		changed = false
		for _, thread := range threads {
			tid, _ := strconv.Atoi(thread.Name())
			if was, err := unix.SchedGetAttr(tid, 0); err == nil && was.Policy != unix.SCHED_IDLE {
				changed = unix.SchedSetAttr(tid, &unix.SchedAttr{Policy: unix.SCHED_IDLE, Nice: was.Nice}, 0) == nil || changed
			}
		}
	}
}
