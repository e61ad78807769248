package textevent

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Type is the [model.Decoder] of the events of one name. Its fields are those
// that its payloads have shown to [Type.Learn].
type Type struct {
	Index stream.TypeIndex
	Role  Role

	name string
	description

	fields  []model.Field
	columns []column
	// slots holds, for each pattern that has matched, where each field is in it.
	slots  [][]slot
	states stateDialect
	// chain is the index of the field that holds a call chain, or -1.
	chain int
	// isPaired is set once a text has fitted no pattern.
	isPaired bool
}

// column is what is known of a field apart from any one pattern.
type column struct {
	names *enumeration
	// key leads the field's value in formPairs, and hint is how a pattern spells that value. It may be nil.
	key  string
	hint *step
	hex  hexEvidence
	// These tell in which ways the field has been printed.
	byNumber, byNameOnly, byNumberOnly, withoutPreemption bool
}

// sawName takes what was printed where the kernel's text has a name. A raw report has the
// number there, and so has trace-cmd where the kernel left enumerators in the format.
func (c *column) sawName(spelled kind, text []byte) {
	n := guess(text)
	isNumber := n.Kind() != model.KindText && (spelled != symbol || n.Uint() != 0)
	c.byNumberOnly = c.byNumberOnly || isNumber
	c.byNameOnly = c.byNameOnly || !isNumber || spelled == label && hasBase(text)
}

// slot holds the steps of a field's value and of its name, or -1.
type slot struct{ value, name int }

// Role marks the types that a reader must tell apart.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	// Message is free text, which may span lines.
	Message
	// Stack has a frame on each further line.
	Stack
	// GraphCall is a function's entry or exit.
	GraphCall
	// Sample is an event of perf's that is no tracepoint.
	Sample
	switches
	executes
	renames
)

var roles = map[string]Role{
	messageName: Message, "bprint": Message, "bputs": Message, "kernel_stack": Stack, "user_stack": Stack,
	entryName: GraphCall, calledEntryName: GraphCall, exitName: GraphCall,
	"sched_switch": switches, "context_switch": switches, "sched_process_exec": executes, "task_rename": renames,
}

const maxFields = 64

func newType(name string, role Role, d description) *Type {
	return &Type{Role: role, name: name, description: d, slots: make([][]slot, len(d.patterns)), chain: -1}
}

// Fits reports whether a text has one of the type's known layouts.
func (t *Type) Fits(text []byte) bool { return t.patternOf(text, new(captures)) >= 0 }

// HasLayout reports whether it is known how the type's text goes, and so where it ends.
func (t *Type) HasLayout() bool { return len(t.patterns) > 0 }

// HasCaller reports whether the type is that of a function's entry with its return address.
func (t *Type) HasCaller() bool { return t.name == calledEntryName }

// Misfits reports whether a payload lacks the known layout that earlier ones had.
func (t *Type) Misfits(payload []byte) bool { return payload[0] >= formRaw && t.hasFitted() }

func (t *Type) hasFitted() bool {
	return slices.ContainsFunc(t.slots, func(slots []slot) bool { return slots != nil })
}

func (t *Type) patternOf(text []byte, found *captures) int {
	for i := range t.patterns {
		if t.patterns[i].matches(text, found) {
			return i
		}
	}
	return -1
}

// AppendPayload appends the payload of an event. It changes nothing, and so is
// safe for concurrent use, with [Type.Learn] too.
func (t *Type) AppendPayload(dst, flags, text []byte) []byte {
	dst = t.appendPayload(dst, payload{flags: flags, text: text}, text)
	if t.Role == Message {
		dst = append(dst, '\n') // A marker's buf ends so in its binary form.
	}
	return dst
}

// appendPayload finds the form of the part of a payload that holds the fields.
func (t *Type) appendPayload(dst []byte, p payload, subject []byte) []byte {
	var found captures
	if i := t.patternOf(subject, &found); i >= 0 {
		p.form = byte(i)
		return p.appendTo(dst, found[:len(t.patterns[i].steps)-1])
	}
	switch {
	case strings.HasPrefix(t.name, enterPrefix) && bytes.Contains(subject, []byte(": ")):
		p.form = formArguments
	case t.isRaw(subject):
		p.form = formRaw
	default:
		p.form = formPairs
	}
	return p.appendTo(dst, nil)
}

// Learn takes in the fields of a payload. Each must come here, in the text's order.
func (t *Type) Learn(stored []byte) {
	switch form := int(stored[0]); {
	// Every call of a system call has the same arguments.
	case form == formArguments && len(t.fields) > bytes.Count(subjectOf(stored), []byte(",")):
	case form >= formNoFields:
		t.learnPairs(byte(form), subjectOf(stored))
	case t.slots[form] == nil:
		t.adopt(form, stored)
	}
	if t.Role == switches && t.name == "sched_switch" {
		if s, text := t.locate(stored, t.fieldIndex("prev_state"), false); s != nil {
			t.states.learn(s.kind, text)
		}
	}
	if t.chain < 0 && order.Uint32(stored[5:]) > 0 {
		t.adoptChain(split(stored).frames)
	}
}

// adopt takes the first payload that fits a pattern.
func (t *Type) adopt(form int, stored []byte) {
	steps, slots := t.patterns[form].steps, slices.Repeat([]slot{{-1, -1}}, maxFields)
	for i, s := range steps {
		field := t.addField(s.name, s.kind)
		switch {
		case field < 0:
		case s.kind.isName() && slots[field].name < 0:
			slots[field].name = i
		case !s.kind.isName() && slots[field].value < 0:
			slots[field].value, t.columns[field].byNumber = i, true
			t.columns[field].withoutPreemption = t.columns[field].withoutPreemption || s.kind == reportedState
		}
	}
	for field := range t.columns {
		if found := &slots[field]; found.value < 0 && found.name >= 0 {
			found.value = found.name
			t.columns[field].sawName(steps[found.name].kind, t.patterns[form].captured(stored, found.name))
		}
	}
	t.slots[form] = slots
}

// addField returns the index of a field, or -1 if it has no name or there is no room for it.
func (t *Type) addField(name string, spelled kind) int {
	if i := t.fieldIndex(name); i >= 0 || name == "" || len(t.fields) == maxFields || len(name) > maxWord {
		return i
	}
	names := enumerations[t.name+"."+name]
	if names == nil {
		names = enumerations[t.system+"."+name]
	}
	declared := "number"
	switch {
	case names != nil:
	case spelled == word:
		declared = "text or number"
	case spelled == ipAddress:
		declared = "bytes"
	case spelled.isFree() || spelled.isName():
		declared = "text"
	}
	t.fields, t.columns = append(t.fields, model.Field{Name: name, Type: declared}), append(t.columns, column{names: names})
	return len(t.fields) - 1
}

func (t *Type) fieldIndex(name string) int {
	for i := range t.fields {
		if t.fields[i].Name == name {
			return i
		}
	}
	return -1
}
