package ftracetext

import (
	"bytes"
	"math"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
)

// parseGraph reads the graph layout, where every column but the CPU may be absent:
//
//	360.774522 |  0)  <idle>-0  | dNh5. | + 11.2 us  |    call();
func (l *line) parseGraph(text []byte) (ok bool) {
	*l = line{timing: untimed, pid: model.NoPID, tgid: model.NoPID, graph: true}
	c := cursor(text)
	for l.readGraphTime(&c) {
	}
	c.spaces()
	if l.cpu, ok = c.cpu(); !ok || !c.take(") ") {
		return false
	}
	if column, rest, found := cutColumn(c); found {
		if comm, pid, isTask := parseTask(column); isTask {
			l.comm, l.pid, c = comm, pid, rest
		}
	}
	if column, rest, found := cutColumn(c); found {
		if flags := cursor(column); flags.flags() != nil && len(flags) == 0 {
			l.flags, c = column, rest
		}
	}
	return l.readGraphBody(c)
}

// readGraphTime reads a column of time. Of two, the first counts.
func (l *line) readGraphTime(from *cursor) bool {
	c, read := *from, line{timing: inSeconds}
	c.spaces()
	whole, ok := c.number(math.MaxInt64 / 1000)
	switch {
	case ok && c.take("."):
		read.time, ok = c.decimals(whole, 9)
	case ok && c.take(" us"):
		read.time, read.timing = model.Time(whole*1000), sinceStart
	default:
		return false
	}
	if c.spaces(); !ok || !c.take("|") {
		return false
	}
	if *from = c; l.timing == untimed {
		l.time, l.timing = read.time, read.timing
	}
	return true
}

// readGraphBody reads any duration, and reports whether a call or a comment follows.
func (l *line) readGraphBody(c []byte) bool {
	l.body = c
	if column, rest, found := cutColumn(c); found {
		if _, timed := parseDuration(column); timed || len(column) == 0 {
			l.duration, l.body = column, bytes.TrimPrefix(rest, []byte("  "))
		}
	}
	_, isCall := parseCall(l.body)
	return isCall || bytes.HasPrefix(bytes.TrimLeft(l.body, " "), []byte("/*"))
}

func cutColumn(text []byte) (column, rest []byte, found bool) {
	const widest = 40
	bar := bytes.IndexByte(text[:min(len(text), widest)], '|')
	if bar < 0 {
		return nil, nil, false
	}
	return bytes.TrimSpace(text[:bar]), text[bar+1:], true
}

// parseTask reads "bash-12".
func parseTask(text []byte) (comm []byte, pid model.PID, ok bool) {
	dash := bytes.LastIndexByte(text, '-')
	c := cursor(text[dash+1:])
	if pid, ok = c.pid(); !ok || dash < 0 || len(c) > 0 {
		return nil, model.NoPID, false
	}
	return text[:dash], pid, true
}

// parseDuration reads "+ 11.291 us".
func parseDuration(text []byte) (duration model.Time, ok bool) {
	c := cursor(text)
	if len(c) > 2 && c[1] == ' ' && !isDigit(c[0]) {
		c = c[2:]
	}
	whole, ok := c.number(math.MaxInt64 / 4000)
	if duration = model.Time(whole * 1000); ok && c.take(".") && len(c) > 0 && isDigit(c[0]) {
		duration, ok = c.decimals(whole, 3)
	}
	c.spaces()
	return duration, ok && string(c) == "us"
}

// call is what a line of the graph says of a function. A leaf both enters and exits.
type call struct {
	function, parameters, caller, result []byte
	depth                                int
	enters, exits                        bool
}

// parseCall reads an indented "name(a=1) {", "name();" or "} /* name */", with what
// the kernel and trace-cmd may put after them:
//
//	name(); /* <-caller+0x1/0x2 ret=0x0 */
//	name() /* <-caller */ {
//	} /* name = -22 */
//	} (3) (ret=0x0)
func parseCall(body []byte) (found call, ok bool) {
	c := cursor(body)
	found.depth = c.spaces() / 2
	if found.exits = c.take("}"); found.exits {
		// A return value may stand where the name would.
		if name := c; name.take(" /* ") && !name.take("ret=") {
			found.function = name[:textevent.SymbolLength(name)]
		}
		found.result = resultIn(c)
		return found, true
	}
	open, closing := bytes.IndexByte(c, '('), bytes.IndexByte(c, ')')
	if open <= 0 || closing < open || textevent.SymbolLength(c[:open]) != open {
		return found, false
	}
	found.function, found.enters = c[:open], true
	if closing > open+1 {
		found.parameters = c[open : closing+1]
	}
	c = c[closing+1:]
	if _, caller, told := bytes.Cut(c, []byte("<-")); told {
		found.caller = caller[:textevent.SymbolLength(caller)]
	}
	if found.exits = c.take(";"); found.exits {
		found.result = resultIn(c)
	}
	return found, found.exits || c.take(" {") || c.take(" /* <-") && bytes.Contains(c, []byte("*/ {"))
}

// resultIn returns the return value in what follows a call, or nothing.
func resultIn(text []byte) []byte {
	sign := bytes.LastIndexByte(text, '=')
	if sign < 0 {
		return nil
	}
	result := bytes.TrimRight(bytes.TrimLeft(text[sign+1:], " "), " */)")
	if len(bytes.Trim(result, "-x0123456789abcdef")) > 0 {
		return nil
	}
	return result
}
