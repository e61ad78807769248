package model

import "path"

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
}

// Matches reports whether a shell pattern matches the type's name, or its
// system and name joined by ":" or "/". A malformed pattern matches nothing.
func (t *EventType) Matches(pattern string) bool {
	for _, name := range []string{t.Name, t.System + ":" + t.Name, t.System + "/" + t.Name} {
		if matched, err := path.Match(pattern, name); matched && err == nil {
			return true
		}
	}
	return false
}
