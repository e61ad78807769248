package model

import "github.com/tracefin/tracefin/internal/filtersyntax"

// Selection picks events. An event must pass every part that is set, so the
// zero Selection picks them all.
type Selection struct {
	// Span limits the events' times.
	Span *Span
	// Streams holds names of streams.
	Streams []string
	CPUs    []int
	// PIDs holds the tasks of which one must have been running.
	PIDs []PID
	// Events holds patterns for [EventType.Matches].
	Events []string
	// Text must occur in the event's text.
	Text string
	// Filter must pass the event. One that names the running task needs an
	// indexed view to select from, since names are learned by indexing.
	Filter *Filter
}

// Matches reports whether a pattern, as after a filter's ~, matches the type's
// name, or its system and name joined by ":" or "/".
func (t *EventType) Matches(pattern string) bool {
	return filtersyntax.Glob(pattern, t.Name) || filtersyntax.Glob(pattern, t.FullName()) ||
		filtersyntax.Glob(pattern, t.System+"/"+t.Name)
}
