package model

import (
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

func filterErrorAt(token filtersyntax.Token, format string, args ...any) error {
	// A message may quote a token, which may be as long as the filter.
	const longest = 200
	message := fmt.Sprintf(format, args...)
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest/2]+"…"+message[len(message)-longest/2:], "")
	}
	return &FilterError{Column: token.From + 1, Message: message}
}

// unexpectedToken explains the slips that look the same wherever they occur,
// and otherwise says what was wanted.
func unexpectedToken(found filtersyntax.Token, wanted string) error {
	switch {
	case found.Kind == filtersyntax.End:
		return filterErrorAt(found, "expected %s", wanted)
	case found.Kind == filtersyntax.Unclosed:
		return filterErrorAt(found, "this quote is never closed")
	case found.Kind == filtersyntax.Stray && strings.ContainsAny(found.Text, filtersyntax.CurlyQuotes):
		return filterErrorAt(found, `%s is a curly quote; use a straight one (")`, found.Text)
	default:
		return filterErrorAt(found, "expected %s, not %q", wanted, found.Text)
	}
}

func misspeltSign(found filtersyntax.Token, meant string) error {
	return filterErrorAt(found, "write %s instead of %s", meant, found.Text)
}

func notAName(found filtersyntax.Token) error {
	if found.Kind == filtersyntax.Quoted {
		return filterErrorAt(found, "a comparison starts with a field's name, without quotes")
	}
	return unexpectedToken(found, "a field's name")
}

func notAnOperator(name, found filtersyntax.Token) error {
	if strings.EqualFold(name.Text, "not") {
		return misspeltSign(name, "!")
	}
	if found.Kind != filtersyntax.Quoted && found.Kind != filtersyntax.Unclosed {
		switch strings.ToLower(found.Text) {
		case "=", "===", "is":
			return misspeltSign(found, "==")
		case "<>", "!==":
			return misspeltSign(found, "!=")
		case "=<":
			return misspeltSign(found, "<=")
		case "=>":
			return misspeltSign(found, ">=")
		case "=~", "~=", "like":
			return misspeltSign(found, "~")
		}
	}
	return unexpectedToken(found, "an operator such as ==, < or ~ after "+name.Text)
}

func notAValue(sign, found filtersyntax.Token) error {
	if found.Kind == filtersyntax.Operator && found.Text == "<" {
		return filterErrorAt(found, `text with < in it needs quotes, as in "<idle>"`)
	}
	return unexpectedToken(found, "a value after "+sign.Text)
}

func notANumber(name, found filtersyntax.Token) error {
	if name.Text == filtersyntax.PID {
		return filterErrorAt(found, "%s is a number; a task's name is %s", name.Text, filtersyntax.Comm)
	}
	return filterErrorAt(found, "%s is a number, and %q is not", name.Text, found.Text)
}

// notAJoin explains what follows a complete comparison where "&&" or "||" should.
func notAJoin(found filtersyntax.Token) error {
	if found.Kind == filtersyntax.Close {
		return filterErrorAt(found, "this ) has no ( before it")
	}
	if found.Kind != filtersyntax.Quoted && found.Kind != filtersyntax.Unclosed {
		switch strings.ToLower(found.Text) {
		case "and", "&":
			return misspeltSign(found, "&&")
		case "or", "|":
			return misspeltSign(found, "||")
		}
	}
	if found.Kind == filtersyntax.Word {
		return filterErrorAt(found, "expected && or || before %q; text with spaces needs quotes", found.Text)
	}
	return unexpectedToken(found, "&& or ||")
}
