package record

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

func (c *Cursor) align(n *node) { c.Position = (c.Position + n.alignMask) &^ n.alignMask }

// has reports whether some items of a size in bits lie ahead, and fails if not.
func (c *Cursor) has(count, size uint64) bool {
	if c.Position > c.limit || count > c.limit || count*size > c.limit-c.Position {
		c.fail(ErrShort)
	}
	return c.err == nil
}

// ahead returns the whole bytes from the position to the limit.
func (c *Cursor) ahead() []byte { return c.window[c.Position/8-c.base : c.limit/8-c.base] }

// bits reads a field of 1 to 64 bits.
func (c *Cursor) bits(width uint64, bigEndian bool) uint64 {
	if c.Position+width > c.limit {
		c.fail(ErrShort)
		return 0
	}
	b, skip := c.window[c.Position/8-c.base:], c.Position%8
	if len(b) < 9 {
		var padded [9]byte
		copy(padded[:], b)
		b = padded[:]
	}
	c.Position += width
	if bigEndian {
		return (binary.BigEndian.Uint64(b)<<skip | uint64(b[8])>>(8-skip)) >> (64 - width)
	}
	return (binary.LittleEndian.Uint64(b)>>skip | uint64(b[8])<<(64-skip)) & (1<<width - 1)
}

// varint reads LEB128, and returns how many bits it held.
func (c *Cursor) varint() (value, width uint64) {
	for more := true; more; width += 7 {
		if width >= 64 {
			c.fail(errors.New("an integer is longer than 64 bits"))
			break
		}
		b := c.bits(8, false)
		value, more = value|b&0x7f<<width, b&0x80 != 0
	}
	return value, min(width, 64)
}

// number reads an integer, with its sign extended, or the bits of a float.
func (c *Cursor) number(n *node) (value uint64) {
	width := n.Bits
	if n.Kind == schema.Varint {
		value, width = c.varint()
	} else if value = c.bits(width, n.bigEndian); n.Reversed {
		value = bits.Reverse64(value) >> (64 - width)
	}
	if n.role != schema.NoRole && c.err == nil {
		c.play(n, value, width)
	}
	if n.Signed {
		value = uint64(int64(value<<(64-width)) >> (64 - width))
	}
	c.registers[n.register] = value
	return value
}
