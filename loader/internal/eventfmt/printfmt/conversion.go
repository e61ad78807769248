package printfmt

import (
	"github.com/tracefin/tracefin/loader/internal/eventfmt/printf"
)

// formatFunc carries out a conversion. The spec comes by value, which keeps the
// copy that a star changes on the stack.
type formatFunc func(dst, payload []byte, spec printf.Spec) []byte

func (c *compiler) nextArgument() *operand {
	if len(c.arguments) == 0 {
		return c.fail("the format has more conversions than arguments")
	}
	node := c.arguments[0]
	c.arguments = c.arguments[1:]
	return c.expression(node)
}

// conversion compiles a conversion with the arguments that it takes.
func (c *compiler) conversion(spec printf.Spec) step {
	var width, precision numberFunc
	if spec.StarWidth {
		width = c.number(c.nextArgument()).number
	}
	if spec.StarPrecision {
		precision = c.number(c.nextArgument()).number
	}
	argument := c.nextArgument()
	if spec.Plain() {
		if fast, ok := c.plainConversion(spec, argument); ok {
			return fast
		}
	}
	format := c.formatter(spec, argument)
	return callStep(func(dst, payload []byte) []byte {
		current := spec
		if width != nil {
			current.SetWidth(width(payload))
		}
		if precision != nil {
			current.SetPrecision(precision(payload))
		}
		return format(dst, payload, current)
	})
}

func callStep(text textFunc) step { return step{action: callText, text: text} }

// plainConversion covers the common conversions that have no flag or width.
func (c *compiler) plainConversion(spec printf.Spec, argument *operand) (step, bool) {
	switch layout := argument.field; {
	case spec.Verb == 's' && layout != nil && !layout.IsNumber():
		return step{action: textField, field: *layout}, true
	case spec.Verb == 's':
		return callStep(c.text(argument)), true
	case layout == nil || !layout.IsNumber() || !spec.Type.Keeps(layout.Type):
	case spec.Verb == 'd':
		return step{action: signedField, field: *layout}, true
	case spec.Verb == 'u' && !layout.Type.Signed:
		return step{action: unsignedField, field: *layout}, true
	}
	return step{}, false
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
	number := c.number(argument).number
	if spec.Verb != 'd' {
		// A negative number shows the bits of its own width, not those of the conversion's.
		number = c.bits(argument).number
	}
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
