package perfdata

import (
	"bytes"
	"encoding/binary"

	"github.com/tracefin/tracefin/model"
)

// byteOrder is not a [binary.ByteOrder], since calls through that are not inlined.
type byteOrder struct {
	big bool
}

func (o byteOrder) uint16(b []byte) uint16 {
	if o.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o byteOrder) uint32(b []byte) uint32 {
	if o.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (o byteOrder) uint64(b []byte) uint64 {
	if o.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

func (o byteOrder) pid(b []byte) model.PID { return model.PID(o.uint32(b)) }

// cursor reads numbers and strings in order. Once it has run short every read
// gives zero, so a parser checks once at its end.
type cursor struct {
	order byteOrder
	rest  []byte
	short bool
}

// take returns the next count items of a size.
func (c *cursor) take(count uint64, size int) []byte {
	if c.short || count > uint64(len(c.rest)) || count*uint64(size) > uint64(len(c.rest)) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:int(count)*size]
	c.rest = c.rest[len(taken):]
	return taken
}

func (c *cursor) uint32() uint32 {
	if b := c.take(1, 4); !c.short {
		return c.order.uint32(b)
	}
	return 0
}

func (c *cursor) uint64() uint64 {
	if b := c.take(1, 8); !c.short {
		return c.order.uint64(b)
	}
	return 0
}

func (c *cursor) pid() model.PID { return model.PID(c.uint32()) }

// text reads a string that is led by its padded length.
func (c *cursor) text() string { return string(clipped(untilZero(c.take(uint64(c.uint32()), 1)))) }

func untilZero(b []byte) []byte {
	text, _, _ := bytes.Cut(b, []byte{0})
	return text
}

// maxNameBytes bounds what is shown of a name or path, which each frame of each event may repeat.
const maxNameBytes = 1024

func clipped(name []byte) []byte { return name[:min(len(name), maxNameBytes)] }
