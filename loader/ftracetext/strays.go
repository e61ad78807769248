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
	const mostExamples = 3
	if s.count++; len(s.examples) == mostExamples {
		return
	}
	s.examples = append(s.examples, fmt.Sprintf("line %d %q", t.number, excerpt(t.text)))
}

func excerpt(line []byte) string {
	const longest = 60
	text := []rune(strings.TrimSpace(string(line[:min(len(line), 8*longest)])))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return string(text)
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
