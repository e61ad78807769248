package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeSize is the most that Linux gives an ordinary user by default.
const pipeSize = 1 << 20

// widen lets a recorder write all that one wakeup read, without waiting for the receiver.
func widen(pipe *os.File) {
	if conn, err := pipe.SyscallConn(); err == nil {
		// A pipe of the usual size only costs more switches.
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}
