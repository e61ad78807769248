//go:build !unix

package serve

import "os"

// snapshotSignal is nil, since there is no SIGUSR1.
var snapshotSignal os.Signal
