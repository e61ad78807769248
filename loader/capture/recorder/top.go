//go:build linux

package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// errTopInUse is why the top buffer cannot be borrowed.
var errTopInUse = errors.New("the top buffer is in use")

// borrowedTop is the top buffer, with a log of what to put back.
type borrowedTop struct {
	top tracefs.Dir
	log *undoLog
}

// lists are the settings that would narrow a recording, were an earlier user's left in them.
var lists = []string{
	"set_event_pid", "set_event_notrace_pid", "set_ftrace_pid", "set_ftrace_notrace_pid",
	"set_ftrace_filter", "set_ftrace_notrace", "set_graph_function", "set_graph_notrace",
}

// borrowTop takes the top buffer, unless someone is tracing with it or has left events in it.
func (h host) borrowTop() (*borrowedTop, error) {
	log, err := lockUndoLog(h.path(undoLogPath), true)
	if err != nil {
		return nil, err
	}
	if err := h.checkTopIsIdle(); err != nil {
		return nil, errors.Join(err, log.remove())
	}
	b := &borrowedTop{h.top, log}
	// Undone in reverse, these empty the buffer and then let it run as before.
	err = errors.Join(b.set("tracing_on", "0"), log.add(change{File: "trace"}))
	for _, name := range lists {
		if was, _ := b.current(name); was != "" && err == nil {
			err = b.set(name, "")
		}
	}
	if err != nil {
		return nil, errors.Join(err, b.release())
	}
	return b, nil
}

func (h host) checkTopIsIdle() error {
	tracer, tracerErr := h.top.Read("current_tracer")
	events, eventsErr := h.top.Words("set_event")
	cpus, cpusErr := h.top.CPUs()
	functions, _ := h.top.Read("set_ftrace_filter")
	switch err := cmp.Or(tracerErr, eventsErr, cpusErr); {
	case err != nil:
		return err
	case tracer != noTracer:
		return fmt.Errorf("%w by the %s tracer", errTopInUse, tracer)
	case len(events) > 0:
		return fmt.Errorf("%w for %s", errTopInUse, events[0])
	case strings.Contains(functions, ":"):
		return fmt.Errorf("%w by a command in set_ftrace_filter", errTopInUse)
	}
	for _, cpu := range cpus {
		gauge, err := h.top.OpenGauge(cpu)
		if err != nil {
			return err
		}
		stats, err := gauge.Read()
		if err := errors.Join(err, gauge.Close()); err != nil {
			return err
		}
		if stats.Entries > 0 {
			return fmt.Errorf("%w: it holds events, which `echo > /sys/kernel/tracing/trace` would discard", errTopInUse)
		}
	}
	return nil
}

func (b *borrowedTop) dir() tracefs.Dir { return b.top }

func (b *borrowedTop) set(file, value string) error {
	was, err := b.current(file)
	if err != nil || was == value {
		return err
	}
	if file == "buffer_size_kb" && was == "X" {
		return b.setUnevenSize(value)
	}
	if err := b.log.add(change{File: file, Was: was, Set: value}); err != nil {
		return err
	}
	return b.top.Write(file, value)
}

// addTrigger refuses one that is there already, which is someone else's to remove.
func (b *borrowedTop) addTrigger(file, command string) error {
	if was, _ := b.top.Read(file); strings.Contains("\n"+was, "\n"+command) {
		return fmt.Errorf("%w by a %s trigger", errTopInUse, command)
	}
	if err := b.log.add(change{File: file, Was: "!" + command, Set: command}); err != nil {
		return err
	}
	return b.top.Append(file, command)
}

// setUnevenSize resizes a buffer whose CPUs have been given different sizes.
func (b *borrowedTop) setUnevenSize(value string) error {
	cpus, err := b.top.CPUs()
	for _, cpu := range cpus {
		err = cmp.Or(err, b.set(fmt.Sprintf("per_cpu/cpu%d/buffer_size_kb", cpu), value))
	}
	return err
}

// current reads a setting in the form that it is written in.
func (b *borrowedTop) current(file string) (string, error) {
	if file == "trace_clock" {
		clock, _, err := b.top.Choice(file)
		return clock, err
	}
	text, err := b.top.Read(file)
	switch {
	case strings.HasSuffix(file, "/filter") && (text == "none" || strings.Contains(text, "parse_error")):
		return noFilter, err
	case strings.HasSuffix(file, "/enable"):
		// A star marks an event that a trigger holds ready.
		return strings.TrimSuffix(text, "*"), err
	case slices.Contains(lists, file):
		var words []string
		for line := range strings.Lines(text) {
			// A function's module follows its name.
			if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); line[0] != '#' && line != "no pid" {
				words = append(words, word)
			}
		}
		return strings.Join(words, " "), err
	}
	return text, err
}

func (b *borrowedTop) release() error {
	// Tracing that was off already has no entry in the log.
	failure := b.top.Write("tracing_on", "0")
	for _, c := range slices.Backward(b.log.changes) {
		write := b.top.Write
		if strings.HasSuffix(c.File, "/trigger") {
			write = b.top.Append // Truncating would remove the user's own histograms.
		}
		if err := write(c.File, c.Was); err != nil {
			failure = errors.Join(failure, fmt.Errorf("putting %s back to %q: %w", c.File, c.Was, err))
		}
	}
	return errors.Join(failure, b.log.remove())
}

// restoreStaleTop puts back what a killed recorder changed, and says what it found.
func (h host) restoreStaleTop() (note string) {
	log, err := lockUndoLog(h.path(undoLogPath), false)
	if err != nil {
		return ""
	}
	b := &borrowedTop{h.top, log}
	switch {
	case len(log.changes) == 0:
		err = log.remove()
	case b.takenOver():
		note, err = "a killed recording left the top buffer changed, but someone has used it since, so it stays as it is", log.remove()
	default:
		note, err = "put back the top buffer, which a killed recording left changed", b.release()
	}
	if err != nil {
		return "cleaning up after a killed recording: " + err.Error()
	}
	return note
}

// takenOver reports whether the buffer has a tracer or an event that we did not give it.
func (b *borrowedTop) takenOver() bool {
	ours := func(file, value string) bool {
		return slices.ContainsFunc(b.log.changes, func(c change) bool { return c.File == file && c.Set == value })
	}
	tracer, _ := b.top.Read("current_tracer")
	events, _ := b.top.Words("set_event")
	return tracer != noTracer && !ours("current_tracer", tracer) ||
		slices.ContainsFunc(events, func(name string) bool { return !ours(event{name: name}.file("enable"), "1") })
}
