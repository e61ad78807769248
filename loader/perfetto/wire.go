package perfetto

import (
	"encoding/binary"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracefin/tracefin/model"
)

// The wire types. A field's tag is written here as number<<3 | type, so a switch on
// tags passes over a field of the wrong type as it does over an unknown one.
const (
	varint  = uint64(protowire.VarintType)
	fixed64 = uint64(protowire.Fixed64Type)
	bytesOf = uint64(protowire.BytesType)
	fixed32 = uint64(protowire.Fixed32Type)
)

// cursor walks the fields of a message:
//
//	for c := (cursor{data: message}); c.next(); {
//		switch c.tag {
type cursor struct {
	data []byte
	// The field's value is data[start:at].
	start, at int
	tag       uint64
	// value is a number's, or else the length.
	value uint64
	// bad is set if the walk ended at something that is not a field.
	bad bool
}

// leadingVarint returns the number that eight bytes start with, and its size, which is 9
// if it does not end within them. It has no branch on the size, which is hard to predict.
func leadingVarint(word uint64) (value uint64, size int) {
	ends := ^word & 0x8080808080808080
	word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f
	word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
	word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
	return word&0x0fffffff | word>>32<<28, bits.TrailingZeros64(ends)>>3 + 1
}

// uvarint returns the number at a position and the position after it, or -1.
func uvarint(data []byte, at int) (value uint64, next int) {
	if at+8 <= len(data) {
		if value, size := leadingVarint(binary.LittleEndian.Uint64(data[at:])); size <= 8 {
			return value, at + size
		}
	}
	value, n := protowire.ConsumeVarint(data[at:])
	if n < 0 {
		return 0, -1
	}
	return value, at + n
}

func (c *cursor) next() bool {
	data, at := c.data, c.at
	if at >= len(data) {
		return false
	}
	tag, value := uint64(data[at]), uint64(0)
	if at++; tag >= 0x80 {
		tag, at = uvarint(data, at-1)
	}
	if at < 0 || at >= len(data) || tag < 1<<3 || tag >= 1<<32 {
		return c.fail()
	}
	start := at
	switch kind := tag & 7; {
	case kind == varint || kind == bytesOf:
		if value, at = uint64(data[at]), at+1; value >= 0x80 {
			if value, at = uvarint(data, start); at < 0 {
				return c.fail()
			}
		}
		if kind == bytesOf {
			if value > uint64(len(data)-at) {
				c.tag, c.value = tag, value
				return c.fail()
			}
			start, at = at, at+int(value)
		}
	case kind == fixed64 && at+8 <= len(data):
		value, at = binary.LittleEndian.Uint64(data[at:]), at+8
	case kind == fixed32 && at+4 <= len(data):
		value, at = uint64(binary.LittleEndian.Uint32(data[at:])), at+4
	default:
		return c.fail()
	}
	c.tag, c.value, c.start, c.at = tag, value, start, at
	return true
}

// nextEvent is next for a bundle, most of whose fields are short events.
func (c *cursor) nextEvent() bool {
	if at := c.at; at+5 <= len(c.data) && uint64(c.data[at]) == bundleEvent {
		// Perfetto leaves four bytes for a length, and lately takes three back from a short one.
		size, start := int(c.data[at+1]), at+2
		if padded := binary.LittleEndian.Uint32(c.data[at+1:]); padded&0xffff8080 == 0x00808080 {
			size, start = int(padded&0x7f|padded&0x7f00>>1), at+5
		} else if size >= 0x80 {
			return c.next()
		}
		if start+size <= len(c.data) {
			c.tag, c.start, c.at = bundleEvent, start, start+size
			return true
		}
	}
	return c.next()
}

func (c *cursor) fail() bool {
	c.bad = true
	return false
}

func (c *cursor) number() uint32 { return uint32(c.tag >> 3) }

// bytes returns the value as it is on the wire. It is never nil.
func (c *cursor) bytes() []byte { return c.data[c.start:c.at:c.at] }

func (c *cursor) pid() model.PID { return model.PID(c.value) }

// appendNumbers appends the field's varints, whether it is packed or not.
func (c *cursor) appendNumbers(dst []uint64) []uint64 {
	for at := c.start; at < c.at; {
		var value uint64
		if value, at = uvarint(c.data[:c.at], at); at < 0 {
			break
		}
		dst = append(dst, value)
	}
	return dst
}

// numberIn returns a message's varint of that number, or 0.
func numberIn(message []byte, number uint64) uint64 {
	for c := (cursor{data: message}); c.next(); {
		if c.tag == number<<3|varint {
			return c.value
		}
	}
	return 0
}

// bytesIn returns a message's text or message of that number, or nil.
func bytesIn(message []byte, number uint64) []byte {
	for c := (cursor{data: message}); c.next(); {
		if c.tag == number<<3|bytesOf {
			return c.bytes()
		}
	}
	return nil
}

func appendVarintField(dst []byte, number, value uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, number<<3|varint), value)
}

func appendBytesField[Text string | []byte](dst []byte, number uint64, value Text) []byte {
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, number<<3|bytesOf), uint64(len(value))), value...)
}
