// Package btf finds the parameters of the kernel's functions in its type
// information, which Documentation/bpf/btf.rst describes.
package btf

import (
	"bytes"
	"encoding/binary"
)

// Parameter is one of a function's.
type Parameter struct {
	Name []byte
	// Decimal is set for a signed integer or an enumeration.
	Decimal bool
}

// The kinds of type that a parameter is followed through.
const (
	kindInt       = 1
	kindStruct    = 4
	kindUnion     = 5
	kindEnum      = 6
	kindTypedef   = 8
	kindVolatile  = 9
	kindConst     = 10
	kindRestrict  = 11
	kindFunc      = 12
	kindPrototype = 13
	kindTypeTag   = 18
	kindEnum64    = 19
)

// typeSize is what every type starts with: its name, its kind and count, and a size or another type.
const typeSize = 12

// trailers holds, by kind, the size of what follows that: once, and for each of its count.
var trailers = [...]struct{ once, each int }{
	kindInt: {once: 4}, 3: {once: 12}, kindStruct: {each: 12}, kindUnion: {each: 12}, kindEnum: {each: 8}, kindPrototype: {each: 8},
	14: {once: 4}, 15: {each: 12}, 17: {once: 4}, kindEnum64: {each: 12},
}

// Functions is the functions of one kernel. It is safe for concurrent use.
type Functions struct {
	order          binary.ByteOrder
	types, strings []byte
	// starts holds where each type is, from id 1 on.
	starts []uint32
	// prototypes holds each function's type, or 0 if several functions of the name differ.
	prototypes map[string]uint32
}

// Parse returns the functions before any damage, and none for data of another kind.
func Parse(data []byte) *Functions {
	const magic, headerSize = 0xeb9f, 24
	f := &Functions{order: binary.LittleEndian, prototypes: map[string]uint32{}}
	if len(data) >= headerSize && f.order.Uint16(data) != magic {
		f.order = binary.BigEndian
	}
	if len(data) < headerSize || f.order.Uint16(data) != magic {
		return f
	}
	section := func(at int) []byte {
		start := min(uint64(f.order.Uint32(data[4:]))+uint64(f.order.Uint32(data[at:])), uint64(len(data)))
		return data[start:min(start+uint64(f.order.Uint32(data[at+4:])), uint64(len(data)))]
	}
	f.types, f.strings = section(8), section(16)
	for at := 0; at+typeSize <= len(f.types); {
		kind, count := f.kindOf(f.types[at:])
		if kind >= len(trailers) || at+typeSize+trailers[kind].once+count*trailers[kind].each > len(f.types) {
			break
		}
		if kind == kindFunc {
			f.addFunction(f.name(f.types[at:]), f.order.Uint32(f.types[at+8:]))
		}
		f.starts = append(f.starts, uint32(at))
		at += typeSize + trailers[kind].once + count*trailers[kind].each
	}
	return f
}

func (f *Functions) addFunction(name []byte, prototype uint32) {
	if other, taken := f.prototypes[string(name)]; taken && other != prototype {
		prototype = 0
	}
	f.prototypes[string(name)] = prototype
}

func (f *Functions) kindOf(t []byte) (kind, count int) {
	info := f.order.Uint32(t[4:])
	return int(info >> 24 & 0x1f), int(info & 0xffff)
}

// name returns the name that a type or a parameter starts with.
func (f *Functions) name(entry []byte) []byte {
	const longest = 512
	text := f.strings[min(uint64(f.order.Uint32(entry)), uint64(len(f.strings))):]
	name, _, _ := bytes.Cut(text[:min(len(text), longest)], []byte{0})
	return name
}

// resolve follows typedefs and qualifiers. The kind is 0 for void, and for a type that is not there.
func (f *Functions) resolve(id uint32) (t []byte, kind int) {
	const deepest = 32
	for range deepest {
		if id == 0 || uint64(id) > uint64(len(f.starts)) {
			break
		}
		t = f.types[f.starts[id-1]:]
		switch kind, _ = f.kindOf(t); kind {
		case kindTypedef, kindVolatile, kindConst, kindRestrict, kindTypeTag:
			id = f.order.Uint32(t[8:])
		default:
			return t, kind
		}
	}
	return nil, 0
}

// AppendParameters appends a function's leading parameters, while there is room in dst. They end
// before a structure that is passed by value, since that may take any number of registers.
func (f *Functions) AppendParameters(dst []Parameter, function []byte) (parameters []Parameter, known bool) {
	const signed = 1 << 24
	prototype, kind := f.resolve(f.prototypes[string(function)])
	if kind != kindPrototype {
		return dst, false
	}
	_, count := f.kindOf(prototype)
	for i := 0; i < count && len(dst) < cap(dst); i++ {
		entry := prototype[typeSize+8*i:]
		t, kind := f.resolve(f.order.Uint32(entry[4:]))
		if kind == 0 || kind == kindStruct || kind == kindUnion {
			break
		}
		decimal := kind == kindEnum || kind == kindEnum64 || kind == kindInt && f.order.Uint32(t[typeSize:])&signed != 0
		dst = append(dst, Parameter{f.name(entry), decimal})
	}
	return dst, true
}
