package ftracetext

import (
	"regexp"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// shape is an event that its text gives away, with a named group for each field.
type shape struct {
	name string
	text *regexp.Regexp
}

const (
	taskPair     = `^(?P<prev_pid>\d+): *(?P<prev_prio>-?\d+):(?P<prev_state>\S) +`
	taskPairNext = ` \[(?P<next_cpu>\d+)\] +(?P<next_pid>\d+): *(?P<next_prio>-?\d+):(?P<next_state>\S) (?P<next_comm>.*)`
	graphTime    = `^(?:\S )?(?:(?P<duration>[\d.]+ us))? *\|? *`
)

// The tracers' own events, which do not print their names.
var (
	plainShapes = []shape{
		{"function", regexp.MustCompile(`^(?P<ip>\S+(?: \[\w+\])?)(?: <-(?P<parent_ip>\S+(?: \[\w+\])?))?$`)},
		{"wakeup", regexp.MustCompile(taskPair + `\+` + taskPairNext)},
		{"context_switch", regexp.MustCompile(taskPair + `==>` + taskPairNext)},
		{"kernel_stack", regexp.MustCompile(`(?s)^<stack trace>\s*(?P<caller>.*)`)},
		{"user_stack", regexp.MustCompile(`(?s)^<user stack trace>\s*(?P<caller>.*)`)},
	}
	graphShapes = []shape{
		{"funcgraph_entry", regexp.MustCompile(graphTime + `(?P<func>[^\s/}]\S*(?: \[\w+\])?)\(.*\)(?:;| \{)`)},
		{"funcgraph_exit", regexp.MustCompile(graphTime + `\}(?: /\* (?P<func>[^\s=]+))?`)},
	}
	// message is anything else, such as a marker or a trace_printk.
	message = shape{"print", regexp.MustCompile(`(?s)^(?:(?P<ip>[\w.]+): )?(?P<buf>.*)`)}

	syscallLine = regexp.MustCompile(`^sys_(\w+)(\(| -> )`)
	fieldName   = regexp.MustCompile(`(?:^|[\s,\[])(\w+)=`)
)

const ftraceSystem = "ftrace"

// typeTable makes an event type for each kind of line that turns up.
type typeTable struct {
	types   []*model.EventType
	byName  map[string]stream.TypeIndex
	systems map[string]string
}

func newTypeTable(known []*model.EventType) *typeTable {
	t := &typeTable{byName: map[string]stream.TypeIndex{}, systems: map[string]string{}}
	for _, eventType := range known {
		if eventType.System != ftraceSystem {
			t.systems[eventType.Name] = eventType.System
		}
	}
	t.typeOf(ftraceSystem, message)
	return t
}

// classify returns a line's type, and its text without the event's name.
func (t *typeTable) classify(l *line) (stream.TypeIndex, string) {
	text := strings.TrimSpace(l.body)
	if l.graph {
		comment, isComment := strings.CutPrefix(text, "/*")
		if !isComment {
			// The indentation is the depth of the call, so it stays.
			call := strings.TrimPrefix(strings.TrimRight(l.body, " "), "  ")
			if l.duration != "" {
				call = strings.TrimSpace(l.duration + " | " + call)
			}
			return t.firstMatch(graphShapes, call), call
		}
		text = strings.TrimSpace(strings.TrimSuffix(comment, "*/"))
	}
	if name, rest, _ := strings.Cut(text, ":"); t.systems[name] != "" {
		rest = strings.TrimPrefix(rest, " ")
		return t.namedType(name, rest), rest
	}
	if call := syscallLine.FindStringSubmatch(text); call != nil {
		name := "sys_exit_" + call[1]
		if call[2] == "(" {
			name = "sys_enter_" + call[1]
		}
		return t.typeOf("syscalls", shape{name: name}), text
	}
	return t.firstMatch(plainShapes, text), text
}

func (t *typeTable) firstMatch(shapes []shape, text string) stream.TypeIndex {
	for _, s := range shapes {
		if s.text.MatchString(text) {
			return t.typeOf(ftraceSystem, s)
		}
	}
	return t.typeOf(ftraceSystem, message)
}

// namedType learns an event's fields from the name=value pairs of its first text.
func (t *typeTable) namedType(name, text string) stream.TypeIndex {
	if index, ok := t.byName[name]; ok {
		return index
	}
	const mostFields = 64
	pattern := "(?s)"
	for i, pair := range fieldName.FindAllStringSubmatch(text, mostFields) {
		if i > 0 {
			pattern += `(?: ==>)?[\s,\[\]]+`
		}
		pattern += pair[1] + `=(?P<` + pair[1] + `>.*?)`
	}
	// A text too odd for a pattern still shows, with no fields.
	fields, _ := regexp.Compile(pattern + `\]?$`)
	return t.typeOf(t.systems[name], shape{name, fields})
}

func (t *typeTable) typeOf(system string, s shape) stream.TypeIndex {
	index, ok := t.byName[s.name]
	if !ok && len(t.types) < stream.MaxTypes {
		index = stream.TypeIndex(len(t.types))
		t.byName[s.name] = index
		t.types = append(t.types, &model.EventType{System: system, Name: s.name, Decoder: newTextDecoder(s.text)})
	}
	return index
}
