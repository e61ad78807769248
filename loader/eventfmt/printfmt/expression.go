package printfmt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

const (
	// maxCost bounds both the work of compiling a format and that of running it.
	// Variables can double either with each statement.
	maxCost = 1 << 18
	// A short format gets less, so that many of them cost no more than a long one.
	baseCost, costPerByte = 1 << 10, 16
)

// unknownNames says what becomes of a name whose value is not in the format.
type unknownNames uint8

const (
	unknownIsSymbol unknownNames = iota
	unknownIsZero
	unknownIsError
)

// compiler compiles the arguments of one format. After the first error it
// yields zeros, so callers carry on without a check of their own.
type compiler struct {
	kernel    *Kernel
	fields    []field.Field
	arguments []*cexpr.Node
	// inputs is the fields that the current conversion reads.
	inputs []*field.Layout

	scope
	forNames     bool
	unknownNames unknownNames
	spent        int
	budget       int
	err          error
}

func (c *compiler) fail(format string, details ...any) *operand {
	if c.err == nil {
		c.err = fmt.Errorf(format, details...)
	}
	return constant(ctype.Int(), 0)
}

// spend charges for work, and reports whether compiling goes on.
func (c *compiler) spend(cost int) bool {
	if c.spent = min(c.spent+cost, c.budget); c.spent == c.budget {
		c.fail("%w", limit.Over("the work of evaluating it", c.budget, "steps"))
	}
	return c.err == nil
}

// attempt compiles an expression that the format can do without.
func (c *compiler) attempt(node *cexpr.Node) (*operand, bool) {
	earlier := c.err
	result := c.expression(node)
	ok := c.err == nil
	c.err = earlier
	return result, c.spend(0) && ok
}

func (c *compiler) expression(node *cexpr.Node) *operand {
	before := c.spent
	if !c.spend(1 + len(node.Text)/16) {
		return constant(ctype.Int(), 0)
	}
	result := *c.dispatch(node)
	result.cost = c.spent - before
	return &result
}

func (c *compiler) dispatch(node *cexpr.Node) *operand {
	switch node.Kind {
	case cexpr.Number:
		return c.integer(node.Text)
	case cexpr.Char:
		return constant(ctype.Int(), uint64(node.Text[0]))
	case cexpr.String:
		text, _, _ := strings.Cut(node.Text, "\x00")
		return literal(text)
	case cexpr.Name:
		return c.name(node.Text)
	case cexpr.Unary:
		return c.unary(node.Text, node.Args[0])
	case cexpr.Binary:
		return c.binary(node.Text, c.expression(node.Args[0]), c.expression(node.Args[1]))
	case cexpr.Conditional:
		return c.conditional(c.expression(node.Args[0]), node.Args[1], node.Args[2])
	case cexpr.Cast:
		return c.cast(c.expression(node.Args[1]), c.typeOf(node.Args[0]))
	case cexpr.Member:
		return c.member(node.Args[0], node.Text)
	case cexpr.Index:
		return c.load(c.binary("+", c.expression(node.Args[0]), c.expression(node.Args[1])))
	case cexpr.Call:
		return c.call(node.Text, node.Args)
	case cexpr.Block:
		return c.blockValue(node.Args)
	default:
		return c.fail("an expression is of an unsupported kind")
	}
}

// integer gives a literal the first type that holds it, as C does.
func (c *compiler) integer(text string) *operand {
	digits := strings.TrimRight(text, "uUlL")
	suffix := strings.ToLower(text[len(digits):])
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		return c.fail("%s is not an integer", text)
	}
	unsigned := strings.Contains(suffix, "u")
	sizes := []int{4, c.kernel.LongSize, 8}
	for _, size := range sizes[min(strings.Count(suffix, "l"), 2):] {
		switch {
		case !unsigned && n>>(8*size-1) == 0:
			return constant(ctype.Type{Size: size, Signed: true}, n)
		case (unsigned || digits[0] == '0') && n>>(8*size) == 0:
			return constant(ctype.Type{Size: size}, n)
		}
	}
	return constant(ctype.Type{Size: 8}, n)
}

func (c *compiler) name(name string) *operand {
	if i := c.find(name); i >= 0 {
		c.spend(c.variables[i].value.cost)
		return c.variables[i].value
	}
	if n, ok := knownConstant(name); ok {
		return constant(ctype.Int(), n)
	}
	if n, ok := moreConstants[name]; ok && c.forNames {
		return constant(ctype.Int(), n)
	}
	if c.unknownNames == unknownIsZero {
		return constant(ctype.Int(), 0)
	}
	if c.unknownNames == unknownIsError {
		return c.fail("the value of %s is not known", name)
	}
	// The address is right for _stext and for functions. A variable or an
	// enumerator has no value in a trace, and reads as it does in trace-cmd.
	symbol := constant(c.kernel.Word(), c.kernel.Symbols.Address(name))
	symbol.literal = name
	return symbol
}

func (c *compiler) member(owner *cexpr.Node, name string) *operand {
	if owner.Kind == cexpr.Name && owner.Text == "REC" {
		return c.field(name)
	}
	// Before 4.10 a ktime_t is a union, made and opened at once: ((ktime_t){ .tv64 = x }).tv64.
	if owner.Kind == cexpr.Cast && owner.Args[1].Kind == cexpr.List {
		for _, item := range owner.Args[1].Args {
			if item.Kind == cexpr.Designated && item.Text == name {
				return c.expression(item.Args[0])
			}
		}
	}
	return c.fail("the layout of the structure that holds %s is not known", name)
}

func (c *compiler) field(name string) *operand {
	for i := range c.fields {
		if layout := &c.fields[i].Layout; c.fields[i].Name == name {
			if !slices.Contains(c.inputs, layout) {
				c.inputs = append(c.inputs, layout)
			}
			return c.fieldOperand(layout)
		}
	}
	return c.fail("there is no field %s", name)
}

// conditional compiles a choice. A branch that is never taken need not compile.
func (c *compiler) conditional(condition *operand, then, otherwise *cexpr.Node) *operand {
	if condition = c.test(condition); !condition.constant {
		return c.choose(condition, c.expression(then), c.expression(otherwise))
	}
	if condition.value == 0 {
		then, otherwise = otherwise, then
	}
	taken := c.expression(then)
	if other, ok := c.attempt(otherwise); ok && taken.number != nil && other.number != nil && !taken.typ.pointer {
		return c.convert(taken, ctype.Common(taken.typ.Type, other.typ.Type))
	}
	return taken
}

// test returns a number that is zero if the operand is false.
func (c *compiler) test(x *operand) *operand {
	if x.number == nil {
		return constant(ctype.Int(), 1)
	}
	return x
}

func (c *compiler) choose(condition, a, b *operand) *operand {
	test := condition.number
	switch {
	case a.number != nil && b.number != nil:
		common := ctype.Common(a.typ.Type, b.typ.Type)
		first, second := c.convert(a, common).number, c.convert(b, common).number
		return computed(common, func(payload []byte) uint64 {
			if test(payload) != 0 {
				return first(payload)
			}
			return second(payload)
		}, condition, a, b)
	case a.memory != nil && b.memory != nil:
		return &operand{typ: a.typ, memory: func(payload []byte) []byte {
			if test(payload) != 0 {
				return a.memory(payload)
			}
			return b.memory(payload)
		}}
	}
	first, second := c.text(a), c.text(b)
	return &operand{text: func(dst, payload []byte) []byte {
		if test(payload) != 0 {
			return first(dst, payload)
		}
		return second(dst, payload)
	}}
}
