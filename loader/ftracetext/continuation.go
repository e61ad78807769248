package ftracetext

import (
	"bytes"
	"regexp"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/model"
)

// openEvent is an event whose text may go on.
type openEvent struct {
	// lane is nil if there is no such event.
	lane               *lane
	eventType          *textevent.Type
	time               model.Time
	pid                model.PID
	flags, text, stamp []byte
	// blanks counts the empty lines since its last one.
	blanks int
	// inComment is set until a comment of the graph layout ends, and closed after that.
	inComment, closed bool
	// lines counts those that were offered to it, and place is where it starts.
	lines int
	place place
	// payload is made already, or empty. It holds for as long as no line is added.
	payload []byte

	// These are perf script's. chain is the lines of the call chain.
	perf, isTotal bool
	period, chain []byte
	tgid          model.PID

	// The slices point into a chunk until the event is owned, and then into space.
	owned bool
	space struct{ flags, text, stamp, period []byte }
}

func (e *openEvent) start(in *lane, p *preparedLine) {
	l := &p.line
	e.lane, e.eventType, e.time, e.pid, e.blanks, e.lines, e.place = in, p.eventType, l.time, l.pid, 0, 0, p.place
	e.flags, e.text, e.stamp, e.payload, e.owned = l.flags, p.text, p.stamp, p.payload, false
	e.perf, e.isTotal, e.period, e.chain, e.tgid = l.perf, l.isTotal, l.period, e.chain[:0], l.tgid
	e.inComment, e.closed = false, false
}

// own copies the event out of its chunk.
func (e *openEvent) own() {
	if e.owned || e.lane == nil {
		return
	}
	keep := func(text, space *[]byte) {
		*space = append((*space)[:0], *text...)
		*text = *space
	}
	keep(&e.flags, &e.space.flags)
	keep(&e.text, &e.space.text)
	keep(&e.stamp, &e.space.stamp)
	keep(&e.period, &e.space.period)
	e.owned, e.payload = true, nil
}

// extend adds a line to the event, if it belongs there.
func (e *openEvent) extend(t textLine) bool {
	if e.lane == nil || e.closed || len(e.text)+len(e.chain)+e.blanks+len(t.whole) > maxLine {
		return false
	}
	text := t.text
	if len(e.stamp) == 0 && t.stamp != nil {
		text = t.whole // In a marker, what looks like a log's stamp is text.
	}
	// A frame may have its source line below it.
	if e.perf && (textevent.IsFrame(text) || len(e.chain) > 0 && e.blanks == 0 && text[0] == ' ' && !bytes.Contains(text, []byte(": "))) {
		e.chain, e.payload, e.blanks = append(append(e.chain, '\n'), text...), nil, 0
		return true
	}
	e.lines++
	joint := e.jointWith(text, t)
	if joint == 0 {
		return false
	}
	if e.own(); e.eventType.Role != textevent.Message {
		e.blanks = 0
	}
	for range e.blanks + 1 {
		e.text = append(e.text, joint)
	}
	e.text = append(e.text, text...)
	e.space.text = e.text
	if e.blanks = 0; e.inComment && bytes.HasSuffix(text, []byte("*/")) {
		e.text, e.closed = withoutCommentEnd(e.text), true
	}
	return true
}

// jointWith returns what joins a line to the event, or 0 if it is no part of it.
func (e *openEvent) jointWith(text []byte, t textLine) byte {
	switch {
	case e.isContinuedBy(text, t):
		return '\n'
	// Mail programs fold a long line at a space.
	case e.lines == 1 && e.blanks == 0 && len(e.text) < longestKnown && bytes.Equal(e.stamp, t.stamp) && !e.eventType.Fits(e.text) &&
		e.eventType.Fits(bytes.Join([][]byte{e.text, text}, []byte(" "))):
		return ' '
	}
	return 0
}

// neverContinues matches a new header, and a shell's prompt.
var neverContinues = regexp.MustCompile(`^(?:# tracer: |##### CPU |\^C|(?:\[?[\w.-]+@[\w.-]+[: ]|\w+:/)[^$#]*[$#](?: |$)|[$#]$)`)

// Beyond these an event has no known layout, and trying one for each line would take quadratic time.
const (
	mostNameLines = 2 * comm.MaxLength
	longestKnown  = 8 << 10
)

func (e *openEvent) isContinuedBy(text []byte, t textLine) bool {
	const frameSign = "=>"
	switch {
	case e.eventType.Role == textevent.Stack:
		return bytes.HasPrefix(bytes.TrimSpace(text), []byte(frameSign))
	// The lines of one message in the kernel log share a stamp.
	case len(e.stamp) > 0 && !bytes.Equal(e.stamp, t.stamp), neverContinues.Match(text), elision.Match(text), e.eventType.Role == textevent.Sample:
		return false
	case e.inComment:
		return true
	case e.eventType.Role == textevent.Message:
		return t.end == ended || !startsLikeEvent.Match(text)
	case e.lines > mostNameLines || len(e.text) > longestKnown:
		return text[0] == '\t'
	case e.eventType.Fits(e.text):
		return false
	}
	// A task's name can hold a newline, and some events indent further lines with a tab.
	inName := bytes.Contains(e.text[max(len(e.text)-comm.MaxLength-len("comm="), 0):], []byte("comm="))
	return inName || text[0] == '\t' || e.eventType.Fits(bytes.Join([][]byte{e.text, text}, []byte("\n")))
}

// startsLikeEvent matches what is left of a line that is cut short before its time.
var startsLikeEvent = regexp.MustCompile(`^ |^.{0,16}-\d+(?: |$)`)
