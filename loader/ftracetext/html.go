package ftracetext

import (
	"bytes"
	"errors"
	"regexp"
)

// page finds the traces in systrace's HTML, most of which is its viewer.
type page struct {
	// end closes the trace that is being read, and is nil between traces.
	end []byte
	// isEmpty is set until a trace's first text, and isJSON if that shows it to be another reader's.
	isEmpty, isJSON bool
}

var errPageCut = errors.New("the page is cut short")

var (
	pageStart = regexp.MustCompile(`(?i)^\s*<(?:!doctype html|html)`)
	// Early versions hold the trace in a string, and later ones in an element.
	dataString  = regexp.MustCompile(`^\s*var linuxPerfData = "\\?`)
	dataElement = regexp.MustCompile(`^\s*<script class="trace-data"[^>]*>`)

	stringEnd, elementEnd = []byte(`";`), []byte("</script>")
)

// pageOf returns nil for a text that is not HTML.
func pageOf(head []byte) *page {
	if pageStart.Match(head) {
		return &page{}
	}
	return nil
}

// readInPage reads a line's part of a trace, if it has one.
func (r *reader) readInPage(p *page, line *preparedLine) {
	starts := p.end == nil
	inner, isTrace := p.unwrap(line.whole)
	if !isTrace {
		return
	}
	if starts {
		r.releaseHeld()
		r.startPiece()
		r.begun, r.dump, p.isEmpty, p.isJSON = false, noDump, true, false
	}
	if text := bytes.TrimSpace(inner); p.isEmpty && len(text) > 0 {
		p.isEmpty, p.isJSON = false, text[0] == '{' || text[0] == '['
	}
	switch {
	case p.isJSON:
	case len(inner) == len(line.whole):
		r.readPrepared(line)
	default:
		t := line.textLine
		t.set(t.offset, inner, t.end)
		r.readLine(t)
	}
}

// unwrap returns the part of a line that belongs to a trace, if any does.
func (p *page) unwrap(text []byte) (inner []byte, isTrace bool) {
	if p.end == nil {
		if opening := dataElement.Find(text); opening != nil {
			p.end, text = elementEnd, text[len(opening):]
		} else if opening := dataString.Find(text); opening != nil {
			p.end, text = stringEnd, text[len(opening):]
		} else {
			return nil, false
		}
	}
	inString := bytes.Equal(p.end, stringEnd)
	text, closed := bytes.CutSuffix(text, p.end)
	if closed {
		p.end = nil
	}
	if inString {
		text = bytes.TrimSuffix(bytes.TrimSuffix(text, []byte(`\`)), []byte(`\n`))
	}
	return trimLine(text), true
}
