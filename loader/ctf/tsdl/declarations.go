package tsdl

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// maxFaults bounds the times that the rest of a text is read again.
const maxFaults = 16

// Parse returns what the text declares. A fault costs the declaration that it is
// in, and the first is returned beside the others.
func Parse(text string) (*schema.Trace, error) {
	p := &parser{
		scanner: scanner{source: text},
		trace:   &schema.Trace{Version: "1.8", RolesByName: true, Environment: map[string]string{}},
		names:   []map[string]*schema.Class{nil},
	}
	start := p.declarations()
	if p.err == nil {
		return p.finished(), nil
	}
	fault := fmt.Errorf("line %d: %w", 1+strings.Count(text[:p.failedAt], "\n"), p.err)
	before := *p.trace
	for faults := 1; p.err != nil && faults < maxFaults && p.tokens <= maxTokens; faults++ {
		p.scanner = scanner{source: text, offset: nextDeclaration(text, start), tokens: p.tokens}
		start = p.declarations()
	}
	// Without these two, the later events would be read in a wrong layout.
	if !p.hasTrace || len(p.trace.Streams) == 0 {
		p.trace = &before
	}
	return p.finished(), fault
}

func (p *parser) finished() *schema.Trace {
	if len(p.trace.Streams) == 0 {
		p.trace.Streams = []schema.Stream{{}}
	}
	return p.trace
}

// declarations reads up to the end or a fault, and returns where the last one starts.
func (p *parser) declarations() (start int) {
	start = p.offset
	for p.next(); p.kind != end; p.expect(";") {
		switch start = p.offset; {
		case p.is("trace"), p.is("env"), p.is("clock"), p.is("stream"), p.is("event"), p.is("callsite"):
			keyword := p.take()
			if b := p.block(); p.err == nil {
				before := *p.trace
				if p.declare(keyword, b); p.err != nil {
					*p.trace = before
				}
				p.hasTrace = p.hasTrace || keyword == "trace" && p.err == nil
			}
		case !p.alias():
			p.specifier(false)
		}
	}
	return start
}

var declarationStart = regexp.MustCompile(`^(?:(?:trace|env|clock|stream|event|struct \w+)\s*\{|typealias\s)`)

// nextDeclaration relies on tracers' habit of indenting all that is within one.
func nextDeclaration(text string, after int) int {
	for {
		line := strings.IndexByte(text[after:], '\n')
		if line < 0 {
			return len(text)
		}
		if after += line + 1; after < len(text) && text[after] >= 'c' && declarationStart.MatchString(text[after:min(after+100, len(text))]) {
			return after
		}
	}
}
