package escape

import (
	"unicode/utf8"
)

// JSON appends a string in its quotes. Unlike encoding/json it escapes every
// character that is not safe on a terminal. Invalid UTF-8 becomes U+FFFD.
func JSON[Text string | []byte](dst []byte, text Text) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && text[i] >= ' ' && text[i] <= '~' && text[i] != '"' && text[i] != '\\' {
			i++
		}
		if dst = append(dst, text[start:i]...); i == len(text) {
			break
		}
		r, size := utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
		switch i += size; r {
		case '"', '\\':
			dst = append(dst, '\\', byte(r))
		case '\n':
			dst = append(dst, `\n`...)
		default:
			dst = appendJSONRune(dst, r)
		}
	}
	return append(dst, '"')
}

// Marshalled appends what encoding/json wrote, with the controls escaped that it
// lets through. Its own newlines stay.
func Marshalled(dst, json []byte) []byte {
	for _, r := range string(json) {
		if r == '\n' {
			dst = append(dst, '\n')
		} else {
			dst = appendJSONRune(dst, r)
		}
	}
	return dst
}

// appendJSONRune needs no surrogate pairs, since no control lies beyond U+FFFF.
func appendJSONRune(dst []byte, r rune) []byte {
	if IsControl(r) {
		return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
	return utf8.AppendRune(dst, r)
}
