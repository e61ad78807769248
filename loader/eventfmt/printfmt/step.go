package printfmt

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

const (
	// maxText ends the text of a format that repeats a large field many times.
	maxText = 1 << 20
	// snippetSize is a power of two, so that a mask proves a length in range.
	snippetSize = 32
	// commSize is the size of a task's name.
	commSize = 16
)

// snippet is a short text with its length in the last byte. A text search
// formats millions of events, and copying a whole snippet takes two moves where
// copying a string takes a call.
type snippet [snippetSize]byte

func newSnippet(text string) (s snippet, ok bool) {
	if len(text) >= snippetSize {
		return s, false
	}
	s[snippetSize-1] = byte(copy(s[:], text))
	return s, true
}

func (s *snippet) size() int { return int(s[snippetSize-1] % snippetSize) }

// action is a shortcut for a step's text. One that does not apply to a payload
// falls back on the text function.
type action uint8

const (
	noShortcut action = iota
	// literalOnly has no text after the literal.
	literalOnly
	// smallDecimal is a field that is neither negative nor long.
	smallDecimal
	// taskName is a fixed array of commSize characters.
	taskName
	// tabulated looks a field's value up among texts that were made in advance.
	tabulated
)

// step is a literal and the conversion that follows it.
type step struct {
	literal snippet
	action  action
	// word says that the field is four little-endian bytes, as most are.
	word  bool
	field field.Layout
	table []snippet
	text  textFunc
}

func (s *step) value(payload []byte) uint64 {
	if at := s.field.Offset; s.word && at+4 <= len(payload) {
		return uint64(binary.LittleEndian.Uint32(payload[at:]))
	}
	return uint64(s.field.Int(payload))
}

// Append appends the text of a payload. What lies outside the payload reads as
// zero or empty. The spare capacity of dst is used as scratch space.
func (p *Program) Append(dst, payload []byte) []byte {
	const room = 2 * snippetSize
	limit := len(dst) + maxText
	for i := range p.steps {
		s := &p.steps[i]
		if cap(dst)-len(dst) < room {
			dst = slices.Grow(dst, room)
		}
		out := (*[room]byte)(dst[len(dst) : len(dst)+room])
		*(*snippet)(out[:]) = s.literal
		size := s.literal.size()
		rest, end := (*snippet)(out[size:]), len(dst)+size

		switch s.action {
		case literalOnly:
			dst = dst[:end]
			continue
		case smallDecimal:
			if n := s.value(payload); n < printf.SmallLimit {
				digits, count := printf.SmallDecimal(n)
				binary.LittleEndian.PutUint64(rest[:], digits)
				dst = dst[:end+count]
				continue
			}
		case taskName:
			if at := s.field.Offset; at+commSize <= len(payload) {
				name := (*[commSize]byte)(payload[at:])
				*(*[commSize]byte)(rest[:]) = *name
				dst = dst[:end+nameLength(name)]
				continue
			}
		case tabulated:
			if n := s.value(payload); n < uint64(len(s.table)) {
				*rest = s.table[n]
				dst = dst[:end+s.table[n].size()]
				continue
			}
		case noShortcut:
		}
		if dst = s.text(dst[:end], payload); len(dst) > limit {
			break
		}
	}
	return dst
}

func nameLength(name *[commSize]byte) int {
	if n := firstZero(binary.LittleEndian.Uint64(name[:])); n < 8 {
		return n
	}
	return 8 + firstZero(binary.LittleEndian.Uint64(name[8:]))
}

// firstZero returns the index of a word's lowest zero byte, or 8.
func firstZero(word uint64) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	return bits.TrailingZeros64((word-ones)&^word&tops) / 8
}
