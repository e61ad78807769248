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
	wrapHeader    = regexp.MustCompile(`^##### CPU (\d{1,5}) buffer started`)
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
		r.startPiece()
		r.hasHeader, r.begun = true, true
	}
	if m := wrapHeader.FindStringSubmatch(text); m != nil {
		r.readWrap(cursor(m[1]))
	}
	if m := entriesHeader.FindStringSubmatch(text); m != nil {
		detail("entries", fmt.Sprintf("%s kept of %s", m[1], m[2]))
		r.promised, _ = strconv.ParseInt(m[1], 10, 64)
		r.gaps.wrapped = r.gaps.wrapped || m[1] != m[2]
	}
	if m := latencyHeader.FindStringSubmatch(text); m != nil {
		detail("latency", m[1]+" µs")
		detail("latency CPU", m[4])
		detail("entries", fmt.Sprintf("%s kept of %s", m[2], m[3]))
		r.gaps.wrapped = r.gaps.wrapped || m[2] != m[3]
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

// startPiece notes that what follows was printed apart from any events before it.
func (r *reader) startPiece() {
	if r.flush(); r.events > 0 {
		r.gaps.suspect(model.GapLeftOut)
	}
}

// readWrap takes the line before a CPU's first event, which the kernel prints if any CPU's buffer wrapped.
func (r *reader) readWrap(number cursor) {
	r.flush()
	r.gaps.wrapped = true
	cpu, _ := number.cpu()
	if in := r.buffers[0].lanes[cpu]; in != nil && len(in.runs) > 0 {
		r.store(in, record{time: in.runs[len(in.runs)-1].Last, index: specialIndex, payload: []byte{wrapRecord}})
	}
}

// What trace-cmd, atrace and a dump in the kernel log print around the events.
var (
	preamble = regexp.MustCompile(`^(?:cpus=\d+|TRACE:|Dumping ftrace buffer:)$`)
	framing  = regexp.MustCompile(`^ *(?:-{20,}|version = \d+|(?:\S+: +)?CPU \d+ is empty|capturing trace\.\.\.(?: done)?|done|` +
		`\(ftrace buffer empty\)|(?:\S+: +)?CPU:\d+ \[SUBBUFFER START\].*|PERF_RECORD_FINISHED_\w+)$`)
)

// readFraming reports whether a line is a comment, or belongs around the events.
func (r *reader) readFraming(text []byte) bool {
	// The expression is slow on megabytes with no blank in them.
	const longest = 512
	switch {
	case text[0] == '#':
		r.readHeader(string(text))
	case preamble.Match(text):
		r.startPiece()
		r.hasHeader, r.begun = true, true
	default:
		return len(text) <= longest && framing.Match(text)
	}
	return true
}
