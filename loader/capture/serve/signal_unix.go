//go:build unix

package serve

import (
	"os"
	"syscall"
)

var snapshotSignal os.Signal = syscall.SIGUSR1
