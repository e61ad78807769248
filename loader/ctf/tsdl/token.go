package tsdl

import (
	"fmt"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	number
	quoted
	punctuation
)

// scanner holds one token at a time. Its first error sticks, and after it the
// text seems to have ended.
type scanner struct {
	source string
	offset int
	kind   tokenKind
	text   string
	tokens int
	// err came when the text had been read up to failedAt.
	err      error
	failedAt int
}

// maxTokens bounds the memory that a parse takes.
const maxTokens = 2_000_000

func (s *scanner) failf(format string, args ...any) {
	if s.err == nil {
		s.err, s.failedAt = fmt.Errorf(format, args...), s.offset
	}
	s.kind, s.text, s.offset = end, "", len(s.source)
}

func (s *scanner) unexpected(wanted string) {
	if s.kind == end {
		s.failf("the text ends where %s belongs", wanted)
	} else {
		s.failf("found %.40q where %s belongs", s.text, wanted)
	}
}

func (s *scanner) is(text string) bool { return s.kind != quoted && s.text == text }

func (s *scanner) accept(text string) bool {
	if !s.is(text) {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.unexpected(strconv.Quote(text))
	}
}

// until reports whether a list goes on, and otherwise takes its closing token.
func (s *scanner) until(closing string) bool {
	if s.kind != end && !s.is(closing) {
		return true
	}
	s.expect(closing)
	return false
}

func (s *scanner) take() string {
	text := s.text
	s.next()
	return text
}

func (s *scanner) next() {
	if s.tokens++; s.tokens > maxTokens {
		s.failf("it is over the limit of %d tokens", maxTokens)
	}
	s.skipSpace()
	rest, length := s.source[s.offset:], 1
	switch {
	case rest == "":
		s.kind, s.text = end, ""
		return
	case rest[0] == '"':
		s.scanQuoted(rest)
		return
	case isWordByte(rest[0]):
		for length < len(rest) && isWordByte(rest[length]) {
			length++
		}
		if s.kind = word; rest[0] <= '9' {
			s.kind = number
		}
	case strings.HasPrefix(rest, ":="):
		s.kind, length = punctuation, 2
	case strings.HasPrefix(rest, "..."):
		s.kind, length = punctuation, 3
	default:
		s.kind = punctuation
	}
	s.text, s.offset = rest[:length], s.offset+length
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func (s *scanner) skipSpace() {
	for s.offset < len(s.source) {
		rest := s.source[s.offset:]
		switch {
		case rest[0] <= ' ':
		case strings.HasPrefix(rest, "//"):
			_, rest, _ = strings.Cut(rest, "\n")
			s.offset = len(s.source) - len(rest)
			continue
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
			s.offset = len(s.source) - len(rest)
			continue
		default:
			return
		}
		s.offset++
	}
}

func (s *scanner) scanQuoted(rest string) {
	var text []byte
	for rest = rest[1:]; rest != "" && rest[0] != '"'; {
		if rest[0] == '\\' && len(rest) > 1 {
			if r, _, tail, err := strconv.UnquoteChar(rest, '"'); err == nil && r < 0x100 {
				text, rest = append(text, byte(r)), tail
				continue
			}
			rest = rest[1:]
		}
		text, rest = append(text, rest[0]), rest[1:]
	}
	if rest == "" {
		s.failf("a string has no end")
		return
	}
	s.kind, s.text, s.offset = quoted, string(text), len(s.source)-len(rest)+1
}

// value reads a string, a signed number or a dotted name, as text.
func (s *scanner) value() string {
	if s.accept("-") {
		return "-" + s.take()
	}
	s.accept("+")
	if s.kind == end || s.kind == punctuation {
		s.unexpected("a value")
	}
	parts := []string{s.take()}
	for s.accept(".") {
		parts = append(parts, s.take())
	}
	return strings.Join(parts, ".")
}

// integer converts a C literal to two's complement. No text means 0.
func (s *scanner) integer(text string) uint64 {
	if text == "" {
		return 0
	}
	if len(text) > 100 {
		text = text[:100] + "…"
	}
	digits, negative := strings.CutPrefix(strings.TrimRight(text, "uUlL"), "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		s.failf("%.40q is not a 64-bit integer", text)
	}
	if negative {
		return -n
	}
	return n
}
