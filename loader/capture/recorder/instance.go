//go:build linux

package recorder

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// lease is a buffer that is ours for a while: an instance, or the top buffer.
type lease interface {
	dir() tracefs.Dir
	// set changes a setting until release.
	set(file, value string) error
	// addTrigger adds a command to an event's trigger file until release.
	addTrigger(file, command string) error
	release() error
}

// instance is a buffer of our own, so nothing in it needs to be put back.
type instance struct {
	top, own tracefs.Dir
	name     string
	// deadSwitch is free_buffer. However it is closed, the kernel stops tracing and frees the pages.
	deadSwitch tracefs.File
	// note tells the user of an instance that stays.
	note func(string)
}

// A child that is being started has copies of our files until its exec is over, and the
// kernel removes no instance that has a file open. So removal is tried for a while.
const (
	removalTries = 50
	removalPause = 20 * time.Millisecond
)

// An instance's name holds its maker's pid and start time, which together never recur.
var (
	instanceName = regexp.MustCompile(`^tracefin-(\d+)-(\d+)-\d+$`)
	instances    atomic.Int32
)

func (h host) newInstance(note func(string)) (*instance, error) {
	pid := strconv.Itoa(os.Getpid())
	name := fmt.Sprintf("tracefin-%s-%d-%d", pid, h.startTime(pid), instances.Add(1))
	own, err := h.top.NewInstance(name)
	if err != nil {
		return nil, err
	}
	i := &instance{top: h.top, own: own, name: name, note: note}
	// Without these, a killed recorder's instance merely runs on until the next recording.
	if own.Write("options/disable_on_free", "1") == nil {
		i.deadSwitch, _ = own.Open("free_buffer", os.O_WRONLY)
	}
	return i, nil
}

func (i *instance) dir() tracefs.Dir { return i.own }

func (i *instance) set(file, value string) error { return i.own.Write(file, value) }

func (i *instance) addTrigger(file, command string) error { return i.own.Append(file, command) }

func (i *instance) release() error {
	var err error
	if i.deadSwitch != nil {
		err = i.deadSwitch.Close()
	}
	removal := i.top.RemoveInstance(i.name)
	for try := 1; try < removalTries && errors.Is(removal, unix.EBUSY); try++ {
		time.Sleep(removalPause)
		removal = i.top.RemoveInstance(i.name)
	}
	if removal == nil {
		return err
	}
	// Someone has one of its files open. Switched off it costs nothing, and the recording is whole.
	i.note(fmt.Sprintf("%v: close its files, and the next recording will remove it", removal))
	return errors.Join(err, i.set("tracing_on", "0"), i.set("events/enable", "0"), i.set("current_tracer", noTracer))
}

// startTime returns when a process started, in ticks since boot, or 0 if it has ended.
func (h host) startTime(pid string) uint64 {
	const stateField, startField = 0, 19
	stat := h.read("proc/" + pid + "/stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField || fields[stateField] == "Z" {
		return 0
	}
	ticks, _ := strconv.ParseUint(fields[startField], 10, 64)
	return ticks
}

// removeStale removes the instances of recorders that were killed. One in another
// pid namespace looks dead from here, but its open files keep the kernel from removing it.
func (h host) removeStale() (removed int) {
	names, _ := h.top.List("instances")
	for _, name := range names {
		match := instanceName.FindStringSubmatch(name)
		if match != nil && match[2] != strconv.FormatUint(h.startTime(match[1]), 10) && h.top.RemoveInstance(name) == nil {
			removed++
		}
	}
	return removed
}
