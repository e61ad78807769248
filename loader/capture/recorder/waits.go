//go:build linux

package recorder

import (
	"encoding/binary"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture"
)

// alarm wakes the loop from other goroutines, and says why.
type alarm struct {
	stop, snapshot atomic.Bool

	// mu keeps a command that ends late from writing to a closed descriptor.
	mu     sync.Mutex
	fd     int
	closed bool
}

func newAlarm() (*alarm, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	return &alarm{fd: fd}, os.NewSyscallError("eventfd", err)
}

func (a *alarm) raise(reason *atomic.Bool) {
	reason.Store(true)
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		// Should this fail, the next round sees the reason.
		_, _ = unix.Write(a.fd, binary.NativeEndian.AppendUint64(nil, 1))
	}
}

func (a *alarm) silence() {
	var count [8]byte
	_, _ = unix.Read(a.fd, count[:])
}

func (a *alarm) close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	return unix.Close(a.fd)
}

// waits is what the loop sleeps on: the alarm, the command's output, and then the buffers.
type waits struct {
	fds     []unix.PollFd
	sources int
}

const alarmSlot, outputSlot, firstBufferSlot = 0, 1, 2

func (r *recording) newWaits() *waits {
	var w waits
	fds := []int{r.alarm.fd, -1}
	if r.command != nil {
		fds[outputSlot] = r.command.output
	}
	if r.setup.Mode != capture.Flight {
		fds = append(fds, r.source.descriptors()...)
		w.sources = len(fds) - firstBufferSlot
	}
	for _, t := range r.triggers {
		fds = append(fds, t.descriptors()...)
	}
	for _, fd := range fds {
		w.fds = append(w.fds, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	return &w
}

// wait reports whether a buffer ended it.
func (w *waits) wait(until time.Time, resting bool) (bool, error) {
	for i := range w.fds {
		w.fds[i].Revents = 0
	}
	fds := w.fds
	if resting {
		fds = fds[:firstBufferSlot]
	}
	timeout := unix.NsecToTimespec(max(0, time.Until(until).Nanoseconds()))
	if _, err := unix.Ppoll(fds, &timeout, nil); err != nil && !errors.Is(err, unix.EINTR) {
		return false, os.NewSyscallError("poll", err)
	}
	woken := false
	for i := outputSlot; i < len(fds); i++ {
		// A pipe without writers, or a CPU that was never online, would end every wait. Rounds still read the CPU.
		if fds[i].Revents != 0 && fds[i].Revents&unix.POLLIN == 0 {
			fds[i].Fd = -1
		}
		woken = woken || i >= firstBufferSlot && fds[i].Revents != 0
	}
	return woken, nil
}

func (w *waits) alarmRang() bool { return w.fds[alarmSlot].Revents != 0 }

func (w *waits) hasOutput() bool { return w.fds[outputSlot].Revents&unix.POLLIN != 0 }

func (w *waits) readySources() (ready []int) {
	for i, fd := range w.fds[firstBufferSlot:][:w.sources] {
		if fd.Revents != 0 {
			ready = append(ready, i)
		}
	}
	return ready
}
