package filtersyntax

import (
	"strings"
	"unicode"
)

// The built-in names, which every event has.
const (
	Event  = "event"
	CPU    = "cpu"
	PID    = "common_pid"
	Comm   = "common_comm"
	Stream = "stream"
)

// FieldPrefix marks a name as the event's own field, even if a built-in has
// the same name.
const FieldPrefix = "fields."

// IsBuiltIn reports whether name is one of the built-in names.
func IsBuiltIn(name string) bool {
	return name == Event || name == CPU || name == PID || name == Comm || name == Stream
}

// IsName reports whether a word can stand on the left of a comparison.
func IsName(word string) bool {
	for i, r := range word {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r != '.' && !unicode.IsDigit(r)) {
			return false
		}
	}
	return word != "" && !strings.HasSuffix(word, ".")
}
