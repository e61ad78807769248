package printfmt

import (
	"math/bits"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// call compiles a call of one of tracing's helpers or of a function whose
// result depends on its arguments alone.
func (c *compiler) call(name string, args []*cexpr.Node) *operand {
	var result *operand
	switch name = strings.TrimSuffix(name, "_u64"); {
	case name == "__print_flags" && len(args) >= 2:
		result = c.flags(c.expression(args[0]), c.expression(args[1]), args[2:])
	case name == "__print_symbolic" && len(args) >= 1:
		result = c.symbolic(c.expression(args[0]), args[1:])
	case name == "__builtin_expect" && len(args) == 2:
		result = c.expression(args[0])
	case name == "__builtin_constant_p" && len(args) == 1:
		x, ok := c.attempt(args[0])
		result = constant(ctype.Int(), truth(ok && x.constant))
	case name == "__builtin_choose_expr" && len(args) == 3:
		result = c.chooseAtCompileTime(args[0], args[1], args[2])
	case name == "__print_dynamic_array" && len(args) == 2:
		result = c.array(c.dynamicField(args[0]), constant(ctype.Int(), maxText), c.expression(args[1]))
	case strings.HasPrefix(name, "__get_") && len(args) == 1:
		result = c.accessor(strings.TrimPrefix(strings.TrimPrefix(name, "__get_"), "rel_"), c.dynamicField(args[0]))
	default:
		result = c.function(name, args)
	}
	if result == nil {
		return c.fail("%s is a function of the kernel", name)
	}
	return result
}

// chooseAtCompileTime takes the second form if the condition is beyond this
// compiler. Macros such as min choose between two forms of the same value.
func (c *compiler) chooseAtCompileTime(condition, first, second *cexpr.Node) *operand {
	if x, ok := c.attempt(condition); ok && x.constant && x.value != 0 {
		return c.expression(first)
	}
	return c.expression(second)
}

// dynamicField compiles the argument of an accessor: a name, or an element of
// a probe's array of strings.
func (c *compiler) dynamicField(node *cexpr.Node) *operand {
	if node.Kind != cexpr.Index {
		return c.field(node.Text)
	}
	array, index := c.field(node.Args[0].Text), c.expression(node.Args[1])
	if array.field != nil && index.constant {
		if layout, ok := array.field.Locator(index.value); ok {
			return c.fieldOperand(&layout)
		}
	}
	return c.fail("%s has no such element", node.Args[0].Text)
}

// accessor compiles __get_NAME and __get_rel_NAME, or returns nil.
func (c *compiler) accessor(name string, x *operand) *operand {
	memory, kernel := c.memory(x), c.kernel
	switch name {
	case "str":
		return c.cast(x, c.pointerTo(ctype.Type{Size: 1}))
	case "dynamic_array", "sockaddr":
		return x
	case "dynamic_array_len":
		return computed(ctype.Int().Unsigned(), func(payload []byte) uint64 { return uint64(len(memory(payload))) }, x)
	case "bitmask":
		return &operand{text: func(dst, payload []byte) []byte {
			data := memory(payload)
			return printf.AppendBitMask(dst, data, 8*len(data), kernel.Machine)
		}}
	case "cpumask":
		return &operand{text: func(dst, payload []byte) []byte {
			data := memory(payload)
			return printf.AppendBitList(dst, data, 8*len(data), kernel.Machine)
		}}
	case "stacktrace":
		return &operand{text: func(dst, payload []byte) []byte {
			return kernel.AppendStack(append(dst, "STACK:\n"...), memory(payload), true)
		}}
	}
	return nil
}

// function compiles a call whose arguments are plain expressions, or returns nil.
func (c *compiler) function(name string, args []*cexpr.Node) *operand {
	arg := func(i int) *operand { return c.expression(args[i]) }
	switch {
	case name == "__print_hex" && len(args) == 2:
		return c.hex(arg(0), arg(1), " ")
	case name == "__print_hex_str" && len(args) == 2:
		return c.hex(arg(0), arg(1), "")
	case name == "__print_array" && len(args) == 3:
		return c.array(arg(0), arg(1), arg(2))
	case name == "__print_hex_dump" && len(args) == 7:
		return c.hexDump(args)
	case len(args) != 1:
		return nil
	}

	second := constant(ctype.Type{Size: 8}, 1_000_000_000)
	switch strings.TrimLeft(name, "_") {
	case "print_ns_to_secs":
		return c.binary("/", arg(0), second)
	case "print_ns_without_secs":
		return c.convert(c.binary("%", arg(0), second), ctype.Type{Size: 4})
	case "ktime_to_ns":
		return c.convert(arg(0), ctype.Type{Size: 8, Signed: true})
	case "fswab16", "swab16", "builtin_bswap16":
		return c.swapBytes(arg(0), 2)
	case "fswab32", "swab32", "builtin_bswap32":
		return c.swapBytes(arg(0), 4)
	case "fswab64", "swab64", "builtin_bswap64":
		return c.swapBytes(arg(0), 8)
	}
	return nil
}

func (c *compiler) swapBytes(x *operand, size int) *operand {
	number := c.number(x).number
	return computed(ctype.Type{Size: size}, func(payload []byte) uint64 {
		return bits.ReverseBytes64(number(payload)) >> (64 - 8*size)
	}, x)
}
