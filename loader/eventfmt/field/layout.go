// Package field reads the field declarations of an event format, and the
// fields of a payload.
package field

import (
	"bytes"
	"encoding/binary"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/model"
)

// storage says how the bytes of a field are found.
type storage uint8

const (
	// inline is Size bytes at Offset.
	inline storage = iota
	// trailing is everything from Offset to the end of the record.
	trailing
	// located is __data_loc: a word with a length and an offset into the record.
	located
	// relative is __rel_loc: likewise, with the offset counted from the word's end.
	relative
)

// locatorSize is the size of a __data_loc or __rel_loc word.
const locatorSize = 4

// Layout says where a field lies in a payload and how to read it.
type Layout struct {
	Offset, Size int
	// Type is the type of a number, or of the elements of an array or a text.
	Type ctype.Type

	kind      model.Kind
	element   model.Kind
	storage   storage
	bigEndian bool
}

// IsNumber reports whether the field is one number, not an array or a text.
func (l *Layout) IsNumber() bool { return l.kind != model.KindText && l.kind != model.KindArray }

// IsText reports whether the field is characters.
func (l *Layout) IsText() bool { return l.kind == model.KindText }

// IsAddress reports whether the field is one number that reads best in hexadecimal.
func (l *Layout) IsAddress() bool { return l.kind == model.KindAddress }

// IsDynamic reports whether the field is a __data_loc or a __rel_loc.
func (l *Layout) IsDynamic() bool { return l.storage >= located }

// Int returns the field as a number, or 0 if it lies outside the payload.
func (l *Layout) Int(payload []byte) int64 {
	if l.Offset+l.Size > len(payload) {
		return 0
	}
	data := payload[l.Offset:]
	var n uint64
	switch {
	case l.Size == 4 && !l.bigEndian:
		n = uint64(binary.LittleEndian.Uint32(data))
	case l.Size == 8 && !l.bigEndian:
		return int64(binary.LittleEndian.Uint64(data))
	case l.Size == 2 && !l.bigEndian:
		n = uint64(binary.LittleEndian.Uint16(data))
	case l.Size == 1:
		n = uint64(data[0])
	case l.Size == 4:
		n = uint64(binary.BigEndian.Uint32(data))
	case l.Size == 8:
		return int64(binary.BigEndian.Uint64(data))
	case l.Size == 2:
		n = uint64(binary.BigEndian.Uint16(data))
	}
	if l.Type.Signed {
		spare := uint(64-8*l.Size) & 63
		return int64(n<<spare) >> spare
	}
	return int64(n)
}

// Place returns nowhere unless the field is one little-endian number. l may be nil.
func (l *Layout) Place() model.Place {
	if l == nil || !l.IsNumber() || l.bigEndian {
		return model.Place{}
	}
	return model.NewPlace(l.Offset, l.Size, l.Type.Signed)
}

// Bytes returns the part of the field's data that lies within the payload.
func (l *Layout) Bytes(payload []byte) []byte {
	start, end := l.Offset, l.Offset+l.Size
	switch l.storage {
	case inline:
	case trailing:
		end = len(payload)
	case located, relative:
		locator := uint32(l.Int(payload))
		start = int(locator & 0xffff)
		if l.storage == relative {
			start += end
		}
		end = start + int(locator>>16)
		// The first kernels with dynamic fields stored the offset alone.
		if l.Size == 2 && start > 0 {
			end = len(payload)
		}
	}
	end = min(end, len(payload))
	return payload[min(start, end):end]
}

// Text returns the field's data up to the first NUL.
func (l *Layout) Text(payload []byte) []byte { return CString(l.Bytes(payload)) }

// Value returns the field's value, or none if it lies outside the payload.
func (l *Layout) Value(payload []byte) model.Value {
	end := l.Offset + l.Size
	if l.storage == inline && !l.IsNumber() {
		// A stack's record can end before its declared array does.
		end = l.Offset + 1
	}
	if end > len(payload) {
		return model.Value{}
	}
	switch l.kind {
	case model.KindInt:
		return model.IntValue(l.Int(payload))
	case model.KindUint:
		return model.UintValue(uint64(l.Int(payload)))
	case model.KindAddress:
		return model.AddressValue(uint64(l.Int(payload)))
	case model.KindText:
		return model.TextValue(l.Text(payload))
	default:
		return model.ArrayValue(l.Bytes(payload), model.Element{Kind: l.element, Size: uint8(l.Type.Size), BigEndian: l.bigEndian})
	}
}

// Locator returns element i of a field that is an array of __data_loc words, as
// a probe's array of strings is.
func (l *Layout) Locator(i uint64) (Layout, bool) {
	if !l.IsDynamic() || i >= uint64(l.Size/locatorSize) {
		return Layout{}, false
	}
	one := *l
	one.Offset, one.Size = l.Offset+int(i)*locatorSize, locatorSize
	return one, true
}

// Array returns the field as an array of the given elements, whatever its
// declaration says.
func (l *Layout) Array(t ctype.Type, element model.Kind) Layout {
	array := *l
	array.Type, array.kind, array.element = t, model.KindArray, element
	return array
}

// Rest is like [Layout.Array], for an array that runs to the end of the record.
func (l *Layout) Rest(t ctype.Type, element model.Kind) Layout {
	array := l.Array(t, element)
	array.Size, array.storage = 0, trailing
	return array
}

// CString returns data up to its first NUL, or all of it if it has none.
func CString(data []byte) []byte {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return data[:end]
	}
	return data
}
