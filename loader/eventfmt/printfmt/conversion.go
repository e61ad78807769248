package printfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// formatFunc carries out a conversion with the spec that a payload's stars give.
// The spec comes by value, which keeps it on the stack.
type formatFunc func(dst, payload []byte, spec printf.Spec) []byte

func (c *compiler) nextArgument() *operand {
	if len(c.arguments) == 0 {
		return c.fail("the format has more conversions than arguments")
	}
	node := c.arguments[0]
	c.arguments = c.arguments[1:]
	return c.expression(node)
}

// conversion compiles a conversion with the arguments that it takes, and
// returns the last of those too.
func (c *compiler) conversion(spec printf.Spec) (textFunc, *operand) {
	if !spec.StarWidth && !spec.StarPrecision {
		argument := c.nextArgument()
		return c.fixedConversion(&spec, argument), argument
	}
	var width, precision numberFunc
	if spec.StarWidth {
		width = c.number(c.nextArgument()).number
	}
	if spec.StarPrecision {
		precision = c.number(c.nextArgument()).number
	}
	argument := c.nextArgument()
	format := c.formatter(spec, argument)
	return func(dst, payload []byte) []byte {
		current := spec
		if width != nil {
			current.SetWidth(width(payload))
		}
		if precision != nil {
			current.SetPrecision(precision(payload))
		}
		return format(dst, payload, current)
	}, argument
}

// fixedConversion spares the common conversions the copy of their spec.
func (c *compiler) fixedConversion(spec *printf.Spec, argument *operand) textFunc {
	switch {
	case spec.Verb == 's' && spec.Plain():
		return c.text(argument)
	case spec.Verb == 'p' && argument.memory == nil:
		address, table := c.bits(argument).number, c.kernel.Symbols
		return func(dst, payload []byte) []byte { return spec.AppendPointer(dst, address(payload), table) }
	case spec.Verb == 's', spec.Verb == 'p':
		format := c.formatter(*spec, argument)
		return func(dst, payload []byte) []byte { return format(dst, payload, *spec) }
	}
	number := c.printedNumber(spec.Verb, argument)
	return func(dst, payload []byte) []byte { return spec.AppendNumber(dst, number(payload)) }
}

// printedNumber has an unsigned conversion show a negative number's own bits,
// not as many as the conversion has.
func (c *compiler) printedNumber(verb byte, argument *operand) numberFunc {
	if verb == 'd' {
		return c.number(argument).number
	}
	return c.bits(argument).number
}

func (c *compiler) formatter(spec printf.Spec, argument *operand) formatFunc {
	switch spec.Verb {
	case 's':
		text := c.text(argument)
		if argument.number != nil && argument.typ.Size == c.kernel.LongSize {
			// As in trace-cmd, a string that is reached through a pointer is not padded.
			return func(dst, payload []byte, _ printf.Spec) []byte { return text(dst, payload) }
		}
		return func(dst, payload []byte, spec printf.Spec) []byte { return spec.Fit(text(dst, payload), len(dst)) }
	case 'p':
		return c.pointerFormatter(spec, argument)
	}
	number := c.printedNumber(spec.Verb, argument)
	return func(dst, payload []byte, spec printf.Spec) []byte { return spec.AppendNumber(dst, number(payload)) }
}

func (c *compiler) pointerFormatter(spec printf.Spec, argument *operand) formatFunc {
	kernel := c.kernel
	if memory := argument.memory; memory != nil {
		if !spec.ShowsMemory() {
			c.fail("%%p%s of data in the record is not supported", spec.Suffix)
		}
		return func(dst, payload []byte, spec printf.Spec) []byte {
			return spec.AppendMemory(dst, memory(payload), kernel.Machine)
		}
	}
	address := c.bits(argument).number
	return func(dst, payload []byte, spec printf.Spec) []byte {
		return spec.AppendPointer(dst, address(payload), kernel.Symbols)
	}
}
