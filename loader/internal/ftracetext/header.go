package ftracetext

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

var (
	tracerHeader  = regexp.MustCompile(`^# tracer: (\S+)`)
	latencyHeader = regexp.MustCompile(`^# latency: (\d+) us, #(\d+)/(\d+), CPU#(\d+)(?: \| \(M:(\S+))?`)
	taskHeader    = regexp.MustCompile(`^#\s+\| task: (.*)-(\d+) \((.*)\)`)
	sectionHeader = regexp.MustCompile(`^#\s+=> (started at|ended at):\s+(.*)`)
)

// readHeader takes the stream's details from one comment line.
func (r *reader) readHeader(text string) {
	detail := func(name, value string) {
		if value != "" {
			r.stream.Details = append(r.stream.Details, stream.Detail{Name: name, Value: value})
		}
	}
	if m := tracerHeader.FindStringSubmatch(text); m != nil {
		detail("tracer", m[1])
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
			r.names.sawWhole(model.PID(pid), m[1])
		}
	}
	if m := sectionHeader.FindStringSubmatch(text); m != nil {
		detail(m[1], m[2])
	}
}
