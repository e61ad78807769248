// Package textevent tells what event a line of ftrace text holds, and finds the
// event's fields in the text. Start with [NewTable].
package textevent

import (
	"bytes"
	"maps"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Table makes a [Type] for each kind of event that turns up. It and its types
// change until the last payload is made, and only then are safe for concurrent use.
type Table struct {
	types  []*Type
	byName map[string]*Type
	// systems holds the system of every event that the machine has, if that is known.
	systems map[string]string
	// frozen is set in a snapshot, and snapshot is the latest one of a table that is not.
	frozen   bool
	snapshot *Table
}

// NewTable takes the traced machine's event types, or none. They tell an event's
// name from the function's name that leads a trace_printk message.
func NewTable(machine []*model.EventType) *Table {
	t := &Table{byName: map[string]*Type{}, systems: map[string]string{}}
	for _, eventType := range machine {
		// The stand-in for records with no format has no system, and tells nothing.
		if eventType.System != ftraceSystem && eventType.System != "" {
			t.systems[eventType.Name] = eventType.System
		}
	}
	t.named([]byte(messageName), nil)
	return t
}

// Snapshot returns a table that is safe for concurrent use while t changes. It
// makes no types: where it lacks one, it gives nil.
func (t *Table) Snapshot() *Table {
	// Copying for every new type would take quadratic time.
	if old := t.snapshot; old == nil || len(t.types) > len(old.types)+len(old.types)/256 {
		t.snapshot = &Table{types: t.types, byName: maps.Clone(t.byName), systems: t.systems, frozen: true}
	}
	return t.snapshot
}

// At returns the type with an index.
func (t *Table) At(index stream.TypeIndex) *Type { return t.types[index] }

// EventTypes returns the types in the order of their indexes.
func (t *Table) EventTypes() []*model.EventType {
	all := make([]*model.EventType, len(t.types))
	for i, each := range t.types {
		all[i] = &model.EventType{System: each.system, Name: each.name, Decoder: each}
	}
	return all
}

// message returns the type of markers, and of any text that is no other event.
func (t *Table) message() *Type { return t.types[0] }

// LooksCut reports whether what [Table.Classify] made of a text's last line shows
// that its end is missing.
func (t *Table) LooksCut(of *Type, text []byte) bool {
	const loneName = 2 // Of a function's patterns, the one that any start of a name fits.
	switch {
	case of.Role == Sample:
		return bytes.Count(text, []byte("(")) != bytes.Count(text, []byte(")"))
	case of == t.message():
		return !bytes.Contains(text, []byte(":"))
	case of.name == "function" && of.patternOf(text, new(captures)) == loneName:
		return of.slots[loneName] == nil
	}
	return (of.hasFitted() || len(text) == 0 && len(of.patterns)+len(of.fields) > 0) && !of.Fits(text)
}

// Classify returns the type of what follows a line's time, and the text without
// the event's name. A comment is one from the graph layout, where a lone word is
// a message and not a function.
func (t *Table) Classify(body []byte, comment bool) (*Type, []byte) {
	end := span(body, 0, isName)
	name, rest := body[:end], body[end:]
	switch {
	case span(name, 0, isDigit) == end: // A pid, or the 0 that leads an old kernel's markers.
	case len(rest) > 0 && rest[0] == ':' && (len(rest) == 1 || rest[1] == ' '):
		if t.isEventName(name) {
			text := rest[span(rest, 1, func(c byte) bool { return c == ' ' || c == '\t' }):]
			return t.named(name, text), text
		}
		return t.message(), body
	case !bytes.HasPrefix(name, []byte("sys_")):
	// The function tracer's line for a system call has its arguments' values after "=", or its caller.
	case len(rest) > 0 && rest[0] == '(' && rest[len(rest)-1] == ')' && bytes.IndexByte(rest, '=') < 0:
		return t.systemCall(enterPrefix, name), body
	case bytes.HasPrefix(rest, []byte(" -> ")):
		return t.systemCall(exitPrefix, name), body
	}
	var found captures
	for i, name := range nameless {
		if namelessPatterns[i].matches(body, &found) {
			return t.named([]byte(name), nil), body
		}
	}
	for _, function := range tracerPatterns["function"][1:] {
		if !comment && function.matches(body, &found) {
			return t.named([]byte("function"), nil), body
		}
	}
	return t.message(), body
}

// isEventName is false for what leads a marker: a function, or its address.
func (t *Table) isEventName(name []byte) bool {
	if len(t.systems) > 0 {
		return t.systems[string(name)] != ""
	}
	return !bytes.HasPrefix(name, []byte("0x")) && len(name) <= maxWord && string(name) != "tracing_mark_write"
}

func (t *Table) systemCall(prefix string, call []byte) *Type {
	var buffer [64]byte
	return t.named(append(append(buffer[:0], prefix...), call[len("sys_"):min(len(call), maxWord)]...), nil)
}

func (t *Table) named(name, text []byte) *Type {
	if found := t.byName[string(name)]; found != nil || t.frozen {
		return found
	}
	made := newType(string(name), roles[string(name)], describe(string(name), text))
	if system := t.systems[made.name]; system != "" {
		made.system = system
	}
	return t.add(made.name, made)
}

func (t *Table) add(key string, made *Type) *Type {
	if len(t.types) == stream.MaxTypes {
		return t.message()
	}
	made.Index = stream.TypeIndex(len(t.types))
	t.types, t.byName[key] = append(t.types, made), made
	return made
}
