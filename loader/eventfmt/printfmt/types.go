package printfmt

import (
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
)

// typeOf resolves a type name. One that is not known has no width.
func (c *compiler) typeOf(node *cexpr.Node) valueType {
	name, pointer := strings.CutSuffix(node.Text, " *")
	t := valueType{Type: c.kernel.Named(name), boolean: name == "bool" || name == "_Bool"}
	if len(node.Args) > 0 && !strings.HasSuffix(name, "*") {
		if of := node.Args[0]; of.Kind == cexpr.Type {
			t = c.typeOf(of)
		} else {
			t = c.expression(of).typ
		}
	}
	if pointer {
		return c.pointerTo(t.Type)
	}
	return t
}

// cast converts an operand. A cast to a typedef that is not known, such as
// gfp_t, only marks its operand for the checker, and changes nothing here.
func (c *compiler) cast(x *operand, to valueType) *operand {
	switch {
	case !to.Known(), x.text != nil:
		return x
	case x.memory != nil && to.pointer:
		return &operand{typ: to, memory: x.memory, field: x.field}
	case to.boolean:
		x = c.binary("!=", c.test(x), constant(ctype.Int(), 0))
	}
	result := c.convert(x, to.Type)
	result.typ = to
	return result
}

func (c *compiler) sizeOf(node *cexpr.Node) *operand {
	size := 0
	if node.Kind == cexpr.Type {
		size = c.typeOf(node).Size
	} else {
		size = c.operandSize(c.expression(node))
	}
	if size == 0 {
		return c.fail("the size of %s is not known", node.Text)
	}
	return constant(c.kernel.Word(), uint64(size))
}

func (c *compiler) operandSize(x *operand) int {
	switch {
	case x.text != nil && x.constant:
		return len(x.literal) + 1
	case x.literal != "":
		return 0
	case x.memory != nil && x.field != nil && !x.field.IsDynamic():
		return x.field.Size
	}
	return x.typ.Size
}
