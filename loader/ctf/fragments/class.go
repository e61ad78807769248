package fragments

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// fieldClass is an alias's name, or the properties of any type of field class.
type fieldClass struct {
	alias string
	classProperties
}

type classProperties struct {
	Type, Encoding    string
	Length, Alignment uint64
	Roles             []string
	Mappings          map[string]ranges
	Options           []member
	LeastAlignment    uint64      `json:"minimum-alignment"`
	ByteOrder         string      `json:"byte-order"`
	BitOrder          string      `json:"bit-order"`
	Base              int         `json:"preferred-display-base"`
	Members           []member    `json:"member-classes"`
	Element           *fieldClass `json:"element-field-class"`
	LengthAt          *location   `json:"length-field-location"`
	SelectorAt        *location   `json:"selector-field-location"`
	Content           *fieldClass `json:"field-class"`
	When              ranges      `json:"selector-field-ranges"`
}

type member struct {
	Name  string
	Class *fieldClass `json:"field-class"`
	When  ranges      `json:"selector-field-ranges"`
}

type ranges [][2]json.Number

func (f *fieldClass) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &f.alias)
	}
	return json.Unmarshal(text, &f.classProperties)
}

var roles = map[string]schema.Role{
	"packet-magic-number": schema.Magic, "data-stream-class-id": schema.StreamClass, "data-stream-id": schema.StreamInstance,
	"packet-total-length": schema.PacketBits, "packet-content-length": schema.ContentBits,
	"default-clock-timestamp": schema.Timestamp, "packet-end-default-clock-timestamp": schema.EndTimestamp,
	"discarded-event-record-counter-snapshot": schema.Discarded, "packet-sequence-number": schema.Sequence,
	"event-record-class-id": schema.EventClass,
}

var encodings = map[string]schema.Encoding{
	"": {Unit: 1}, "utf-8": {Unit: 1}, "utf-16le": {Unit: 2}, "utf-32le": {Unit: 4},
	"utf-16be": {Unit: 2, BigEndian: true}, "utf-32be": {Unit: 4, BigEndian: true},
}

func (p *parser) required(f *fieldClass) *schema.Class {
	if f == nil {
		p.failf("a field class is missing")
	}
	return p.class(f)
}

func (p *parser) class(f *fieldClass) *schema.Class {
	if f == nil {
		return nil
	}
	if f.alias != "" {
		if p.aliases[f.alias] == nil {
			p.failf("the alias %.40q is not declared", f.alias)
		}
		return p.aliases[f.alias]
	}
	class := &schema.Class{Align: max(f.Alignment, f.LeastAlignment)}
	switch f.Type {
	case "fixed-length-unsigned-integer", "fixed-length-signed-integer", "fixed-length-boolean",
		"fixed-length-unsigned-enumeration", "fixed-length-signed-enumeration":
		p.number(class, f)
	case "fixed-length-bit-array", "fixed-length-bit-map":
		p.number(class, f)
		class.Base = 16
	case "fixed-length-floating-point-number":
		p.number(class, f)
		class.Kind = schema.Float
	case "variable-length-unsigned-integer", "variable-length-signed-integer",
		"variable-length-unsigned-enumeration", "variable-length-signed-enumeration":
		p.number(class, f)
		class.Kind, class.Align, class.Bits = schema.Varint, 8, 64
	case "null-terminated-string":
		class.Kind, class.Align, class.Encoding = schema.String, 8, p.encoding(f.Encoding)
	case "static-length-string", "dynamic-length-string":
		p.array(class, f, &schema.Class{Bits: 8, Align: 8, Encoding: p.encoding(f.Encoding)})
	case "static-length-blob", "dynamic-length-blob":
		p.array(class, f, &schema.Class{Bits: 8, Align: 8, Base: 16})
	case "static-length-array", "dynamic-length-array":
		p.array(class, f, p.required(f.Element))
	case "structure":
		class.Kind, class.Members = schema.Struct, p.members(f.Members)
	case "variant":
		class.Kind, class.Source, class.Members = schema.Variant, p.locate(f.SelectorAt), p.members(f.Options)
	case "optional":
		content := schema.Member{Class: p.required(f.Content), When: p.ranges(f.When)}
		if content.When == nil {
			content.When = schema.Ranges{{Low: 1, High: math.MaxUint64}}
		}
		class.Kind, class.Source, class.Members = schema.Optional, p.locate(f.SelectorAt), []schema.Member{content}
	default:
		p.failf("the field class type %.40q is not known", f.Type)
	}
	return class
}

func (p *parser) number(class *schema.Class, f *fieldClass) {
	class.Bits, class.Base, class.Signed = f.Length, f.Base, strings.Contains(f.Type, "-signed-")
	class.Order, class.Reversed = schema.LittleEndian, f.BitOrder == "last-to-first"
	if f.ByteOrder == "big-endian" {
		class.Order, class.Reversed = schema.BigEndian, f.BitOrder == "first-to-last"
	}
	for _, role := range f.Roles {
		class.Role = max(class.Role, roles[role])
	}
	for _, name := range slices.Sorted(maps.Keys(f.Mappings)) {
		class.Labels = append(class.Labels, schema.Label{Name: name, Values: p.ranges(f.Mappings[name])})
	}
}

func (p *parser) array(class *schema.Class, f *fieldClass, element *schema.Class) {
	class.Kind, class.Element, class.Length = schema.Array, element, f.Length
	if strings.HasPrefix(f.Type, "dynamic") {
		class.Source = p.locate(f.LengthAt)
	}
}

func (p *parser) encoding(name string) schema.Encoding {
	encoding, ok := encodings[name]
	if !ok {
		p.failf("the encoding %.40q is not known", name)
	}
	return encoding
}

func (p *parser) members(declared []member) (members []schema.Member) {
	for _, m := range declared {
		members = append(members, schema.Member{Name: m.Name, Class: p.required(m.Class), When: p.ranges(m.When)})
	}
	return members
}

func (p *parser) ranges(pairs ranges) (set schema.Ranges) {
	for _, pair := range pairs {
		set = append(set, schema.Range{Low: p.integer(pair[0]), High: p.integer(pair[1])})
	}
	return set
}

// integer converts a number to two's complement. No text means 0.
func (p *parser) integer(text json.Number) uint64 {
	if n, err := text.Int64(); err == nil || text == "" {
		return uint64(n)
	}
	n, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		p.failf("%.40q is not a 64-bit integer", text)
	}
	return n
}
