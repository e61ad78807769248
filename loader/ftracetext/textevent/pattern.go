package textevent

import (
	"bytes"
	"math"
	"strings"
)

// pattern finds fields in a text. It is written as the text itself, with
// {name:kind} for a field, {:kind} for a part to pass over, and ~ for any run of
// blanks. Unlike a regular expression, it matches without allocating.
type pattern struct {
	steps []step
}

type step struct {
	kind    kind
	literal []byte
	name    string
}

// maxSteps is the length of the longest pattern.
const maxSteps = 32

// captures holds where each step's text starts.
type captures [maxSteps]uint16

func patterns(sources ...string) []pattern {
	all := make([]pattern, len(sources))
	for i, source := range sources {
		for source != "" {
			var next step
			next, source = cutStep(source)
			all[i].steps = append(all[i].steps, next)
		}
	}
	return all
}

func cutStep(source string) (first step, rest string) {
	switch source[0] {
	case '~':
		return step{kind: blanks}, source[1:]
	case '{':
		field, rest, _ := strings.Cut(source[1:], "}")
		name, kindName, _ := strings.Cut(field, ":")
		return step{kind: kindNames[kindName], name: name}, rest
	}
	end := strings.IndexAny(source+"~", "~{")
	return step{kind: literal, literal: []byte(source[:end])}, source[end:]
}

func (p *pattern) matches(text []byte, found *captures) bool { return p.matchFrom(text, 0, 0, found) }

func (p *pattern) matchFrom(text []byte, at, first int, found *captures) bool {
	for i := first; i < len(p.steps); i++ {
		if found[i] = uint16(at); at > math.MaxUint16 {
			return false
		}
		switch s := &p.steps[i]; s.kind {
		case literal:
			if !bytes.HasPrefix(text[at:], s.literal) {
				return false
			}
			at += len(s.literal)
		case blanks:
			for at < len(text) && isBlank(text[at]) {
				at++
			}
		case remainder:
			at = len(text)
		case taskName, phrase:
			return p.matchShortest(text, at, i, found)
		default:
			length := s.kind.measure(text[at:])
			if length == 0 {
				return false
			}
			at += length
		}
	}
	return at == len(text)
}

// matchShortest gives a step that can hold anything the least that lets the
// rest match. A literal always follows such a step.
func (p *pattern) matchShortest(text []byte, at, step int, found *captures) bool {
	longest, next := maxPhrase, p.steps[step+1].literal[0]
	if p.steps[step].kind == taskName {
		longest = maxTaskName
	}
	for end := at; end < min(len(text), at+longest+1); end++ {
		if text[end] == next && p.matchFrom(text, end, step+1, found) {
			return true
		}
	}
	return false
}
