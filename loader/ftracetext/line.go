package ftracetext

import (
	"bytes"
	"math"
	"regexp"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
)

// timing says what a line's time is.
type timing uint8

const (
	inSeconds timing = iota
	inTicks
	// sinceStart counts nanoseconds from the start of the buffer.
	sinceStart
	// untimed is the graph layout with its default options.
	untimed
)

// line is the start of one event. Its slices point into the text.
type line struct {
	time   model.Time
	timing timing
	cpu    int
	pid    model.PID
	// tgid is [model.NoPID] if the line does not tell it.
	tgid model.PID
	// comm may be cut short. instance is empty for the top buffer.
	instance, comm, flags []byte
	// body is the rest of the line. In the graph layout it follows the duration.
	body     []byte
	graph    bool
	duration []byte
	// perf is set for perf script's layout, which has the event's name apart from the body.
	perf          bool
	event, period []byte
	// isTotal is set for the sums of perf record --off-cpu, which have no real time.
	isTotal bool
}

// The widths that a task's name is padded to.
const (
	commWidth        = 16
	latencyCommWidth = 8
)

// longestLead bounds an instance's name and a task's together.
const longestLead = 128

// parse reads a line in any layout. A name can hold anything, so the layouts
// anchor on the pid, the CPU and the time.
func (l *line) parse(text []byte) bool {
	// A name that looks like the start of a line must not be taken for one.
	if len(text) > commWidth && text[commWidth] == '-' && l.parseAt(text, commWidth) {
		return true
	}
	if len(text) == 0 || text[0] == '\t' && textevent.IsFrame(text) {
		return false
	}
	// perf's "-1" for a task that has died is no dash before a pid.
	if bytes.HasPrefix(bytes.TrimLeft(text, " "), []byte(":-1 ")) && l.parsePerf(text) {
		return true
	}
	if l.parseGraph(text) {
		return true
	}
	for dash, c := range text[:min(len(text), longestLead)] {
		if c == '-' && l.parseAt(text, dash) {
			return true
		}
	}
	return l.parsePerf(text) || l.parseVerbose(text)
}

// parseAt reads one of these, given where the dash is:
//
//	bash-12  (  12) [001] d.h1.  123.456789: text
//	bash-12    1dNh4.   30us+: text
func (l *line) parseAt(text []byte, dash int) (ok bool) {
	*l = line{tgid: model.NoPID}
	c, width := cursor(text[dash+1:]), commWidth
	if l.pid, ok = c.pid(); !ok || c.spaces() == 0 {
		return false
	}
	if c.take("(") {
		c.spaces()
		if tgid, told := c.pid(); told {
			l.tgid = tgid
		}
		for len(c) > 0 && (c[0] == ' ' || c[0] == '-') {
			c = c[1:]
		}
		if !c.take(")") {
			return false
		}
		c.spaces()
	}
	bracketed := c.take("[")
	if l.cpu, ok = c.cpu(); !ok || bracketed && (!c.take("]") || text[0] == '#') {
		return false
	}
	raw := c.rawFlags()
	if bracketed {
		c.spaces()
	} else {
		width = latencyCommWidth
	}
	if l.flags = c.flags(); l.flags == nil && !bracketed && !raw {
		return false
	}
	if c.spaces(); !l.readTime(&c) || !c.take(":") || len(c) > 0 && !c.take(" ") {
		return false
	}
	l.instance, l.comm = cutInstance(text[:dash], width)
	l.body = withoutTimeDifference(c)
	return true
}

func (l *line) readTime(c *cursor) bool {
	whole, ok := c.number(math.MaxInt64)
	switch {
	case !ok:
	case c.take("."):
		l.time, ok = c.decimals(whole, 9)
	case c.take("us"):
		// A sign for the length of the wait follows.
		if len(*c) > 0 && (*c)[0] != ':' {
			*c = (*c)[1:]
		}
		l.time, l.timing, ok = model.Time(whole*1000), sinceStart, whole < math.MaxInt64/1000
	default:
		l.time, l.timing = model.Time(whole), inTicks
	}
	return ok
}

// cutInstance takes off the "name: " that trace-cmd puts before the padded comm.
func cutInstance(lead []byte, width int) (instance, comm []byte) {
	c := cursor(lead)
	if c.spaces(); len(c) > width {
		if name, rest, _ := bytes.Cut(c, []byte(" ")); len(rest) >= width && len(name) > 1 && name[len(name)-1] == ':' {
			instance, c = name[:len(name)-1], rest
			c.spaces()
		}
	}
	return instance, c
}

// withoutTimeDifference takes off the "(+302)" of trace-cmd's --ts-diff.
func withoutTimeDifference(body []byte) []byte {
	if c := cursor(body); c.take("(+") {
		if _, ok := c.number(math.MaxInt64); ok && c.take(")") {
			return c
		}
	}
	return body
}

// "  bash  12  1 0 00000001 00000002 [1d0] 0.030ms (+0.001ms): text"
var verboseLayout = regexp.MustCompile(
	`^ *(.{0,16}?) +(\d+) +(\d+) [\da-f]+ [\da-f]{8} [\da-f]{8,} \[[\da-f]+\] (\d+(?:\.\d{3}ms)?) \(\+[\d.]+(?:ms)?\): `)

func (l *line) parseVerbose(text []byte) bool {
	const longestPrefix = 160
	prefix := text[:min(len(text), longestPrefix)]
	if !bytes.Contains(prefix, []byte(" (+")) {
		return false
	}
	match := verboseLayout.FindSubmatch(prefix)
	if match == nil {
		return false
	}
	pidText, cpuText, timeText := cursor(match[2]), cursor(match[3]), cursor(match[4])
	pid, pidOK := pidText.pid()
	cpu, cpuOK := cpuText.cpu()
	whole, timeOK := timeText.number(math.MaxInt64)
	*l = line{time: model.Time(whole), timing: inTicks, cpu: cpu, pid: pid, tgid: model.NoPID, comm: match[1], body: text[len(match[0]):]}
	if timeText.take(".") {
		l.time, timeOK = timeText.decimals(whole, 6)
		l.timing = sinceStart
	}
	return pidOK && cpuOK && timeOK
}
