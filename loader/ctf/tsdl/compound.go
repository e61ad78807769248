package tsdl

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// specifier reads a type. It never returns nil.
func (p *parser) specifier(beforeDeclarator bool) *schema.Class {
	p.accept("const")
	switch {
	case p.accept("integer"):
		return p.integerClass()
	case p.accept("floating_point"):
		return p.floatClass()
	case p.accept("string"):
		if p.is("{") {
			p.block()
		}
		return &schema.Class{Kind: schema.String, Align: 8, Encoding: schema.Encoding{Unit: 1}}
	case p.accept("enum"):
		return p.enumClass()
	case p.accept("struct"):
		return p.structClass()
	case p.accept("variant"):
		return p.variantClass()
	}
	return p.lookup(p.typeName(beforeDeclarator))
}

// tag reads the name of a struct, enum or variant, if it has one.
func (p *parser) tag() string {
	if p.kind != word {
		return ""
	}
	return p.take()
}

func (p *parser) structClass() *schema.Class {
	name := p.tag()
	if !p.is("{") {
		return p.lookup("struct " + name)
	}
	class := &schema.Class{Kind: schema.Struct, Members: p.members()}
	if before := p.scanner; p.accept("align") {
		if p.accept("(") {
			class.Align = p.integer(p.value())
			p.expect(")")
		} else {
			p.scanner = before
		}
	}
	p.define("struct "+name, class)
	return class
}

func (p *parser) variantClass() *schema.Class {
	name, class := p.tag(), &schema.Class{Kind: schema.Variant}
	if p.accept("<") {
		class.Source = locate(p.value())
		p.expect(">")
	}
	if p.is("{") {
		class.Members = p.members()
		p.define("variant "+name, class)
		return class
	}
	declared := p.lookup("variant " + name)
	if class.Members = declared.Members; class.Source == nil {
		class.Source = declared.Source
	}
	return class
}

func (p *parser) members() (members []schema.Member) {
	p.enter()
	defer p.leave()
	for ; p.until("}"); p.expect(";") {
		if p.alias() {
			continue
		}
		if class := p.specifier(true); !p.is(";") {
			for _, member := range p.declarators(class) {
				member.Name = unescape(member.Name)
				members = append(members, member)
			}
		}
	}
	return members
}

// unescape drops the underscore that keeps a field's name from being a keyword.
func unescape(name string) string { return strings.TrimPrefix(name, "_") }

func (p *parser) declarators(class *schema.Class) (declared []schema.Member) {
	for more := true; more; more = p.accept(",") {
		if p.kind != word {
			p.unexpected("a name")
		}
		name := p.take()
		declared = append(declared, schema.Member{Name: name, Class: p.dimensions(class)})
	}
	return declared
}

// dimensions wraps a class in an array for each pair of brackets that follows.
func (p *parser) dimensions(class *schema.Class) *schema.Class {
	var arrays []*schema.Class
	for p.accept("[") {
		array, isNumber := &schema.Class{Kind: schema.Array}, p.kind == number
		length := p.value()
		if key, ok := strings.CutPrefix(length, "env."); ok && p.trace.Environment[key] != "" {
			length, isNumber = p.trace.Environment[key], true
		}
		if isNumber {
			array.Length = p.integer(length)
		} else {
			array.Source = locate(length)
		}
		if arrays = append(arrays, array); len(arrays) > schema.MaxDepth {
			p.failf("arrays are nested over the limit of %d deep", schema.MaxDepth)
		}
		p.expect("]")
	}
	for _, array := range slices.Backward(arrays) {
		array.Element, class = class, array
	}
	return class
}

var scopePrefixes = [...]string{
	schema.PacketHeader: "trace.packet.header.", schema.PacketContext: "stream.packet.context.",
	schema.EventHeader: "stream.event.header.", schema.CommonContext: "stream.event.context.",
	schema.EventContext: "event.context.", schema.Payload: "event.fields.",
}

func locate(path string) *schema.Location {
	location := &schema.Location{}
	for scope := schema.PacketHeader; scope <= schema.Payload; scope++ {
		if rest, ok := strings.CutPrefix(path, scopePrefixes[scope]); ok {
			location.Scope, path = scope, rest
			break
		}
	}
	for name := range strings.SplitSeq(path, ".") {
		location.Path = append(location.Path, unescape(name))
	}
	return location
}
