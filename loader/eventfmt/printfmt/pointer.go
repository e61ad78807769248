package printfmt

import "github.com/tracefin/tracefin/loader/eventfmt/cexpr"

// advance moves a pointer into the record by a number of elements.
func (c *compiler) advance(pointer, count *operand) *operand {
	memory, number := pointer.memory, c.number(count).number
	// GNU C moves a pointer to void by bytes.
	size := uint64(max(pointer.typ.element.Size, 1))
	return &operand{typ: pointer.typ, memory: func(payload []byte) []byte {
		data, n := memory(payload), number(payload)
		if n > uint64(len(data))/size {
			return nil
		}
		return data[n*size:]
	}}
}

// load reads the number that a pointer into the record points to.
func (c *compiler) load(pointer *operand) *operand {
	memory, element, machine := c.memory(pointer), pointer.typ.element, c.kernel.Machine
	if !element.Known() {
		return c.fail("a pointer to an unknown type is followed")
	}
	return computed(element, func(payload []byte) uint64 { return machine.Load(memory(payload), element) }, pointer)
}

func (c *compiler) addressOf(node *cexpr.Node) *operand {
	if node.Kind == cexpr.Index {
		return c.binary("+", c.expression(node.Args[0]), c.expression(node.Args[1]))
	}
	x := c.expression(node)
	switch {
	case x.field != nil:
		return &operand{typ: c.pointerTo(x.field.Type), memory: x.field.Bytes}
	case x.number != nil && x.literal != "":
		return x
	}
	return c.fail("only a field or a symbol has an address")
}
