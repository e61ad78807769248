package printfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// The limits within which a conversion is run in advance for the small values
// of its field: states, vectors and CPU numbers.
const (
	tableSize      = 256
	maxTableCost   = 1 << 10
	maxTableOffset = 1 << 12
	// maxTabulated bounds the cost of all a kernel's tables, of which each counts its size too.
	maxTabulated = 1 << 20
)

// step compiles a conversion, with a shortcut if there is one, and returns its argument too.
func (c *compiler) step(spec printf.Spec) (step, *operand) {
	before := c.spent
	c.inputs = c.inputs[:0]
	text, argument := c.conversion(spec)
	s := step{text: text}
	if len(c.inputs) != 1 || c.err != nil {
		return s, argument
	}
	input := c.inputs[0]
	s.field, s.word = *input, input.Size == 4 && !c.kernel.BigEndian
	plain := spec.Plain() && argument.field == input
	switch {
	case !input.IsNumber():
		if plain && spec.Verb == 's' && input.Size == commSize && !input.IsDynamic() {
			s.action = taskName
		}
	case plain && (spec.Verb == 'd' || spec.Verb == 'u') && spec.Type.Size >= 4:
		s.action = smallDecimal
	case spec.Verb != 'p' && c.spent-before < maxTableCost && input.Offset < maxTableOffset:
		if c.kernel.tabulated.Add(int64(tableSize+c.spent-before)) < maxTabulated {
			s.action, s.table = tabulated, c.tabulate(text, input)
		}
	}
	return s, argument
}

// tabulate returns the texts for a field's values from 0 up, as far as they are short.
func (c *compiler) tabulate(text textFunc, input *field.Layout) []snippet {
	payload := make([]byte, input.Offset+input.Size)
	lowest := input.Offset
	if c.kernel.BigEndian {
		lowest += input.Size - 1
	}
	var table []snippet
	var scratch []byte
	for value := range tableSize {
		payload[lowest] = byte(value)
		scratch = text(scratch[:0], payload)
		entry, ok := newSnippet(string(scratch))
		if !ok {
			break
		}
		table = append(table, entry)
	}
	return table
}
