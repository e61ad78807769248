package printfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// prefix returns the first count elements that a pointer leads to, or as many
// as its field holds.
func (c *compiler) prefix(pointer, count *operand, size int) memoryFunc {
	memory, number := c.memory(pointer), c.convert(count, ctype.Int()).number
	return func(payload []byte) []byte {
		data := memory(payload)
		return data[:min(max(int(int32(number(payload))), 0), len(data)/size)*size]
	}
}

// hex compiles __print_hex and __print_hex_str.
func (c *compiler) hex(pointer, length *operand, separator string) *operand {
	data := c.prefix(pointer, length, 1)
	return &operand{text: func(dst, payload []byte) []byte { return printf.AppendHexBytes(dst, data(payload), separator) }}
}

func (c *compiler) elementType(size *operand) ctype.Type {
	if n := size.value; !size.constant || n != 1 && n != 2 && n != 4 && n != 8 {
		c.fail("the elements of an array have no valid size")
		return ctype.Type{Size: 1}
	}
	return ctype.Type{Size: int(size.value)}
}

// array compiles __print_array, in trace-cmd's form: decimals between spaces.
func (c *compiler) array(pointer, count, size *operand) *operand {
	element, machine := c.elementType(size), c.kernel.Machine
	elements := c.prefix(pointer, count, element.Size)
	return &operand{text: func(dst, payload []byte) []byte {
		data := elements(payload)
		for at := 0; at < len(data); at += element.Size {
			if at > 0 {
				dst = append(dst, ' ')
			}
			dst = printf.AppendUnsigned(dst, machine.Load(data[at:], element))
		}
		return dst
	}}
}

// dump is the layout of a __print_hex_dump.
type dump struct {
	machine        ctype.Machine
	label          string
	offsets, ascii bool
	rowSize        int
	group          ctype.Type
}

// hexDump compiles __print_hex_dump(label, prefix kind, row size, group size, data, length, ascii).
func (c *compiler) hexDump(args []*cexpr.Node) *operand {
	const maxLabel = 256
	setting := func(i int) *operand {
		x := c.expression(args[i])
		if !x.constant || len(x.literal) > maxLabel {
			return c.fail("the layout of a hex dump is not constant")
		}
		return x
	}
	d := dump{
		machine: c.kernel.Machine,
		label:   setting(0).literal,
		// The record's address is not in the trace, so offsets stand for addresses too.
		offsets: setting(1).value != 0,
		rowSize: 16,
		group:   c.elementType(setting(3)),
		ascii:   setting(6).value != 0,
	}
	if setting(2).value == 32 {
		d.rowSize = 32
	}
	bytes := c.prefix(c.expression(args[4]), c.expression(args[5]), 1)
	return &operand{text: func(dst, payload []byte) []byte {
		data := bytes(payload)
		dst = append(dst, '\n')
		for at := 0; at < len(data); at += d.rowSize {
			dst = append(dst, d.label...)
			if d.offsets {
				dst = append(printf.AppendHex(dst, uint64(at), 8), ": "...)
			}
			dst = append(d.appendRow(dst, data[at:min(at+d.rowSize, len(data))]), '\n')
		}
		return dst
	}}
}

func (d *dump) appendRow(dst, row []byte) []byte {
	group, start := d.group, len(dst)
	if len(row)%group.Size != 0 {
		group.Size = 1
	}
	for at := 0; at < len(row); at += group.Size {
		if at > 0 {
			dst = append(dst, ' ')
		}
		dst = printf.AppendHex(dst, d.machine.Load(row[at:], group), 2*group.Size)
	}
	if !d.ascii {
		return dst
	}
	for column := 2*d.rowSize + d.rowSize/group.Size + 1; len(dst)-start < column; {
		dst = append(dst, ' ')
	}
	for _, b := range row {
		if b < ' ' || b > '~' {
			b = '.'
		}
		dst = append(dst, b)
	}
	return dst
}
