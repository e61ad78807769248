package textevent

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Type is the [model.Decoder] of the events of one name. Its fields are those
// that its payloads have shown.
type Type struct {
	Index stream.TypeIndex
	Role  Role

	system, name string
	fields       []model.Field
	patterns     []pattern
	// steps holds, for each pattern that has matched, the step of each field, or -1.
	steps [][]int
}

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
	switches
	executes
	renames
)

var roles = map[string]Role{
	messageName: Message, "bprint": Message, "bputs": Message, "kernel_stack": Stack, "user_stack": Stack,
	entryName: GraphCall, exitName: GraphCall,
	"sched_switch": switches, "context_switch": switches, "sched_process_exec": executes, "task_rename": renames,
}

// A payload starts with its form, which is the index of its pattern or one of these.
const (
	formPairs = 0xff - iota
	formArguments
	formNoFields
)

const maxFields = 64

func newType(index stream.TypeIndex, name string, text []byte) *Type {
	t := &Type{Index: index, Role: roles[name], name: name}
	t.system, t.patterns = describe(name, text)
	t.steps = make([][]int, len(t.patterns))
	return t
}

// Fits reports whether a text has one of the type's known layouts.
func (t *Type) Fits(text []byte) bool { return t.patternOf(text, new(captures)) >= 0 }

// Misfits reports whether a payload lacks the known layout that earlier ones had.
func (t *Type) Misfits(payload []byte) bool { return payload[0] == formPairs && t.hasFitted() }

func (t *Type) hasFitted() bool {
	return slices.ContainsFunc(t.steps, func(steps []int) bool { return steps != nil })
}

func (t *Type) patternOf(text []byte, found *captures) int {
	for i := range t.patterns {
		if t.patterns[i].matches(text, found) {
			return i
		}
	}
	return -1
}

// AppendPayload appends the payload of an event.
func (t *Type) AppendPayload(dst, flags, text []byte) []byte {
	var found captures
	form, starts := t.learn(text, &found)
	dst = appendPayload(dst, form, starts, flags, nil, text)
	if t.Role == Message {
		dst = append(dst, '\n') // A marker's buf ends so in its binary form.
	}
	return dst
}

// learn takes in the fields of a text, and returns its form and its captures.
func (t *Type) learn(text []byte, found *captures) (form byte, starts []uint16) {
	if i := t.patternOf(text, found); i >= 0 {
		if t.steps[i] == nil {
			t.adopt(i)
		}
		return byte(i), found[:len(t.patterns[i].steps)]
	}
	position := 0
	add := func(name, _ []byte) bool {
		if position >= len(t.fields) || t.fields[position].Name != string(name) {
			t.addField(name, "text or number")
		}
		position++
		return position < maxFields
	}
	if strings.HasPrefix(t.name, enterPrefix) && bytes.Contains(text, []byte(": ")) {
		eachArgument(text, add)
		return formArguments, nil
	}
	eachPair(text, add)
	return formPairs, nil
}

func (t *Type) adopt(pattern int) {
	steps := slices.Repeat([]int{-1}, maxFields)
	for i, s := range t.patterns[pattern].steps {
		if s.name == "" {
			continue
		}
		declared := "number"
		if s.kind.isText() {
			declared = "text"
		}
		if field := t.addField([]byte(s.name), declared); field >= 0 {
			steps[field] = i
		}
	}
	t.steps[pattern] = steps
}

// addField returns the index of a field, or -1 if there is no room for it.
func (t *Type) addField(name []byte, declared string) int {
	if i := t.fieldIndex(string(name)); i >= 0 || len(t.fields) == maxFields || len(name) > maxWord {
		return i
	}
	t.fields = append(t.fields, model.Field{Name: string(name), Type: declared})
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
