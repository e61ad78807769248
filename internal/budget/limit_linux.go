package budget

import (
	"math"
	"syscall"
)

// processLimit returns the lesser of `ulimit -v` and `ulimit -d`.
func processLimit() uint64 {
	least := uint64(math.MaxUint64)
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			least = min(least, limit.Cur)
		}
	}
	return least
}
