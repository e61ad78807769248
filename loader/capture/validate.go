package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

// The most that a recording can have.
const (
	MaxCPUs    = 1 << 16
	MaxBuffers = 256
)

// maxName leaves room in a file's name, which is what other readers make of a buffer's.
const maxName = 100

// Validate returns what is wrong with a setup on any machine, in words for the user.
func (s Setup) Validate() error {
	isPerf, isFlight := s.Source == Perf, s.Mode == Flight
	switch {
	case !slices.Contains([]Source{"", Ftrace, Perf}, s.Source):
		return fmt.Errorf("the source %q is not ftrace or perf", s.Source)
	case !slices.Contains([]Mode{"", Continuous, OneShot, Flight}, s.Mode):
		return fmt.Errorf("the mode %q is not continuous, one-shot or flight", s.Mode)
	case len(s.Instances) == 0:
		return errNothing
	case len(s.Instances)+s.addedBuffers() > MaxBuffers:
		return fmt.Errorf("there are more than %d instances", MaxBuffers)
	case s.BufferBytes < 0 || s.MaxBytes < 0 || s.Duration < 0 || s.SnapshotLatency < 0 || s.SnapshotSlice < 0 || s.Snapshots < 0 || s.SampleHz < 0:
		return errors.New("a size, a time or a count is negative")
	case slices.ContainsFunc(s.PIDs, func(pid int) bool { return pid < 0 }):
		return errors.New("a pid is negative")
	case slices.ContainsFunc(slices.Concat(s.CPUs, s.AvoidCPUs), func(cpu int) bool { return cpu < 0 || cpu >= MaxCPUs }):
		return fmt.Errorf("CPUs are numbered from 0 to %d", MaxCPUs-1)
	case s.SnapshotSlice > 0 && (isPerf || s.Text):
		return errors.New("a snapshot on a slice needs the ftrace source, and raw pages")
	case s.SliceName != "" && s.SnapshotSlice == 0:
		return errors.New("a slice's name needs the time that it may take")
	case len(s.SliceName) > filtersyntax.MaxPattern:
		return filtersyntax.ErrLongPattern
	case s.Text && isPerf:
		return errors.New("text needs the ftrace source")
	case (s.Snapshots > 0 || s.SnapshotLatency > 0 || s.SnapshotSlice > 0 || len(s.SnapshotEvents) > 0) && !isFlight:
		return errors.New("snapshots need the flight mode")
	case s.OnlyCommand && len(s.Command) == 0:
		return errors.New("there is no command to limit the recording to")
	case len(s.Command) > 0 && s.Command[0] == "":
		return errors.New("the command has no name")
	}
	for _, word := range s.Command {
		if !utf8.ValidString(word) || strings.Contains(word, "\x00") {
			return fmt.Errorf("the command's word %q is not UTF-8 text", word)
		}
	}
	for i, instance := range s.Instances {
		if slices.ContainsFunc(s.Instances[:i], func(other Instance) bool { return other.Name == instance.Name }) {
			return fmt.Errorf("two instances are called %q: give each a name of its own", instance.Name)
		}
		if err := instance.validate(s); err != nil && instance.Name != "" {
			return fmt.Errorf("instance %q: %w", instance.Name, err)
		} else if err != nil {
			return err
		}
	}
	return cmp.Or(validateEvents(s.SnapshotEvents), oneLine("clock", s.Clock), oneLine("slice", s.SliceName))
}

// addedBuffers counts those that the recorder adds to the instances.
func (s Setup) addedBuffers() (n int) {
	if s.SampleRate() > 0 && s.Source != Perf {
		n++
	}
	if s.SnapshotSlice > 0 {
		n++
	}
	return n
}

var errNothing = errors.New("there is nothing to record: choose an event, a preset or a tracer")

func (in Instance) validate(s Setup) error {
	switch {
	case in.Name == "top":
		return errors.New("that is what the instance with no name is called: choose another")
	case in.Name == SamplesBuffer && s.SampleRate() > 0 && s.Source != Perf, in.Name == MarkersBuffer && s.SnapshotSlice > 0:
		return errors.New("the recorder adds a stream of that name: choose another")
	case len(in.Name) > maxName || strings.Contains(in.Name, "/"):
		return fmt.Errorf("a name has at most %d bytes, and no slash", maxName)
	case len(in.Events) == 0 && in.Tracer == "" && s.SampleRate() == 0:
		return errNothing
	case in.Tracer != "" && s.Source == Perf:
		return errors.New("a tracer needs the ftrace source")
	case len(in.Functions) > 0 && in.Tracer == "":
		return errors.New("functions need a tracer, such as function or function_graph")
	case slices.Contains(in.Functions, ""):
		return errors.New("a function has no name")
	}
	return cmp.Or(validateEvents(in.Events), oneLine("function", in.Functions...), oneLine("name", in.Name, in.Tracer))
}

func validateEvents(events []Event) error {
	for _, event := range events {
		if event.Name == "" {
			return errors.New("an event has no name")
		}
		if err := oneLine("event or filter", event.Name, event.Filter); err != nil {
			return err
		}
	}
	return nil
}

// oneLine refuses what tracefs would read as more than one command.
func oneLine(what string, texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("the %s %q is not one line of plain text", what, text)
		}
	}
	return nil
}

// Validate returns what is wrong with a target, in words for the user.
func (t Target) Validate() error {
	isRemote := t.Launcher == SSH
	switch {
	case !slices.Contains([]Launcher{"", Direct, Pkexec, Sudo, SSH}, t.Launcher):
		return fmt.Errorf("the launcher %q is not direct, pkexec, sudo or ssh", t.Launcher)
	case isRemote && t.Host == "":
		return errors.New("name the host to reach over ssh")
	case !isRemote && (t.Host != "" || t.RemoteSudo):
		return errors.New("a host, and sudo there, need the ssh launcher")
	case !isHost(t.Host):
		return fmt.Errorf("%q is not a host such as board or root@board", t.Host)
	case isRemote && strings.ContainsAny(t.Program, `\!`):
		// No one quoting of these holds in sh, csh and fish.
		return fmt.Errorf("the remote program's path %q must hold no backslash or exclamation mark", t.Program)
	}
	return oneLine("program", t.Program)
}

// isHost refuses an option, and whatever a shell could act on: ssh's configuration
// may put the host into a command.
func isHost(host string) bool {
	return !strings.HasPrefix(host, "-") && !strings.Contains(host, "@-") && !strings.ContainsFunc(host, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@:%/[]+", r)
	})
}
