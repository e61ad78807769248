package ftracetext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

var (
	tracerHeader  = regexp.MustCompile(`^# tracer: (\S+)`)
	latencyHeader = regexp.MustCompile(`^# latency: (\d+) us, #(\d+)/(\d+), CPU#(\d+)(?: \| \(M:(\S+))?`)
	entriesHeader = regexp.MustCompile(`^# entries-in-buffer/entries-written: (\d+)/(\d+)`)
	taskHeader    = regexp.MustCompile(`^#\s+\| task: (.*)-(\d+) \((.*)\)`)
	sectionHeader = regexp.MustCompile(`^#\s+=> (started at|ended at):\s+(.*)`)
)

// readHeader takes the stream's details from one comment line.
func (r *reader) readHeader(text string) {
	detail := func(name, value string) {
		// Of pasted pieces, the first tells.
		if value != "" && !slices.ContainsFunc(r.details, func(d stream.Detail) bool { return d.Name == name }) {
			r.details = append(r.details, stream.Detail{Name: name, Value: value})
		}
	}
	if m := tracerHeader.FindStringSubmatch(text); m != nil {
		detail("tracer", m[1])
		r.hasHeader, r.begun = true, true
	}
	if m := entriesHeader.FindStringSubmatch(text); m != nil {
		detail("entries", fmt.Sprintf("%s kept of %s", m[1], m[2]))
		r.promised, _ = strconv.ParseInt(m[1], 10, 64)
	}
	if m := latencyHeader.FindStringSubmatch(text); m != nil {
		detail("latency", m[1]+" µs")
		detail("latency CPU", m[4])
		detail("entries", fmt.Sprintf("%s kept of %s", m[2], m[3]))
		detail("preemption", m[5])
	}
	if m := taskHeader.FindStringSubmatch(text); m != nil {
		detail("task", m[1]+"-"+m[2])
		detail("task scheduling", m[3])
		if pid, err := strconv.ParseInt(m[2], 10, 32); err == nil {
			r.names.sawWhole(model.PID(pid), []byte(m[1]))
		}
	}
	if m := sectionHeader.FindStringSubmatch(text); m != nil {
		detail(m[1], m[2])
	}
}

// What trace-cmd, atrace and a dump in the kernel log print around the events.
var (
	preamble = regexp.MustCompile(`^(?:cpus=\d+|TRACE:|Dumping ftrace buffer:)$`)
	framing  = regexp.MustCompile(`^ *(?:-{20,}|version = \d+|(?:\S+: +)?CPU \d+ is empty|capturing trace\.\.\.(?: done)?|done|` +
		`\(ftrace buffer empty\))$`)
)

// readFraming reports whether a line is a comment, or belongs around the events.
func (r *reader) readFraming(text []byte) bool {
	switch {
	case text[0] == '#':
		r.readHeader(string(text))
	case preamble.Match(text):
		r.hasHeader, r.begun = true, true
	default:
		return framing.Match(text)
	}
	return true
}
