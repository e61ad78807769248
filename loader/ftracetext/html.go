package ftracetext

import (
	"bytes"
	"regexp"
)

// page finds the traces in systrace's HTML, most of which is its viewer.
type page struct {
	// end closes the trace that is being read, and is nil between traces.
	end []byte
}

var (
	pageStart = regexp.MustCompile(`(?i)^(?:\x{feff})?\s*<(?:!doctype html|html)`)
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

// unwrapLine cuts a line down to its part of a trace, and reports whether it has one.
func (p *page) unwrapLine(t *textLine) (isTrace bool) {
	t.fresh = p.end == nil
	t.whole, isTrace = p.unwrap(t.whole)
	return isTrace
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
