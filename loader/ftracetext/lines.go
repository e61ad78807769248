package ftracetext

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds a line, and an event of many lines.
const maxLine = 1 << 20

// sniffSize is how much of a text its kind and its line ends are told by.
const sniffSize = 4 << 10

// tailSize is how much is kept of the end of a line that is over the limit.
const tailSize = 64

// place is where a line starts.
type place struct{ number, offset int64 }

func (p place) String() string { return fmt.Sprintf("line %d (byte %d)", p.number, p.offset) }

// ending says how a line ends.
type ending uint8

const (
	ended ending = iota
	// unended is a last line with no newline, which may be whole or cut short.
	unended
	// overlong is the start of a line that is over the limit.
	overlong
)

// textLine is one line, with no blanks at its end. Its slices last until the next is read.
type textLine struct {
	place
	// whole is the stamp of the kernel log or a mail's quotation marks, if there are any, and then the text.
	whole, stamp, text []byte
	end                ending
	// holed is set for a line with zeros in it.
	holed bool
}

// set takes a line as it is in the text.
func (t *textLine) set(offset int64, raw []byte, end ending) {
	if len(raw) > maxLine {
		end = overlong
	}
	t.offset, t.whole, t.end = offset, trimLine(raw), end
	t.stamp, t.text = cutStamp(t.whole)
	t.holed = bytes.IndexByte(t.whole, 0) >= 0
}

func (t textLine) clone() textLine {
	t.whole = bytes.Clone(t.whole)
	t.stamp, t.text = cutStamp(t.whole)
	return t
}

// decoded returns a text as UTF-8, with its start. Invalid UTF-8 stays as it is.
func decoded(r io.Reader) (text io.Reader, head []byte) {
	utf8 := transform.NewReader(bufio.NewReaderSize(r, chunkSize), unicode.BOMOverride(transform.Nop))
	peeked := bufio.NewReaderSize(utf8, sniffSize)
	head, _ = peeked.Peek(sniffSize) // An error comes again when the text is read.
	return peeked, bytes.Clone(head)
}

func newlineOf(head []byte) byte {
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r")) {
		return '\r'
	}
	return '\n'
}

// isBinary allows for the noise that a serial console leaves in a log.
func isBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		if c < ' ' && (c < '\t' || c > '\r') && c != escape {
			controls++
		}
	}
	return controls > len(head)/16
}

// noise is the most zeros that a serial console may leave around a line's end.
const noise = 4

const (
	escape       = 0x1b
	noBreakSpace = "\u00a0"
)

func trimLine(text []byte) []byte {
	// Web pages and mail keep the columns with no-break spaces.
	if lead := text[:min(len(text), 2*commWidth)]; bytes.IndexByte(lead, noBreakSpace[0]) >= 0 && bytes.Contains(lead, []byte(noBreakSpace)) {
		text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	}
	end := len(text)
	for zeros := 0; end > 0 && (text[end-1] == ' ' || text[end-1] >= '\t' && text[end-1] <= '\r' || text[end-1] == 0 && zeros < noise); end-- {
		if text[end-1] == 0 {
			zeros++
		}
	}
	text = text[:end]
	if end > 0 && text[0] != ' ' {
		text = withoutColours(bytes.TrimLeft(text, "\r"))
	}
	return text
}
