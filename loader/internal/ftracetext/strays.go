package ftracetext

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// strays counts the lines that are not understood, and keeps the first few.
type strays struct {
	count    int64
	examples []string
}

func (s *strays) add(t textLine) {
	const mostExamples, longest = 3, 60
	if s.count++; len(s.examples) == mostExamples {
		return
	}
	text := []rune(strings.TrimSpace(string(t.text[:min(len(t.text), 8*longest)])))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	s.examples = append(s.examples, fmt.Sprintf("line %d %q", t.number, string(text)))
}

func (s *strays) note() string {
	if s.count == 1 {
		return "1 line was not understood: " + s.examples[0]
	}
	list := strings.Join(s.examples, ", ")
	if s.count > int64(len(s.examples)) {
		list += ", …"
	}
	return fmt.Sprintf("%s lines were not understood: %s", humanize.Comma(s.count), list)
}
