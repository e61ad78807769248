package record

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// A slot is a byte that is 1 if the field is there, and then a number, or else
// the offset and the size of the field's bytes.
const slotSize = 9

// walk reads a field, and fills the slots within it.
func (c *Cursor) walk(n *node) {
	// Numbers and strings pay for themselves.
	if n.Kind >= schema.Struct && !c.spend(fieldCost) {
		return
	}
	c.align(n)
	switch n.Kind {
	case schema.Integer, schema.Varint, schema.Float:
		c.fill(n, c.number(n))
	case schema.Struct:
		c.walkMembers(n)
	case schema.Variant, schema.Optional:
		if option := c.choose(n); option != nil {
			c.walk(option)
		}
	default:
		start := len(c.Out)
		switch {
		case n.isText():
			c.appendText(n)
		case n.children[0].isElement():
			c.appendIntegers(n.children[0], c.length(n))
		default:
			c.print(n)
		}
		c.fill(n, uint64(start-c.payload)<<32|uint64(len(c.Out)-start))
	}
}

// walkMembers reads in place the integers that start on a byte, as most fields do.
func (c *Cursor) walkMembers(n *node) {
	for _, member := range n.children {
		at := (c.Position + member.alignMask) &^ member.alignMask
		if !member.plain || at%8 != 0 || at+64 > c.limit {
			if c.walk(member); c.err != nil {
				return
			}
			continue
		}
		value, spare := binary.LittleEndian.Uint64(c.window[at/8-c.base:]), (64-member.Bits)%64
		if member.bigEndian {
			value = bits.ReverseBytes64(value)
		} else {
			value <<= spare
		}
		if member.role != schema.NoRole && c.err == nil {
			c.play(member, value>>spare, member.Bits)
		}
		if member.Signed {
			value = uint64(int64(value) >> spare)
		} else {
			value >>= spare
		}
		c.Position, c.registers[member.register] = at+member.Bits, value
		c.fill(member, value)
	}
}

func (c *Cursor) fill(n *node, value uint64) {
	if n.slot != noSlot {
		slot := c.Out[c.payload+n.slot:][:slotSize]
		slot[0] = 1
		binary.LittleEndian.PutUint64(slot[1:], value)
	}
}

func (c *Cursor) choose(variant *node) *node {
	selector := c.registers[variant.source]
	for _, option := range variant.children {
		if c.credit -= int64(1 + len(option.when)/rangesPerByte); option.when.Contains(selector) {
			return option
		}
	}
	if variant.Kind != schema.Optional && c.err == nil {
		c.fail(fmt.Errorf("the variant %.40q has no option for %d", variant.name, selector))
	}
	return nil
}

func (c *Cursor) length(array *node) uint64 {
	if array.Source != nil {
		return c.registers[array.source]
	}
	return array.Length
}

func (n *node) isInteger() bool { return n.Kind == schema.Integer || n.Kind == schema.Varint }

// isElement reports whether an array of such fields is an array in the model too.
func (n *node) isElement() bool {
	return n.isInteger() || n.Kind == schema.Float && (n.Bits == 32 || n.Bits == 64) && n.isPacked()
}

// isPacked reports whether an array of such numbers is whole bytes with no gaps.
func (n *node) isPacked() bool {
	return (n.Kind == schema.Integer || n.Kind == schema.Float) && n.Bits%8 == 0 && n.Bits&n.alignMask == 0 && !n.Reversed
}

// appendIntegers appends packed integers as they are stored, and any others as
// 64 bits each in little-endian order.
func (c *Cursor) appendIntegers(element *node, count uint64) {
	if !element.isPacked() {
		for ; count > 0 && c.has(count, 1) && c.spend(0); count-- {
			c.align(element)
			c.Out = binary.LittleEndian.AppendUint64(c.Out, c.number(element))
		}
		return
	}
	if !c.has(count, element.Bits) {
		return
	}
	size := count * element.Bits / 8
	if c.Position%8 == 0 {
		c.Out = append(c.Out, c.ahead()[:size]...)
		c.Position += 8 * size
		return
	}
	for range size {
		c.Out = append(c.Out, byte(c.bits(8, element.bigEndian)))
	}
}

// print appends a field as text. It serves for what an array holds besides
// numbers, which no value can stand for.
func (c *Cursor) print(n *node) {
	c.align(n)
	switch {
	case n.isText():
		c.Out = append(c.Out, '"')
		c.appendText(n)
		c.Out = append(c.Out, '"')
	case n.Kind == schema.Struct:
		c.printList(uint64(len(n.children)), func(i uint64) {
			c.Out = append(append(c.Out, n.children[i].name...), '=')
			c.print(n.children[i])
		})
	case n.Kind == schema.Array:
		c.printList(c.length(n), func(uint64) { c.print(n.children[0]) })
	case n.Kind == schema.Variant || n.Kind == schema.Optional:
		if option := c.choose(n); option != nil {
			c.print(option)
		}
	case c.Skimming:
		c.number(n)
	default:
		c.credit -= n.labels.cost()
		c.Out = appendNumber(c.Out, &n.Class, c.number(n))
	}
}

func (c *Cursor) printList(count uint64, printItem func(i uint64)) {
	c.Out = append(c.Out, '{')
	for i := uint64(0); i < count && c.spend(fieldCost); i++ {
		if i > 0 {
			c.Out = append(c.Out, ',')
		}
		printItem(i)
	}
	c.Out = append(c.Out, '}')
}
