// Package escape keeps text from a trace text, wherever it is written: it cannot
// drive a terminal, break out of a JSON string or run in a spreadsheet.
package escape

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

const hex = "0123456789abcdef"

// Line appends text so that it stays on one line of a terminal: control characters,
// marks that reorder text and invalid UTF-8 become escapes such as \n and \x1b.
func Line(dst, text []byte) []byte {
	for {
		plain := plainPrefix(text)
		dst, text = append(dst, text[:plain]...), text[plain:]
		if len(text) == 0 {
			return dst
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r == utf8.RuneError && size == 1, IsControl(r):
			for _, b := range text[:size] {
				dst = append(dst, '\\', 'x', hex[b>>4], hex[b&15])
			}
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
}

// Lines is [Line], but keeps the newlines and tabs that lay out a stack or a message.
func Lines(dst, text []byte) []byte {
	for {
		end := bytes.IndexAny(text, "\n\t")
		if end < 0 {
			return Line(dst, text)
		}
		dst, text = append(Line(dst, text[:end]), text[end]), text[end+1:]
	}
}

// From replaces dst[start:] with what an escape appends for it. The escaped text is
// built past the end of dst and moved down, so nothing is allocated.
func From(dst []byte, start int, escape func(dst, text []byte) []byte) []byte {
	end := len(dst)
	dst = escape(dst, dst[start:end:end])
	return dst[:start+copy(dst[start:], dst[end:])]
}

// IsControl reports whether a character can move the cursor, break a line or
// reorder the text around it.
func IsControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// IsPlain reports whether text is all printable ASCII, and so needs no escapes.
func IsPlain(text []byte) bool { return plainPrefix(text) == len(text) }

// plainPrefix returns how many leading bytes are printable ASCII. Every byte
// of a report passes through here, so it tests eight at a time.
func plainPrefix(text []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		if (word|(word-' '*ones)|(word+ones))&tops != 0 {
			break
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] <= '~' {
		n++
	}
	return n
}
