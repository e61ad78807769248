package textevent

import (
	"math"
	"strings"
)

// pattern finds fields in a text. It is written as the text itself, with
// {name:kind} for a field, {:kind} for a part to pass over, ~ for any run of
// blanks, and a backslash before a plain {, ~ or backslash. A kind may end in the
// binary field's shape, as in {pid:int/i32}. Unlike a regular expression, a
// pattern matches without allocating.
type pattern struct {
	// steps ends with one of the kind end.
	steps []step
}

// step is a literal, and the value that follows it.
type step struct {
	before string
	name   string
	kind   kind
	shape  shape
}

// MaxSteps is the most values and runs of blanks that a pattern has.
const MaxSteps = 64

// captures holds where each step's value ends, or toTheEnd.
type captures [MaxSteps]uint16

const toTheEnd = math.MaxUint16

func patterns(sources ...string) []pattern {
	all := make([]pattern, len(sources))
	for i, source := range sources {
		for next := (step{}); next.kind != end; {
			next, source = cutStep(source)
			all[i].steps = append(all[i].steps, next)
		}
	}
	return all
}

// combinations returns a pattern for each choice among some optional parts, the barest first.
func combinations(first string, parts ...string) []pattern {
	var sources []string
	for chosen := range 1 << len(parts) {
		source := first
		for i, part := range parts {
			if chosen>>i&1 != 0 {
				source += part
			}
		}
		sources = append(sources, strings.TrimLeft(source, " "))
	}
	return patterns(sources...)
}

func cutStep(source string) (first step, rest string) {
	var before []byte
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '~':
			return step{before: string(before), kind: blanks}, source[i+1:]
		case '{':
			field, rest, _ := strings.Cut(source[i+1:], "}")
			name, spelling, _ := strings.Cut(field, ":")
			kindName, shapeName, _ := strings.Cut(spelling, "/")
			return step{before: string(before), name: name, kind: kindNames[kindName], shape: shapeNames[shapeName]}, rest
		case '\\':
			i++
		}
		before = append(before, source[i])
	}
	return step{before: string(before), kind: end}, ""
}

// matcher is one attempt to match a text.
type matcher struct {
	steps []step
	text  []byte
	found *captures
	// retries bounds the backtracking, which several free texts would make exponential.
	retries int
}

func (p *pattern) matches(text []byte, found *captures) bool {
	const maxRetries = 256
	m := matcher{p.steps, text, found, maxRetries}
	return m.from(0, 0)
}

func (m *matcher) from(at, first int) bool {
	text := m.text
	for i := first; ; i++ {
		s := &m.steps[i]
		switch rest := text[at:]; {
		case len(rest) >= len(s.before) && string(rest[:len(s.before)]) == s.before:
			at += len(s.before)
		case len(rest) < len(s.before) && string(rest) == strings.TrimRight(s.before, " "):
			at = len(text) // A line has lost the blanks at its end.
		default:
			return false
		}
		switch s.kind {
		case end:
			return at == len(text)
		case blanks:
			at = span(text, at, isBlank)
		case remainder:
			at = len(text)
		case taskName, phrase, words, ipAddress, label:
			return m.shortest(at, i)
		case integer:
			// Most values are a few digits.
			if stop := span(text, at, isDigit); stop > at && stop-at < maxWord && (stop == len(text) || text[stop] != 'x') {
				at = stop
				break
			}
			fallthrough
		default:
			length := s.kind.measure(text[at:])
			if length == 0 {
				return false
			}
			at += length
		}
		if !m.capture(i, at) {
			return false
		}
	}
}

func (m *matcher) capture(step, end int) bool {
	m.found[step] = uint16(min(end, toTheEnd))
	return end < toTheEnd || end == len(m.text)
}

// shortest gives a step that can hold anything the least that lets the rest match.
func (m *matcher) shortest(at, step int) bool {
	text, own, next := m.text, m.steps[step].kind, &m.steps[step+1]
	last := min(len(text), at+maxPhrase)
	if own == taskName {
		last = min(last, at+maxTaskName)
	}
	// Another kernel's further pairs must not become a part of the value.
	if own == words || own == ipAddress || own == label {
		last = beforePair(text[:last], at)
	}
	for stop := at; stop <= last; stop++ {
		if next.before != "" {
			for first := next.before[0]; stop < last && text[stop] != first; {
				stop++
			}
		} else if next.kind == end {
			stop = last
		}
		if (own != label || !isDecimal(text[at:stop])) && m.capture(step, stop) && m.from(stop, step+1) {
			return true
		}
		if m.retries--; m.retries < 0 {
			break
		}
	}
	return false
}

// beforePair returns where the sign of the first name=value pair after some place is, or the text's length.
func beforePair(text []byte, from int) int {
	for at := from; at < len(text); at++ {
		if text[at] == '=' && followsName(text[from:at]) {
			return at
		}
	}
	return len(text)
}

// followsName reports whether a text is a name, or ends in a blank and one.
func followsName(text []byte) bool {
	start := len(text)
	for start > 0 && isName(text[start-1]) {
		start--
	}
	return start < len(text) && (start == 0 || text[start-1] == ' ')
}
