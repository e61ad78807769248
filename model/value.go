package model

import (
	"math"
	"strconv"
	"unsafe"
)

// Kind says what a [Value] holds. Later releases may add kinds.
type Kind uint8

// The kinds of value.
const (
	// KindNone is a field that the event lacks, or that lies outside its record.
	KindNone Kind = iota
	KindInt
	KindUint
	// KindAddress is an unsigned number that reads best in hexadecimal.
	KindAddress
	// KindText is bytes from the trace. They need not be valid UTF-8.
	KindText
	// KindArray is a list of numbers of one kind.
	KindArray
	// KindFloat is a floating-point number. It may be NaN or infinite.
	KindFloat
)

// Value is the value of one field. Text and arrays point into the event's
// payload, so reading a field allocates nothing. The zero Value is [KindNone].
type Value struct {
	// The compiler keeps a struct of at most four words in registers, which makes
	// reading a field several times faster. So data is bytes without their capacity,
	// and never leaves as a string.
	data   string
	number uint64
	// shape holds the kind, and above it an array's [Element] or a float's size, a byte for each part.
	shape uint32
}

// Element describes how the numbers of an array are stored.
type Element struct {
	// Kind is KindInt, KindUint, KindAddress or KindFloat.
	Kind Kind
	// Size is the width of one number in bytes, from 1 to 8. A float has 4 or 8.
	Size      uint8
	BigEndian bool
}

// IntValue returns a signed number.
func IntValue(n int64) Value { return Value{shape: uint32(KindInt), number: uint64(n)} }

// UintValue returns an unsigned number.
func UintValue(n uint64) Value { return Value{shape: uint32(KindUint), number: n} }

// AddressValue returns an address.
func AddressValue(n uint64) Value { return Value{shape: uint32(KindAddress), number: n} }

// FloatValue returns a floating-point number.
func FloatValue(f float64) Value {
	return Value{shape: uint32(KindFloat) | 8<<16, number: math.Float64bits(f)}
}

// Float32Value is [FloatValue] for a number that prints with no more digits than 32 bits hold.
func Float32Value(f float32) Value {
	return Value{shape: uint32(KindFloat) | 4<<16, number: math.Float64bits(float64(f))}
}

// TextValue returns a text that refers to b.
func TextValue(b []byte) Value { return Value{shape: uint32(KindText), data: borrow(b)} }

// ArrayValue returns the array of the whole elements that b holds.
func ArrayValue(b []byte, element Element) Value {
	shape := uint32(KindArray) | uint32(element.Kind)<<8 | uint32(min(max(element.Size, 1), 8))<<16
	if element.BigEndian {
		shape |= 1 << 24
	}
	return Value{shape: shape, data: borrow(b)}
}

func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (v Value) element() Element {
	return Element{Kind(v.shape >> 8), uint8(v.shape >> 16), v.shape>>24 != 0}
}

// Kind returns what v holds.
func (v Value) Kind() Kind { return Kind(v.shape) }

// Int returns a whole number as signed, and 0 for any other kind.
func (v Value) Int() int64 { return int64(v.Uint()) }

// Uint returns a whole number as unsigned, and 0 for any other kind.
func (v Value) Uint() uint64 {
	if v.Kind() == KindFloat {
		return 0
	}
	return v.number
}

// Float returns any number as a float, and 0 for any other kind.
func (v Value) Float() float64 {
	switch v.Kind() {
	case KindFloat:
		return math.Float64frombits(v.number)
	case KindInt:
		return float64(int64(v.number))
	default:
		return float64(v.number)
	}
}

// IsFinite reports whether v is a float that is neither NaN nor infinite, and so has digits.
func (v Value) IsFinite() bool {
	return v.Kind() == KindFloat && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
}

// Bytes returns the bytes of a text or an array. They must not be changed.
func (v Value) Bytes() []byte { return unsafe.Slice(unsafe.StringData(v.data), len(v.data)) }

// Len returns the length of an array, and 0 for any other kind.
func (v Value) Len() int {
	if v.Kind() != KindArray {
		return 0
	}
	return len(v.data) / int(v.element().Size)
}

// Index returns element i of an array, or the zero Value if there is none.
func (v Value) Index(i int) Value {
	if i < 0 || i >= v.Len() {
		return Value{}
	}
	size := int(v.element().Size)
	var n uint64
	for at, b := range v.Bytes()[i*size : (i+1)*size] {
		if v.element().BigEndian {
			at = size - 1 - at
		}
		n |= uint64(b) << (8 * at)
	}
	switch kind := v.element().Kind; {
	case kind == KindInt:
		spare := 64 - 8*size
		return IntValue(int64(n<<spare) >> spare)
	case kind == KindFloat && size == 4:
		return Float32Value(math.Float32frombits(uint32(n)))
	case kind == KindFloat:
		return FloatValue(math.Float64frombits(n))
	default:
		return Value{shape: uint32(kind), number: n}
	}
}

// Append appends v as text: numbers in decimal, addresses in hexadecimal, and
// arrays as {1,2,3}.
func (v Value) Append(dst []byte) []byte {
	switch v.Kind() {
	case KindInt:
		return strconv.AppendInt(dst, v.Int(), 10)
	case KindUint:
		return strconv.AppendUint(dst, v.number, 10)
	case KindAddress:
		return strconv.AppendUint(append(dst, "0x"...), v.number, 16)
	case KindFloat:
		return strconv.AppendFloat(dst, v.Float(), 'g', -1, 8*int(v.element().Size))
	case KindText:
		return append(dst, v.data...)
	case KindArray:
		dst = append(dst, '{')
		for i := range v.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = v.Index(i).Append(dst)
		}
		return append(dst, '}')
	default:
		return dst
	}
}

// String returns what [Value.Append] appends.
func (v Value) String() string { return string(v.Append(nil)) }
