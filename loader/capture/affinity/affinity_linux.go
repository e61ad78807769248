package affinity

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Avoid keeps this process's threads off some CPUs for good, and with them the threads
// that they start. The spared one is left as it is.
func Avoid(cpus []int, spared int) error {
	// A thread that starts meanwhile may inherit the old mask, so this goes on until nothing changes.
	for changed := len(cpus) > 0; changed; {
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		changed = false
		for _, thread := range threads {
			var before unix.CPUSet
			tid, _ := strconv.Atoi(thread.Name())
			if tid == spared || unix.SchedGetaffinity(tid, &before) != nil {
				continue // It may have ended.
			}
			allowed := before
			for _, cpu := range cpus {
				allowed.Clear(cpu)
			}
			if allowed.Count() == 0 {
				return errors.New("the recorder cannot avoid every CPU that it may run on")
			}
			if allowed != before {
				if err := unix.SchedSetaffinity(tid, &allowed); err != nil && !errors.Is(err, unix.ESRCH) {
					return os.NewSyscallError("sched_setaffinity", err)
				}
				changed = true
			}
		}
	}
	return nil
}
