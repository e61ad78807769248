package schema

// Kind says how a field is laid out.
type Kind uint8

// The kinds of field class.
const (
	Integer Kind = iota
	// Varint is an integer in LEB128.
	Varint
	Float
	// String is text that ends with a zero.
	String
	Struct
	// Array has a fixed length, or one that another field holds. An array of
	// integers with an encoding is text.
	Array
	Variant
	// Optional is a variant that may hold none of its options.
	Optional
)

// Order is a byte order.
type Order uint8

// The byte orders.
const (
	Native Order = iota
	LittleEndian
	BigEndian
)

// Encoding is how text is stored. The zero Encoding is for what is not text.
type Encoding struct {
	// Unit is 1, 2 or 4, for UTF-8, UTF-16 and UTF-32.
	Unit      int
	BigEndian bool
}

// Role is what an integer in a header or a packet's context means.
type Role uint8

// The roles.
const (
	NoRole Role = iota
	Magic
	StreamClass
	StreamInstance
	PacketBits
	ContentBits
	Timestamp
	EndTimestamp
	Discarded
	Sequence
	CPU
	EventClass
	// Roles is the number of roles.
	Roles
)

// Class is the type of a field. Classes may be shared, and are not changed.
type Class struct {
	Kind Kind
	// Align is the least alignment in bits. Zero means 1.
	Align uint64

	// Bits is the size of an integer or a float.
	Bits  uint64
	Order Order
	// Reversed is set where the bits run against the byte order's custom.
	Reversed bool
	Signed   bool
	// Base is the radix that the number reads best in. Zero means 10.
	Base     int
	Encoding Encoding
	Labels   []Label
	Role     Role
	// Clock is the ID of the clock whose value the integer holds.
	Clock string

	// Members are a struct's fields or a variant's options.
	Members []Member
	Element *Class
	Length  uint64
	// Source locates an array's length or a variant's selector.
	Source *Location
}

// Member is a field of a struct, or an option of a variant.
type Member struct {
	Name  string
	Class *Class
	// When holds the selector's values that choose an option. If nil, they are
	// those that the selector labels with the option's name.
	When Ranges
}

// Label names some values of an integer.
type Label struct {
	Name   string
	Values Ranges
}

// Range holds its bounds in two's complement, so it serves for either sign.
type Range struct{ Low, High uint64 }

// Ranges is a set of integers.
type Ranges []Range

// Contains reports whether a sign-extended value is in the set.
func (rs Ranges) Contains(value uint64) bool {
	for _, r := range rs {
		if value-r.Low <= r.High-r.Low {
			return true
		}
	}
	return false
}

// Scope is one of the structs that a packet or a record is made of.
type Scope uint8

// The scopes, in the order that they are read.
const (
	// Relative starts a path from the struct that holds the field, or else from
	// the nearest one around or before it where the path leads somewhere.
	Relative Scope = iota
	PacketHeader
	PacketContext
	EventHeader
	CommonContext
	EventContext
	Payload
)

// Location is the path to an earlier field.
type Location struct {
	Scope Scope
	// Up is the number of structs that a relative path leaves first.
	Up   int
	Path []string
}
