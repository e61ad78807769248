package filtersyntax

import (
	"strconv"
	"strings"
)

// unescape resolves the escapes of quoted text. Any other backslash stays, so
// that "\*" reaches a pattern as it was typed.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		b, size := escapedByte(after)
		plain.WriteByte(b)
		text = after[size:]
	}
}

// escapedByte reads what follows a backslash.
func escapedByte(text string) (b byte, size int) {
	const letters, meanings = `\"'ntr`, "\\\"'\n\t\r"
	if text == "" {
		return '\\', 0
	}
	if i := strings.IndexByte(letters, text[0]); i >= 0 {
		return meanings[i], 1
	}
	if text[0] == 'x' && len(text) >= 3 {
		if n, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
			return byte(n), 3
		}
	}
	return '\\', 0
}
