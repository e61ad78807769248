// Package printf parses the kernel's printf formats and carries out single
// conversions. It appends to a buffer and allocates nothing else.
//
// Where the kernel and the C library write a number differently, as they do
// for "%#x" of zero, it follows the C library, because trace-cmd does.
package printf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

const (
	// maxPadding bounds the spaces or zeros that one conversion adds.
	maxPadding = 1 << 10
	// maxWidth bounds a width or precision. It is the bits in a large CPU mask,
	// and the bytes in the largest dynamic field.
	maxWidth       = 1 << 16
	maxConversions = 1 << 9
)

// Spec is one conversion, such as "%-8.3lx" or "%pI6c".
type Spec struct {
	// Suffix is the letters and digits after "%p".
	Suffix string
	// Type is the type of the argument, if that is a number or a pointer.
	Type ctype.Type
	// Width is 0 and Precision is -1 if there is none.
	Width, Precision int
	// StarWidth and StarPrecision say that an argument gives them.
	StarWidth, StarPrecision bool
	// Verb is one of "duxXocsp".
	Verb byte

	left, zero, plus, space, alternate, plain bool
}

// Piece is a conversion and the text before it.
type Piece struct {
	Literal string
	Spec    Spec
}

// Parse splits a format into its conversions and the text after the last.
func Parse(format string, machine ctype.Machine) (pieces []Piece, tail string, err error) {
	var literal strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		literal.WriteString(before)
		switch {
		case !found:
			return pieces, literal.String(), nil
		case rest == "":
			return pieces, literal.String() + "%", nil
		case rest[0] == '%':
			literal.WriteByte('%')
			format = rest[1:]
			continue
		case len(pieces) == maxConversions:
			return nil, "", limit.Over("the format", maxConversions, "conversions")
		}
		piece := Piece{Literal: literal.String()}
		literal.Reset()
		if format, err = piece.Spec.parse(rest, machine); err != nil {
			return nil, "", err
		}
		pieces = append(pieces, piece)
	}
}

// parse reads what follows a percent sign, and returns the rest.
func (s *Spec) parse(text string, machine ctype.Machine) (string, error) {
	flags, text := span(text, "-0+ #")
	s.left, s.zero = strings.Contains(flags, "-"), strings.Contains(flags, "0")
	s.plus, s.space, s.alternate = strings.Contains(flags, "+"), strings.Contains(flags, " "), strings.Contains(flags, "#")

	s.Width, s.StarWidth, text = parseCount(text)
	s.Precision = -1
	if rest, ok := strings.CutPrefix(text, "."); ok {
		s.Precision, s.StarPrecision, text = parseCount(rest)
	}

	if max(s.Width, s.Precision) > maxWidth {
		return "", limit.Over("a width or precision", maxWidth, "characters")
	}
	s.plain = flags == "" && s.Width == 0 && !s.StarWidth && s.Precision < 0

	length, text := span(text, "hlLqjzZt")
	switch length {
	case "":
		s.Type.Size = 4
	case "hh":
		s.Type.Size = 1
	case "h":
		s.Type.Size = 2
	case "l", "z", "Z", "t":
		s.Type.Size = machine.LongSize
	default:
		s.Type.Size = 8
	}

	if text == "" {
		return "", errors.New("the format ends within a conversion")
	}
	s.Verb, text = text[0], text[1:]
	switch s.Verb {
	case 'd', 'i':
		s.Verb, s.Type.Signed = 'd', true
	case 'u', 'x', 'X', 'o', 's':
	case 'c':
		s.Type.Size = 1
	case 'p':
		s.Type = machine.Word()
		s.Suffix, text = span(text, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	default:
		return "", fmt.Errorf("unknown conversion %%%c", s.Verb)
	}
	return text, nil
}

// span splits text after its leading bytes from the given set.
func span(text, set string) (head, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], rest
}

func parseCount(text string) (count int, star bool, rest string) {
	if rest, star = strings.CutPrefix(text, "*"); star {
		return 0, true, rest
	}
	digits, rest := span(text, "0123456789")
	for _, digit := range digits {
		count = min(count*10+int(digit-'0'), maxWidth+1)
	}
	return count, false, rest
}

// SetWidth takes the width from an argument. A negative one aligns left.
func (s *Spec) SetWidth(argument uint64) {
	width := int64(int32(argument))
	s.left = s.left || width < 0
	s.Width = int(min(max(width, -width), maxWidth))
}

// SetPrecision takes the precision from an argument. A negative one means none.
func (s *Spec) SetPrecision(argument uint64) {
	s.Precision = min(max(int(int32(argument)), -1), maxWidth)
}

// Plain reports whether the conversion has no flag, width or precision.
func (s *Spec) Plain() bool { return s.plain }

// PadsWithZeros reports whether the conversion has the flag "0".
func (s *Spec) PadsWithZeros() bool { return s.zero }

// IsAlternate reports whether the conversion has the flag "#".
func (s *Spec) IsAlternate() bool { return s.alternate }

// Fit cuts and pads the string at dst[start:] as "%s" does.
func (s *Spec) Fit(dst []byte, start int) []byte {
	if s.Precision >= 0 {
		dst = dst[:min(len(dst), start+s.Precision)]
	}
	return s.pad(dst, start)
}

// pad brings dst[start:] to the width with spaces.
func (s *Spec) pad(dst []byte, start int) []byte {
	at := start
	if s.left {
		at = len(dst)
	}
	return insertRun(dst, at, ' ', s.Width-(len(dst)-start))
}

// insertRun inserts count copies of b before dst[at].
func insertRun(dst []byte, at int, b byte, count int) []byte {
	if count <= 0 {
		return dst
	}
	count = min(count, maxPadding)
	for range count {
		dst = append(dst, b)
	}
	copy(dst[at+count:], dst[at:])
	for i := range count {
		dst[at+i] = b
	}
	return dst
}
