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
}

func (e *openEvent) start(in *lane, l *line, eventType *textevent.Type, text []byte, t textLine) {
	e.lane, e.eventType, e.time, e.pid, e.blanks, e.lines, e.place = in, eventType, l.time, l.pid, 0, 0, t.place
	e.flags, e.text, e.stamp = append(e.flags[:0], l.flags...), append(e.text[:0], text...), append(e.stamp[:0], t.stamp...)
}

// extend adds a line to the event, if it belongs there.
func (e *openEvent) extend(t textLine) bool {
	if e.lane == nil || e.closed || len(e.text)+e.blanks+len(t.whole) > maxLine {
		return false
	}
	text := t.text
	if len(e.stamp) == 0 && t.stamp != nil {
		text = t.whole // In a marker, what looks like a log's stamp is text.
	}
	if e.lines++; !e.isContinuedBy(text, t) {
		return false
	}
	if e.eventType.Role != textevent.Message {
		e.blanks = 0
	}
	e.text = append(append(e.text, bytes.Repeat([]byte("\n"), e.blanks+1)...), text...)
	if e.blanks = 0; e.inComment && bytes.HasSuffix(text, []byte("*/")) {
		e.text, e.closed = withoutCommentEnd(e.text), true
	}
	return true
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
	case len(e.stamp) > 0 && !bytes.Equal(e.stamp, t.stamp), neverContinues.Match(text):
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
