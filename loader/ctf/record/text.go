package record

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

func (n *node) isText() bool {
	if n.Kind != schema.Array {
		return n.Kind == schema.String
	}
	element := n.children[0]
	return element.Encoding.Unit > 0 && element.Bits == 8 && element.isPacked()
}

// appendText appends a string or an array of characters as UTF-8, up to its zero.
func (c *Cursor) appendText(n *node) {
	start, encoding := len(c.Out), n.Encoding
	if n.Kind == schema.Array {
		encoding = n.Element.Encoding
		c.appendIntegers(n.children[0], c.length(n))
		if end := indexZero(c.Out[start:], encoding.Unit); end >= 0 {
			c.Out = c.Out[:start+end]
		}
	} else if c.has(1, 8) {
		end := indexZero(c.ahead(), encoding.Unit)
		if end < 0 {
			c.fail(ErrShort)
			return
		}
		c.Out = append(c.Out, c.ahead()[:end]...)
		c.Position += 8 * uint64(end+encoding.Unit)
	}
	if encoding.Unit > 1 {
		c.Out = append(c.Out[:start], decodeWide(c.Out[start:], encoding)...)
	}
}

// indexZero returns the offset of the first code unit that is zero, or -1.
func indexZero(text []byte, unit int) int {
	if unit == 1 {
		return bytes.IndexByte(text, 0)
	}
	var zero [4]byte
	for at := 0; at+unit <= len(text); at += unit {
		if slices.Equal(text[at:at+unit], zero[:unit]) {
			return at
		}
	}
	return -1
}

func decodeWide(text []byte, encoding schema.Encoding) string {
	var order binary.ByteOrder = binary.LittleEndian
	if encoding.BigEndian {
		order = binary.BigEndian
	}
	var (
		units []uint16
		runes []rune
	)
	for ; len(text) >= encoding.Unit; text = text[encoding.Unit:] {
		if encoding.Unit == 2 {
			units = append(units, order.Uint16(text))
		} else {
			runes = append(runes, rune(order.Uint32(text)))
		}
	}
	return string(append(runes, utf16.Decode(units)...))
}
