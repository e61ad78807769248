package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

const (
	// silenceLimit is how long a recorder that was told to stop may send nothing.
	silenceLimit = 30 * time.Second
	// exitTime is how long a child with no more to say has to tell why, and to end.
	exitTime = 2 * time.Second
)

var errSilent = errors.New("it is silent")

// child is a recorder's process. It may be root's, so it is steered by its pipes alone.
type child struct {
	target capture.Target
	// isSent is set for a recorder that is first sent over ssh.
	isSent  bool
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	stderr  capture.Tail
	decoder *wire.Decoder

	isHurried        atomic.Bool
	exited, released chan struct{}
}

func start(target capture.Target, isSent bool, abandon <-chan struct{}) (*child, error) {
	command, err := commandFor(target, isSent)
	if err != nil {
		return nil, err
	}
	c := &child{target: target, isSent: isSent, command: command, exited: make(chan struct{}), released: make(chan struct{})}
	if err := c.spawn(); err != nil {
		return nil, fmt.Errorf("cannot start the recorder: %w", err)
	}
	c.decoder = wire.NewDecoder(c)
	go func() {
		defer close(c.exited)
		_ = command.Wait() // The status is read from the command.
	}()
	go c.cutOff(abandon)
	return c, nil
}

func (c *child) spawn() error {
	// Wait would close a pipe of exec's own before all of it has been read.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = theirs.Close() }() // The child has its copy.
	widen(stdout)
	c.stdout, c.command.Stdout, c.command.Stderr, c.command.WaitDelay = stdout, theirs, &c.stderr, exitTime/2
	if c.stdin, err = c.command.StdinPipe(); err == nil {
		err = c.command.Start()
	}
	if err != nil {
		return errors.Join(err, stdout.Close())
	}
	return nil
}

// order writes the child's input. A write fails only if the child is gone, which
// shows in its output.
func (c *child) order(ctx context.Context, request wire.Request, snapshot <-chan struct{}) {
	orders := wire.NewEncoder(c.stdin)
	for err := orders.Request(request); err == nil; {
		select {
		case <-snapshot:
			err = orders.Snapshot()
		case <-ctx.Done():
			if len(snapshot) > 0 {
				_ = orders.Snapshot()
			}
			_ = orders.Stop()
			return
		case <-c.released:
			return
		}
	}
}

// cutOff closes the pipes, which stops any recorder, once the child is not wanted.
func (c *child) cutOff(abandon <-chan struct{}) {
	grace := exitTime
	select {
	case <-abandon:
		grace = 0
	case <-c.released:
	}
	_, _ = c.stdin.Close(), c.stdout.Close()
	select {
	case <-c.exited:
	case <-time.After(grace):
		// A launcher that waits for a password reads no pipe. SIGKILL would leave tracing on.
		if c.command.Process.Signal(syscall.SIGTERM) != nil && runtime.GOOS == "windows" {
			_ = c.command.Process.Kill()
		}
	}
}

func (c *child) release() { close(c.released) }

// hurry limits how long the child may stay silent from now on.
func (c *child) hurry() {
	c.isHurried.Store(true)
	_ = c.stdout.SetReadDeadline(time.Now().Add(silenceLimit)) // Windows has none, and waits.
}

// Read reads the child's output.
func (c *child) Read(into []byte) (int, error) {
	if c.isHurried.Load() {
		c.hurry()
	}
	n, err := c.stdout.Read(into)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = errSilent
	}
	return n, err
}

// explain turns a fault in the frames into what became of the child.
func (c *child) explain(fault error) error {
	if failure := wire.Failure(""); errors.As(fault, &failure) && strings.Contains(string(failure), wire.TooOld) {
		return mismatch{fault}
	}
	if fault == nil || errors.As(fault, new(wire.Failure)) || errors.Is(fault, os.ErrClosed) {
		return fault
	}
	e := ending{target: c.target, isSent: c.isSent, fault: fault, spoke: c.decoder.Offset() > 0, status: -1}
	if errors.Is(fault, wire.ErrCut) || errors.Is(fault, wire.ErrUnfinished) {
		select {
		case <-c.exited:
			e.exit, e.status = c.command.ProcessState.String(), c.command.ProcessState.ExitCode()
		case <-time.After(exitTime):
		}
	}
	e.said = string(c.decoder.Banner()) + "\n" + c.stderr.String()
	if e.isMismatch() {
		return mismatch{e.explain()}
	}
	return e.explain()
}
