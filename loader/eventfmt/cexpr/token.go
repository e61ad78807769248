package cexpr

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	charToken
	markToken
)

type token struct {
	kind tokenKind
	text string
}

// maxTokens is several times what the longest known print format holds.
const maxTokens = 1 << 18

func tokenize(source string) ([]token, error) {
	var tokens []token
	for {
		source = strings.TrimLeft(source, " \t\r\n\x00")
		if source == "" {
			return tokens, nil
		}
		if len(tokens) == maxTokens {
			return nil, limit.Over("the expression", maxTokens, "tokens")
		}
		next, size := scan(source)
		if size == 0 {
			return nil, errors.New("a quote is not closed")
		}
		tokens, source = append(tokens, next), source[size:]
	}
}

// scan returns the token that source starts with, and its length.
func scan(source string) (token, int) {
	switch first := source[0]; {
	case first == '"':
		return scanQuoted(stringToken, source)
	case first == '\'':
		return scanQuoted(charToken, source)
	case isWordByte(first):
		size := 1
		for size < len(source) && isWordByte(source[size]) {
			size++
		}
		if first <= '9' {
			return token{numberToken, source[:size]}, size
		}
		return token{nameToken, source[:size]}, size
	}
	size := min(3, len(source))
	for size > 1 && !isLongMark(source[:size]) {
		size--
	}
	return token{markToken, source[:size]}, size
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func isLongMark(mark string) bool {
	switch mark {
	case "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--":
		return true
	}
	return isAssignment(mark)
}

func isAssignment(mark string) bool {
	switch mark {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		return true
	}
	return false
}

func scanQuoted(kind tokenKind, source string) (token, int) {
	var text []byte
	for at := 1; at < len(source); {
		b, size := source[at], 1
		switch {
		case b == source[0]:
			return token{kind, string(text)}, at + 1
		case b == '\\' && at+1 < len(source):
			at++
			b, size = unescape(source[at:])
		}
		text, at = append(text, b), at+size
	}
	return token{}, 0
}

// unescape reads what follows a backslash, and returns its length too.
func unescape(escape string) (byte, int) {
	if i := strings.IndexByte("abefnrtv", escape[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v"[i], 1
	}
	start, base := 0, 8
	if escape[0] == 'x' {
		start, base = 1, 16
	}
	for end := min(3, len(escape)); end > start; end-- {
		if n, err := strconv.ParseUint(escape[start:end], base, 8); err == nil {
			return byte(n), end
		}
	}
	return escape[0], 1
}
