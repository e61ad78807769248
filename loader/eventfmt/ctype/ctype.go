// Package ctype knows the integer types of the kernel's C: their widths, their
// conversions, and how a machine stores them.
package ctype

import (
	"encoding/binary"
	"strings"
)

// Type is an integer type. The zero Type stands for one of unknown width.
//
// Values of every type travel as uint64, sign-extended if the type is signed.
type Type struct {
	// Size is the width in bytes, at most 8.
	Size   int
	Signed bool
}

// Int returns C's int.
func Int() Type { return Type{Size: 4, Signed: true} }

// Known reports whether t has a width.
func (t Type) Known() bool { return t.Size > 0 }

// Unsigned returns the unsigned type of the same width.
func (t Type) Unsigned() Type { return Type{Size: t.Size} }

// Wrap converts n to t. A type of unknown width leaves it unchanged.
func (t Type) Wrap(n uint64) uint64 {
	spare := uint(64-8*t.Size) & 63
	if t.Signed {
		return uint64(int64(n<<spare) >> spare)
	}
	return n << spare >> spare
}

// Keeps reports whether [Type.Wrap] leaves every value of other unchanged.
func (t Type) Keeps(other Type) bool {
	return t.Size == 8 || t == other || t.Size > other.Size && (t.Signed || !other.Signed)
}

// Promoted returns the type that t takes in arithmetic.
func (t Type) Promoted() Type {
	if t.Size < Int().Size {
		return Int()
	}
	return t
}

// Common returns the type in which C combines an a and a b.
func Common(a, b Type) Type {
	a, b = a.Promoted(), b.Promoted()
	switch {
	case a.Size > b.Size:
		return a
	case a.Size < b.Size:
		return b
	}
	return Type{Size: a.Size, Signed: a.Signed && b.Signed}
}

// Machine is how the traced kernel stores numbers.
type Machine struct {
	BigEndian bool
	// LongSize is the size of a long and of a pointer: 4 or 8.
	LongSize int
}

// Word returns unsigned long, which is also the type of an address.
func (m Machine) Word() Type { return Type{Size: m.LongSize} }

// Load returns the number that data starts with, or 0 if data is too short.
func (m Machine) Load(data []byte, t Type) uint64 {
	if len(data) < t.Size {
		return 0
	}
	switch {
	case t.Size == 8 && !m.BigEndian:
		return binary.LittleEndian.Uint64(data)
	case t.Size == 4 && !m.BigEndian:
		return t.Wrap(uint64(binary.LittleEndian.Uint32(data)))
	}
	var n uint64
	for i, b := range data[:t.Size] {
		if m.BigEndian {
			i = t.Size - 1 - i
		}
		n |= uint64(b) << (8 * i)
	}
	return t.Wrap(n)
}

// Named returns the type that a name such as "const unsigned long" or "pid_t"
// stands for, or the zero Type.
func (m Machine) Named(name string) Type {
	if strings.Contains(name, "*") {
		return m.Word()
	}
	var t Type
	longs, unsigned := 0, false
	for word := range strings.FieldsSeq(name) {
		switch word {
		case "const", "volatile":
		case "enum":
			return Int()
		case "unsigned", "signed", "int":
			unsigned = unsigned || word == "unsigned"
			if !t.Known() {
				t = Int()
			}
		case "char":
			t.Size = 1
		case "short":
			t.Size = 2
		case "long":
			longs++
			t.Size = min(longs*m.LongSize, 8)
		default:
			return m.typedef(word)
		}
	}
	t.Signed = t.Known() && !unsigned
	return t
}

// typedef knows the names whose width is the same in every configuration.
func (m Machine) typedef(name string) Type {
	switch strings.TrimLeft(name, "_") {
	case "u8", "uint8_t", "u_char", "bool", "Bool":
		return Type{Size: 1}
	case "s8", "int8_t":
		return Type{Size: 1, Signed: true}
	case "u16", "uint16_t", "le16", "be16", "sum16", "ushort", "umode_t":
		return Type{Size: 2}
	case "s16", "int16_t":
		return Type{Size: 2, Signed: true}
	case "u32", "uint32_t", "le32", "be32", "wsum", "uint", "dev_t", "uid_t", "gid_t":
		return Type{Size: 4}
	case "s32", "int32_t", "pid_t", "clockid_t":
		return Int()
	case "u64", "uint64_t", "le64", "be64":
		return Type{Size: 8}
	case "s64", "int64_t", "loff_t", "ktime_t", "time64_t":
		return Type{Size: 8, Signed: true}
	case "size_t", "ulong", "uintptr_t", "pgoff_t", "cpumask_t":
		return m.Word()
	case "ssize_t", "off_t", "ptrdiff_t":
		return Type{Size: m.LongSize, Signed: true}
	}
	return Type{}
}
