package ftracetext

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds a line, and an event of many lines.
const maxLine = 1 << 20

// sniffSize is how much of a text its encoding and its line ends are told by.
const sniffSize = 4 << 10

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
	// whole is the stamp of the kernel log, if there is one, and then the text.
	whole, stamp, text []byte
	end                ending
	// holed is set for a line with zeros in it.
	holed bool
	// fresh is set where another of a page's traces starts.
	fresh bool
}

func (t textLine) clone() textLine {
	t.whole = bytes.Clone(t.whole)
	t.stamp, t.text = cutLogStamp(t.whole)
	return t
}

// decoded returns a text as UTF-8, with its start. Invalid UTF-8 stays as it is.
func decoded(r io.Reader) (text *bufio.Reader, head []byte) {
	text = bufio.NewReaderSize(r, maxLine)
	// An error comes again when the text is read.
	head, _ = text.Peek(sniffSize)
	var decoder transform.Transformer
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")), len(head) >= 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
		decoder = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case bytes.HasPrefix(head, []byte("\xfe\xff")), len(head) >= 4 && head[0] == 0 && head[1] != 0 && head[2] == 0:
		decoder = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	default:
		return text, head
	}
	text = bufio.NewReaderSize(transform.NewReader(text, decoder), maxLine)
	head, _ = text.Peek(sniffSize)
	return text, head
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
	escape        = 0x1b
	byteOrderMark = "\xef\xbb\xbf"
	noBreakSpace  = "\u00a0"
)

var errPageCut = errors.New("the page is cut short")

// eachLine visits the lines of a text, or of the traces in a systrace page. It
// asks now and then whether to go on, and returns the last line's place and end.
func eachLine(text *bufio.Reader, head []byte, visit func(textLine), check func(place) error) (t textLine, err error) {
	newline, page := byte('\n'), pageOf(head)
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r")) {
		newline = '\r'
	}
	for offset, checked, skipping := int64(0), int64(0), false; ; {
		raw, err := text.ReadSlice(newline)
		full := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !full && !errors.Is(err, io.EOF) {
			return textLine{place: place{t.number + 1, offset}}, err
		}
		if !skipping && len(raw) > 0 {
			t = textLine{place: place{t.number + 1, offset}, whole: trimLine(raw)}
			if full {
				t.end = overlong
			} else if err != nil {
				t.end = unended
			}
			if page == nil || page.unwrapLine(&t) {
				t.stamp, t.text = cutLogStamp(t.whole)
				t.holed = bytes.IndexByte(t.whole, 0) >= 0
				visit(t)
			}
		}
		if offset, skipping = offset+int64(len(raw)), full; err != nil && !full {
			if page != nil && page.end != nil {
				return t, errPageCut
			}
			return t, nil
		}
		if offset-checked > 16<<10 {
			if err := check(place{t.number, offset}); err != nil {
				return t, err
			}
			checked = offset
		}
	}
}

func trimLine(text []byte) []byte {
	// Web pages and mail keep the columns with no-break spaces.
	if bytes.Contains(text[:min(len(text), 2*commWidth)], []byte(noBreakSpace)) {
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
		text = withoutColours(bytes.TrimLeft(bytes.TrimPrefix(text, []byte(byteOrderMark)), "\r"))
	}
	return text
}
