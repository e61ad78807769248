package printfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
)

func (c *compiler) unary(operator string, node *cexpr.Node) *operand {
	switch operator {
	case "sizeof":
		return c.sizeOf(node)
	case "&":
		return c.addressOf(node)
	}
	x, zero := c.expression(node), constant(ctype.Int(), 0)
	switch operator {
	case "*":
		return c.load(x)
	case "!":
		return c.binary("==", c.test(x), zero)
	case "~":
		return c.binary("^", x, constant(c.number(x).typ.Promoted(), ^uint64(0)))
	default:
		return c.binary(operator, zero, x)
	}
}

func (c *compiler) binary(operator string, a, b *operand) *operand {
	switch {
	case operator == ",":
		return b
	case operator == "&&", operator == "||":
		return logical(operator, c.test(a), c.test(b))
	case operator == "+" && a.memory != nil:
		return c.advance(a, b)
	case operator == "+" && b.memory != nil:
		return c.advance(b, a)
	}
	a, b = c.number(a), c.number(b)
	if operator == "<<" || operator == ">>" {
		return shift(operator, a, b)
	}

	common := ctype.Common(a.typ.Type, b.typ.Type)
	a, b = c.convert(a, common), c.convert(b, common)
	if result := compare(operator, a, b); result != nil {
		return computed(ctype.Int(), result, a, b)
	}
	return computed(common, arithmetic(operator, a, b), a, b)
}

func logical(operator string, a, b *operand) *operand {
	x, y := a.number, b.number
	if operator == "&&" {
		return computed(ctype.Int(), func(p []byte) uint64 { return truth(x(p) != 0 && y(p) != 0) }, a, b)
	}
	return computed(ctype.Int(), func(p []byte) uint64 { return truth(x(p) != 0 || y(p) != 0) }, a, b)
}

// shift moves every bit out when the count is too large, where C leaves it open.
func shift(operator string, a, b *operand) *operand {
	t, x, y := a.typ.Promoted(), a.number, b.number
	switch {
	case operator == "<<":
		return computed(t, func(p []byte) uint64 { return t.Wrap(x(p) << y(p)) }, a, b)
	case t.Signed:
		return computed(t, func(p []byte) uint64 { return uint64(int64(x(p)) >> y(p)) }, a, b)
	}
	return computed(t, func(p []byte) uint64 { return x(p) >> y(p) }, a, b)
}

// compare returns nil if the operator is no comparison.
func compare(operator string, a, b *operand) numberFunc {
	x, y := a.number, b.number
	// Flipping the sign bit puts signed numbers in unsigned order.
	flip := truth(a.typ.Signed) << 63
	switch operator {
	case "==":
		return func(p []byte) uint64 { return truth(x(p) == y(p)) }
	case "!=":
		return func(p []byte) uint64 { return truth(x(p) != y(p)) }
	case "<":
		return func(p []byte) uint64 { return truth(x(p)^flip < y(p)^flip) }
	case ">":
		return func(p []byte) uint64 { return truth(x(p)^flip > y(p)^flip) }
	case "<=":
		return func(p []byte) uint64 { return truth(x(p)^flip <= y(p)^flip) }
	case ">=":
		return func(p []byte) uint64 { return truth(x(p)^flip >= y(p)^flip) }
	}
	return nil
}

// arithmetic combines two numbers of one type.
func arithmetic(operator string, a, b *operand) numberFunc {
	t, x, y := a.typ.Type, a.number, b.number
	switch operator {
	case "&":
		// Testing the bits of a field is by far the most common expression.
		if layout, mask := a.field, b.value; layout != nil && b.constant {
			return func(p []byte) uint64 { return uint64(layout.Int(p)) & mask }
		}
		return func(p []byte) uint64 { return x(p) & y(p) }
	case "|":
		return func(p []byte) uint64 { return x(p) | y(p) }
	case "^":
		return func(p []byte) uint64 { return x(p) ^ y(p) }
	case "+":
		return func(p []byte) uint64 { return t.Wrap(x(p) + y(p)) }
	case "-":
		return func(p []byte) uint64 { return t.Wrap(x(p) - y(p)) }
	case "*":
		return func(p []byte) uint64 { return t.Wrap(x(p) * y(p)) }
	case "/":
		return func(p []byte) uint64 {
			quotient, _ := divide(t, x(p), y(p))
			return quotient
		}
	default:
		return func(p []byte) uint64 {
			_, remainder := divide(t, x(p), y(p))
			return remainder
		}
	}
}

// divide gives zeros for a division by zero.
func divide(t ctype.Type, x, y uint64) (quotient, remainder uint64) {
	switch {
	case y == 0:
		return 0, 0
	case t.Signed:
		return t.Wrap(uint64(int64(x) / int64(y))), uint64(int64(x) % int64(y))
	}
	return x / y, x % y
}
