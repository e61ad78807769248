package budget

import (
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"
)

// processLimit returns the lesser of `ulimit -d` and what is left of `ulimit -v`.
func processLimit() uint64 {
	addresses := softLimit(syscall.RLIMIT_AS)
	return min(softLimit(syscall.RLIMIT_DATA), addresses-min(addresses, reserved()))
}

func softLimit(resource int) uint64 {
	limit := syscall.Rlimit{Cur: math.MaxUint64}
	_ = syscall.Getrlimit(resource, &limit)
	return limit.Cur
}

// reserved is the address space that the process starts with: over a gigabyte, for Go's runtime.
var reserved = sync.OnceValue(func() uint64 {
	var pages uint64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &pages)
	return pages * uint64(os.Getpagesize())
})
