// Package printfmt turns an event's print format into a [Program] that makes
// its text.
//
// Each argument is compiled to a tree of closures over the payload, with C's
// types resolved and constants folded. A program changes no state as it runs,
// so any number of goroutines may share one.
package printfmt

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

// Kernel is what a print format can refer to besides its record.
type Kernel struct {
	ctype.Machine
	Symbols *symbols.Table
	Strings *symbols.Strings

	// tabulated is what its formats have spent on tables of texts.
	tabulated atomic.Int64
}

// Program makes the text of one event type.
type Program struct {
	steps []step
}

// Compile compiles what follows "print fmt:" in a format with the given fields.
func Compile(source string, fields []field.Field, kernel *Kernel) (*Program, error) {
	program, c := &Program{}, compiler{kernel: kernel, fields: fields}
	tail, err := c.eachConversion(source, func(piece *printf.Piece, next step, _ *operand) { program.add(piece.Literal, next) })
	if err != nil {
		return nil, err
	}
	if tail != "" {
		program.add(tail, step{action: literalOnly})
	}
	return program, nil
}

// eachConversion compiles a print format's conversions in turn, and returns the text after the last.
func (c *compiler) eachConversion(source string, visit func(piece *printf.Piece, compiled step, argument *operand)) (string, error) {
	format, arguments, err := split(source)
	if err != nil {
		return "", err
	}
	pieces, tail, err := printf.Parse(format, c.kernel.Machine)
	if err != nil {
		return "", err
	}
	c.arguments, c.budget = arguments, min(baseCost+costPerByte*len(source), maxCost)
	for i := range pieces {
		compiled, argument := c.step(pieces[i].Spec)
		visit(&pieces[i], compiled, argument)
	}
	return tail, c.err
}

// add appends a step with the text that comes before it.
func (p *Program) add(before string, next step) {
	var short bool
	if next.literal, short = newSnippet(before); !short {
		p.steps = append(p.steps, step{text: literal(before).text})
	}
	p.steps = append(p.steps, next)
}

// split parts the format string from its arguments.
func split(source string) (string, []*cexpr.Node, error) {
	nodes, err := cexpr.ParseList(source)
	if err == nil && len(nodes) > 0 && nodes[0].Kind == cexpr.String {
		return nodes[0].Text, nodes[1:], nil
	}
	if errors.Is(err, limit.ErrOver) {
		return "", nil, err
	}
	// The kernel does not escape the quotes within most format strings.
	if rest, ok := strings.CutPrefix(strings.TrimSpace(source), `"`); ok {
		const attempts = 8
		end := 0
		for range attempts {
			distance := strings.Index(rest[end:], `",`)
			if distance < 0 {
				break
			}
			end += distance + len(`",`)
			if nodes, err := cexpr.ParseList(rest[end:]); err == nil {
				return rest[:end-len(`",`)], nodes, nil
			}
		}
	}
	if err == nil {
		err = errors.New("the print format does not start with a string")
	}
	return "", nil, err
}
