package noreserve

import (
	"io"
	"log"
	"math"
	"syscall"
)

func lowerLimit() (restore func()) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur == math.MaxUint64 {
		return func() {}
	}
	// Moving a soft limit beneath the hard one cannot fail.
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: min(limit.Cur, 4<<30), Max: limit.Max})
	// Starlark logs the failure, which is no news to the user.
	output := log.Writer()
	log.SetOutput(io.Discard)
	return func() {
		_ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
		log.SetOutput(output)
	}
}
