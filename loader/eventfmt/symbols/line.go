package symbols

import (
	"bytes"
	"iter"
)

// maxName is twice the kernel's own limit on a symbol's name.
const maxName = 1 << 10

// Line is a line of kallsyms, such as "ffffffffc0a01000 t name\t[module]".
type Line struct {
	Address uint64
	// Kind is the letter that nm would show.
	Kind     byte
	Name     []byte
	InModule bool
	// Module is the module's name in brackets, or empty.
	Module []byte
	// Text is the whole line, with its newline.
	Text []byte
	// nameAt is where the name starts in the table.
	nameAt int
}

// Lines yields the lines of a table that name a symbol.
func Lines(text []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		next := 0
		for line := range bytes.Lines(text) {
			at := next
			next += len(line)
			address, digits := leadingHex(line)
			start := digits + len(" t ")
			if digits == 0 || start >= len(line) || line[digits] != ' ' || line[start-1] != ' ' {
				continue
			}
			end := start
			for end < len(line) && line[end] > ' ' {
				end++
			}
			module := moduleOf(line[end:])
			if end > start && !yield(Line{address, line[digits+1], line[start:min(end, start+maxName)], module != nil, module, line, at + start}) {
				return
			}
		}
	}
}

// moduleOf returns the module in what follows a symbol's name, or nil.
func moduleOf(text []byte) []byte {
	rest, _, _ := bytes.Cut(text[:min(len(text), maxName)], []byte("\n"))
	if start := bytes.IndexByte(rest, '['); start >= 0 {
		return bytes.TrimSpace(rest[start:])
	}
	return nil
}
