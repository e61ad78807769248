package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

// Filter is a parsed expression such as
//
//	event == sched_switch && (next_prio < 100 || next_comm ~ "irq/*")
//
// in the language of docs/filters.md. [Filter.Bind] makes it ready to test
// events. A Filter never changes, and is safe for concurrent use.
type Filter struct {
	text string
	// root is nil if the text is blank.
	root     *filterNode
	fields   []string
	usesComm bool
}

// FilterError tells what is wrong with the text of a filter, and where.
type FilterError struct {
	// Column counts runes from 1. It is one past the last if the text ends too soon.
	Column  int
	Message string
}

// Error returns the column and the message.
func (e *FilterError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// ParseFilter reads a filter. A blank one passes every event. The error is a
// [*FilterError].
func ParseFilter(text string) (*Filter, error) {
	if len(text) > maxFilterBytes {
		column := 1 + utf8.RuneCountInString(text[:maxFilterBytes])
		return nil, &FilterError{Column: column, Message: fmt.Sprintf("a filter may not be longer than %d MiB", maxFilterBytes>>20)}
	}
	parser := filterParser{tokens: filtersyntax.Scan(text), filter: &Filter{text: text}, named: map[string]bool{}}
	if err := parser.parse(); err != nil {
		return nil, err
	}
	return parser.filter, nil
}

// String returns the text as it was typed.
func (f *Filter) String() string { return f.text }

// Fields returns the event fields that the filter names, each once, in order
// of appearance and without "fields.". Built-in names are not among them.
func (f *Filter) Fields() []string { return slices.Clone(f.fields) }

// The names under which a filter finds the process of the running task. An event's own
// field can hide the first.
const (
	FilterTGID       = "tgid"
	FilterCommonTGID = "common_tgid"
)

// UsesProcess reports whether the filter names [FilterTGID] or [FilterCommonTGID].
func (f *Filter) UsesProcess() bool {
	return slices.Contains(f.fields, FilterTGID) || slices.Contains(f.fields, FilterCommonTGID)
}

// UsesComm reports whether the filter asks what only an index of the tasks can answer
// everywhere: the running task's name, which [BoundFilter.Passes] then needs, or its process.
func (f *Filter) UsesComm() bool { return f.usesComm || f.UsesProcess() }

// QuoteFilterText returns a printable literal that a filter reads as exactly
// s, whatever bytes s holds. After "~" its wildcards are still wildcards.
func QuoteFilterText(s string) string {
	s = strings.ReplaceAll(s, `\`, `\\`)
	s = strings.ReplaceAll(s, `"`, `\"`)
	return `"` + Printable(s) + `"`
}
