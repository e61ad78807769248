package escape

import (
	"bytes"
	"strings"
)

// CSV appends a cell, quoted as RFC 4180 asks. One that a spreadsheet would take
// for a formula gets the apostrophe that marks a cell as text.
func CSV(dst, text []byte) []byte {
	quoted := bytes.ContainsAny(text, "\",;\n\t")
	if quoted {
		dst = append(dst, '"')
	}
	if start := bytes.TrimLeft(text, " \t\n"); len(start) > 0 && strings.IndexByte("=+-@", start[0]) >= 0 {
		dst = append(dst, '\'')
	}
	for {
		before, after, found := bytes.Cut(text, []byte(`"`))
		if dst = Lines(dst, before); !found {
			break
		}
		dst, text = append(dst, `""`...), after
	}
	if quoted {
		dst = append(dst, '"')
	}
	return dst
}
