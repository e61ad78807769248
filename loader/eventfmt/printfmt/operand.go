package printfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

type (
	// numberFunc returns a number that is already wrapped to its type.
	numberFunc func(payload []byte) uint64
	// memoryFunc returns the bytes from a pointer to the end of its field.
	memoryFunc func(payload []byte) []byte
	textFunc   func(dst, payload []byte) []byte
)

// valueType is the type of an expression.
type valueType struct {
	ctype.Type
	boolean bool
	pointer bool
	// element is what a pointer points to, if its width is known.
	element ctype.Type
}

// operand is a compiled expression. Exactly one of number, memory and text is set.
type operand struct {
	typ valueType
	// number is an integer, or a pointer to something outside the record.
	number numberFunc
	// memory is a pointer into the record.
	memory memoryFunc
	// text is a string that exists only once it is written.
	text textFunc

	// constant says that the operand is always value, or the text literal.
	constant bool
	value    uint64
	literal  string
	// field is set if the operand is a field and nothing more.
	field *field.Layout
	// cost measures the work of one evaluation.
	cost int
}

func constant(t ctype.Type, n uint64) *operand {
	n = t.Wrap(n)
	return &operand{typ: valueType{Type: t}, number: func([]byte) uint64 { return n }, constant: true, value: n}
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// computed returns a number, folded to a constant if all its inputs are constant.
func computed(t ctype.Type, number numberFunc, inputs ...*operand) *operand {
	for _, input := range inputs {
		if !input.constant {
			return &operand{typ: valueType{Type: t}, number: number}
		}
	}
	return constant(t, number(nil))
}

func literal(text string) *operand {
	return &operand{text: func(dst, _ []byte) []byte { return append(dst, text...) }, constant: true, literal: text}
}

func (c *compiler) pointerTo(element ctype.Type) valueType {
	return valueType{Type: c.kernel.Word(), pointer: true, element: element}
}

func (c *compiler) fieldOperand(layout *field.Layout) *operand {
	if !layout.IsNumber() {
		return &operand{typ: c.pointerTo(layout.Type), memory: layout.Bytes, field: layout}
	}
	number := func(payload []byte) uint64 { return uint64(layout.Int(payload)) }
	return &operand{typ: valueType{Type: layout.Type}, number: number, field: layout}
}

// number returns the operand, which must be a number.
func (c *compiler) number(x *operand) *operand {
	if x.number == nil {
		return c.fail("a string or an array stands where a number belongs")
	}
	return x
}

// convert returns a number in another type.
func (c *compiler) convert(x *operand, to ctype.Type) *operand {
	x = c.number(x)
	if to.Keeps(x.typ.Type) {
		same := *x
		same.typ = valueType{Type: to}
		return &same
	}
	number := x.number
	return computed(to, func(payload []byte) uint64 { return to.Wrap(number(payload)) }, x)
}

// bits returns a number as unsigned, in its own width.
func (c *compiler) bits(x *operand) *operand { return c.convert(x, c.number(x).typ.Unsigned()) }

// memory returns the bytes that the operand points to.
func (c *compiler) memory(x *operand) memoryFunc {
	if x.memory == nil {
		c.fail("a pointer leads out of the record")
		return func([]byte) []byte { return nil }
	}
	return x.memory
}

// text returns the operand as "%s" shows it.
func (c *compiler) text(x *operand) textFunc {
	switch {
	case x.text != nil:
		return x.text
	case x.constant && x.value == 0, x.literal != "":
		return literal(x.literal).text
	case x.field != nil && x.field.IsNumber() && x.field.Size == 1:
		return func(dst, payload []byte) []byte { return append(dst, x.field.Text(payload)...) }
	case x.memory != nil:
		return func(dst, payload []byte) []byte { return append(dst, field.CString(x.memory(payload))...) }
	}
	number, table := c.bits(x).number, c.kernel.Strings
	return func(dst, payload []byte) []byte {
		address := number(payload)
		if text, ok := table.Find(address); ok {
			return append(dst, text...)
		}
		return printf.AppendHex(dst, address, 0)
	}
}
