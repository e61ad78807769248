package sql

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

const onlyReads = "a query can only read: it must be a SELECT"

// Error is a fault in a query.
type Error struct {
	// Message may quote the query, and so is not yet printable.
	Message string
	// Offset counts the bytes before the fault. Line and Column count from 1, the
	// latter in runes, and are 0 if the fault has no one place.
	Offset, Line, Column int
}

// Error returns the place and the message.
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

func (q Query) errorAt(offset int, message string) *Error {
	before := q.Text[:offset]
	return &Error{message, offset, strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1}
}

// explain words one of SQLite's errors as ours.
func (r *run) explain(err error, text string) error {
	switch {
	case r.refused:
		return r.errorAt(firstToken(text), onlyReads)
	case errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.IOERR), errors.Is(err, sqlite3.CANTOPEN):
		return fmt.Errorf("the query does not fit in the memory budget, and its temporary file failed: %w", err)
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	if fault, ok := errors.AsType[*sqlite3.Error](err); ok && fault.SQL() != "" && strings.HasSuffix(text, fault.SQL()) {
		return r.errorAt(len(text)-len(fault.SQL()), message)
	}
	switch name, unknown := strings.CutPrefix(message, "no such table: "); {
	case message == "incomplete input":
		return r.errorAt(len(text), message)
	case strings.HasSuffix(message, "may not be modified"):
		return r.errorAt(firstToken(text), onlyReads)
	case unknown:
		for _, at := range token.FindAllStringIndex(text, -1) {
			if strings.EqualFold(strings.Trim(text[at[0]:at[1]], "\"`"), name) {
				return r.errorAt(at[0], message)
			}
		}
	}
	return &Error{Message: message}
}

var (
	// token is a comment, a text, a name or any other character.
	token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'[^']*'?|"[^"]*"?|\w+|\S`)
	blank = regexp.MustCompile(`(?s)^(?:[\s;]|--[^\n]*|/\*.*?(?:\*/|$))*`)
)

// firstToken returns where a statement starts, or the text's length if it has none.
func firstToken(text string) int { return len(blank.FindString(text)) }
