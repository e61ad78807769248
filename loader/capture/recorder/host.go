//go:build linux

package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// host is the machine that is traced.
type host struct {
	top tracefs.Dir
	// root holds proc, sys and run. It is / but in tests.
	root string
}

func findHost(root string) (h host, err error) {
	h.root = root
	h.top, err = tracefs.Find(root)
	return h, h.explain(err)
}

func (h host) path(name string) string { return filepath.Join(h.root, name) }

// read returns a file of proc or sys, or nothing if it cannot be read.
func (h host) read(name string) string {
	text, _ := os.ReadFile(h.path(name))
	return strings.TrimSpace(string(text))
}

// explained is an error that already says what to do.
type explained struct{ error }

func (e explained) Unwrap() error { return e.error }

// explain says what to do about a refusal.
func (h host) explain(err error) error {
	locked := strings.Contains(h.read("sys/kernel/security/lockdown"), "[confidentiality]")
	switch {
	case errors.As(err, new(explained)):
	case errors.Is(err, unix.EROFS):
		return fmt.Errorf("%w. tracefs is mounted read-only: record outside this container, or remount it with `mount -o remount,rw /sys/kernel/tracing`", err)
	case locked && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)):
		return fmt.Errorf("%w. The kernel is in lockdown, which forbids tracing even to root: %s", err, leaveLockdown)
	case errors.Is(err, unix.EPERM) && os.Geteuid() == 0:
		return fmt.Errorf("%w. Root was refused, which is the work of a container, a security module or lockdown. For lockdown, %s", err, leaveLockdown)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w. Tracing needs root: start the recorder through sudo or pkexec", err)
	}
	return err
}

const leaveLockdown = "boot with lockdown=integrity or lockdown=none, which may take turning Secure Boot off"

// Describe returns what this machine can record.
func Describe() (capture.Catalog, error) {
	h, err := findHost("/")
	if err != nil {
		return capture.Catalog{}, err
	}
	catalog, err := h.describe()
	return catalog, h.explain(err)
}

func (h host) describe() (c capture.Catalog, err error) {
	c.Uname = uname()
	if c.Events, err = h.availableEvents(); err != nil {
		return capture.Catalog{}, err
	}
	if c.Tracers, err = h.top.Words("available_tracers"); err != nil {
		return capture.Catalog{}, err
	}
	if _, c.Clocks, err = h.top.Choice("trace_clock"); err != nil {
		return capture.Catalog{}, err
	}
	c.CPUs, err = h.cpus("online")
	return c, err
}

// cpus lists those that are "online" or "present". Without sysfs, it lists all.
func (h host) cpus(state string) ([]int, error) {
	all, err := h.top.CPUs()
	list := h.read("sys/devices/system/cpu/" + state)
	if err != nil || list == "" {
		return all, err
	}
	return slices.DeleteFunc(all, func(cpu int) bool { return !listed(list, cpu) }), nil
}

// listed reports whether a list such as 0-3,8 has a number.
func listed(list string, n int) bool {
	for span := range strings.SplitSeq(list, ",") {
		ends := strings.Split(span, "-")
		first, _ := strconv.Atoi(ends[0])
		last, _ := strconv.Atoi(ends[len(ends)-1])
		if first <= n && n <= last {
			return true
		}
	}
	return false
}

// threads lists the threads of a process, or a thread alone.
func (h host) threads(pid int) ([]int, error) {
	dir := "proc/" + strconv.Itoa(pid)
	entries, err := os.ReadDir(h.path(dir + "/task"))
	if err != nil {
		return nil, fmt.Errorf("no task has the pid %d", pid)
	}
	if !strings.Contains(h.read(dir+"/status"), fmt.Sprintf("\nTgid:\t%d\n", pid)) {
		return []int{pid}, nil
	}
	var tids []int
	for _, entry := range entries {
		if tid, err := strconv.Atoi(entry.Name()); err == nil {
			tids = append(tids, tid)
		}
	}
	return tids, nil
}

// inPIDNamespace reports whether our pids differ from those that ftrace uses.
func (h host) inPIDNamespace() bool {
	const first = "pid:[4026531836]"
	link, err := os.Readlink(h.path("proc/self/ns/pid"))
	return err == nil && link != first
}

func uname() string {
	var u unix.Utsname
	if unix.Uname(&u) != nil {
		return ""
	}
	text := unix.ByteSliceToString
	return strings.Join([]string{text(u.Sysname[:]), text(u.Nodename[:]), text(u.Release[:]), text(u.Machine[:])}, " ")
}
