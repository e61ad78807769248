// Package filtersyntax holds the words of the filter language: its tokens, its
// built-in names and its patterns. The parser in package model and the
// window's completion share it, so that both read a text the same way.
package filtersyntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says what a [Token] is.
type Kind uint8

// The kinds of token.
const (
	End Kind = iota
	// Word is a name, a number or unquoted text.
	Word
	Quoted
	// Unclosed is quoted text that runs to the end of the filter.
	Unclosed
	// Operator is anything that looks like a comparison, such as "<=" or "=<".
	Operator
	And
	Or
	Not
	Open
	Close
	// Stray is a lone "|" or a curly quote.
	Stray
)

// Token is one piece of a filter.
type Token struct {
	Kind Kind
	// Text is the token as typed, but for quoted text, which has lost its
	// quotes and escapes.
	Text string
	// From and To are the runes that the token covers, counted from 0.
	From, To int
}

// IsValue reports whether the token can stand on the right of a comparison.
func (t Token) IsValue() bool { return t.Kind == Word || t.Kind == Quoted }

// CurlyQuotes are what word processors and chat programs make of quotes.
const CurlyQuotes = "“”„‘’"

const (
	operatorRunes = "=<>~"
	wordEnders    = operatorRunes + `!&|()"'` + CurlyQuotes
)

// Scan splits any text into tokens. The last one is always [End].
func Scan(text string) []Token {
	var tokens []Token
	for at := 0; ; {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		at += utf8.RuneCountInString(text[:len(text)-len(rest)])
		kind, size := firstToken(rest)
		token := Token{Kind: kind, Text: rest[:size], From: at, To: at + utf8.RuneCountInString(rest[:size])}
		switch kind {
		case End:
			return append(tokens, token)
		case Quoted:
			token.Text = unescape(rest[1 : size-1])
		case Unclosed:
			token.Text = unescape(rest[1:])
		}
		tokens, text, at = append(tokens, token), rest[size:], token.To
	}
}

// firstToken returns the kind and the length in bytes of the token that starts text.
func firstToken(text string) (Kind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return End, 0
	case strings.HasPrefix(text, "&&"):
		return And, 2
	case strings.HasPrefix(text, "||"):
		return Or, 2
	case first == '(':
		return Open, 1
	case first == ')':
		return Close, 1
	case first == '&':
		return Operator, 1
	case first == '"', first == '\'':
		return quotedToken(text)
	case first == '|', strings.ContainsRune(CurlyQuotes, first):
		return Stray, size
	case first == '!', strings.ContainsRune(operatorRunes, first):
		size = len(text) - len(strings.TrimLeft(text[1:], operatorRunes))
		if text[:size] == "!" {
			return Not, 1
		}
		return Operator, size
	default:
		return Word, wordSize(text)
	}
}

func quotedToken(text string) (Kind, int) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return Quoted, i + 1
		}
	}
	return Unclosed, len(text)
}

func wordSize(text string) int {
	for i, r := range text {
		negatesClass := r == '!' && strings.HasSuffix(text[:i], "[")
		if unicode.IsSpace(r) || strings.ContainsRune(wordEnders, r) && !negatesClass {
			return i
		}
	}
	return len(text)
}
