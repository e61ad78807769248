//go:build linux

package recorder

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture"
)

// commandGrace is how long a command that outlasts the recording has between SIGTERM and SIGKILL.
const commandGrace = 300 * time.Millisecond

// command is the user's. A thread is set aside to fork it, and does nothing else.
// Tracing follows that thread's children, so it is on before the command exists.
type command struct {
	cmd     *exec.Cmd
	starter int
	// output is the end of the pipe that we read, and input the command's.
	output int
	input  *os.File
	alarm  *alarm

	fork    chan struct{}
	forked  chan error
	dismiss chan struct{}
	// ended is closed once the command has, with outcome set.
	ended    chan struct{}
	outcome  error
	signaled time.Time
	scratch  []byte
}

func newCommand(args []string, user *User, alarm *alarm) (*command, error) {
	// The signal comes if the recorder is killed.
	cmd := &exec.Cmd{Args: args, SysProcAttr: &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}}
	if user != nil {
		cmd.Dir, cmd.Env = user.Dir, user.Env
		if os.Geteuid() == 0 || int(user.UID) != os.Geteuid() {
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: user.UID, Gid: user.GID, Groups: user.Groups}
		}
	}
	var err error
	if cmd.Path, err = findProgram(cmd); err != nil {
		return nil, err
	}
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	c := &command{
		cmd: cmd, output: ends[0], input: os.NewFile(uintptr(ends[1]), "output"), alarm: alarm, scratch: make([]byte, 64<<10),
		fork: make(chan struct{}), forked: make(chan error), dismiss: make(chan struct{}), ended: make(chan struct{}),
	}
	cmd.Stdout, cmd.Stderr = c.input, c.input
	// The first use of the os package's processes forks one, as a test, which would be recorded.
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Release()
	}
	tid := make(chan int)
	go c.standBy(tid)
	c.starter = <-tid
	return c, unix.SetNonblock(c.output, true)
}

// findProgram searches the command's own PATH, which under sudo or pkexec is not ours.
func findProgram(cmd *exec.Cmd) (string, error) {
	name := cmd.Args[0]
	if strings.Contains(name, "/") {
		return name, nil
	}
	dirs := os.Getenv("PATH")
	for _, setting := range cmd.Env {
		if value, isPath := strings.CutPrefix(setting, "PATH="); isPath {
			dirs = value
		}
	}
	for _, dir := range filepath.SplitList(dirs) {
		if filepath.IsAbs(dir) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("cannot run %q: it is not in PATH on the traced machine", name)
}

// standBy keeps a thread to itself. The thread ends when it returns.
func (c *command) standBy(tid chan<- int) {
	runtime.LockOSThread()
	if unix.Gettid() == os.Getpid() {
		// The first thread's id would stand for the whole recorder. While it is held, another is found.
		other := make(chan int)
		go c.standBy(other)
		found := <-other
		runtime.UnlockOSThread()
		tid <- found
		return
	}
	tid <- unix.Gettid()
	select {
	case <-c.fork:
		c.forked <- c.cmd.Start()
		<-c.dismiss
	case <-c.dismiss:
	}
}

func (c *command) start() error {
	close(c.fork)
	if err := <-c.forked; err != nil {
		if cause := errors.Unwrap(err); cause != nil && !strings.HasPrefix(err.Error(), "chdir") {
			err = cause
		}
		return fmt.Errorf("cannot run %q: %w", c.cmd.Args[0], err)
	}
	go func() {
		c.outcome = c.cmd.Wait()
		close(c.ended)
		c.alarm.raise(&c.alarm.stop)
	}()
	return nil
}

// passOutput passes on what the command has printed, up to a pipe's worth.
func (c *command) passOutput(sink capture.Sink) error {
	if n, _ := unix.Read(c.output, c.scratch); n > 0 {
		return sink.Output(c.scratch[:n])
	}
	return nil
}

// finish passes on the last of the output, and tells of a failure.
func (c *command) finish(sink capture.Sink) error {
	failed := c.hasEnded() && c.outcome != nil
	// A command can enlarge its pipe to a megabyte.
	for range 1 << 20 / len(c.scratch) {
		if err := c.passOutput(sink); err != nil {
			return err
		}
	}
	if failed {
		return sink.Note(fmt.Sprintf("%s ended with %v", c.cmd.Args[0], c.outcome))
	}
	return nil
}

func (c *command) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// signalEnd asks a command that still runs to end, with the children in its group.
func (c *command) signalEnd() {
	if c.cmd.Process != nil && !c.hasEnded() {
		c.signaled = time.Now()
		_ = unix.Kill(-c.cmd.Process.Pid, unix.SIGTERM)
	}
}

func (c *command) close() {
	if !c.signaled.IsZero() {
		select {
		case <-c.ended:
		case <-time.After(commandGrace - time.Since(c.signaled)):
			if !c.hasEnded() {
				_ = unix.Kill(-c.cmd.Process.Pid, unix.SIGKILL)
			}
		}
	}
	close(c.dismiss)
	_, _ = c.input.Close(), unix.Close(c.output)
}
