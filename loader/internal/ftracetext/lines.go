package ftracetext

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds a line, and an event of many lines.
const maxLine = 1 << 20

// sniffSize is how much of a text its encoding and its line ends are told by.
const sniffSize = 4 << 10

// textLine is one line, with no blanks at its end. Its slices last until the next is read.
type textLine struct {
	number int64
	// whole is the stamp of the kernel log, if there is one, and then the text.
	whole, stamp, text []byte
	// ended is false for a last line with no newline, and for one over the limit.
	ended bool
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

const (
	escape        = 0x1b
	byteOrderMark = "\xef\xbb\xbf"
	noBreakSpace  = "\u00a0"
)

// eachLine visits the lines of a text, or of the traces in a systrace page.
func eachLine(ctx context.Context, text *bufio.Reader, head []byte, visit func(textLine)) error {
	newline, page := byte('\n'), pageOf(head)
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r")) {
		newline = '\r'
	}
	for number, overlong := int64(1), false; ; {
		raw, err := text.ReadSlice(newline)
		full := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !full && !errors.Is(err, io.EOF) {
			return err
		}
		if !overlong && len(raw) > 0 {
			t, isTrace := textLine{number: number, whole: trimLine(raw), ended: err == nil}, true
			if page != nil {
				t.fresh = page.end == nil
				t.whole, isTrace = page.unwrap(t.whole)
			}
			if t.stamp, t.text = cutLogStamp(t.whole); isTrace {
				visit(t)
			}
			number++
		}
		if overlong = full; err != nil && !full {
			return ctx.Err()
		}
		if (full || number%1024 == 0) && ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func trimLine(text []byte) []byte {
	// Web pages and mail keep the columns with no-break spaces.
	if bytes.Contains(text[:min(len(text), 2*commWidth)], []byte(noBreakSpace)) {
		text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	}
	end := len(text)
	for end > 0 && (text[end-1] == ' ' || text[end-1] == 0 || text[end-1] >= '\t' && text[end-1] <= '\r') {
		end--
	}
	text = text[:end]
	if end > 0 && text[0] != ' ' {
		text = withoutColours(bytes.TrimLeft(bytes.TrimPrefix(text, []byte(byteOrderMark)), "\r\x00"))
	}
	return text
}
