// Package tsdl parses the metadata language of CTF 1.8. Start with [Parse].
package tsdl

import (
	"cmp"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

type parser struct {
	scanner
	trace *schema.Trace
	// names holds the named types of each open pair of braces. A tagged type is
	// under a name such as "struct packet_context".
	names    []map[string]*schema.Class
	hasTrace bool
}

// block is what a pair of braces assigns.
type block struct {
	values  map[string]string
	classes map[string]*schema.Class
}

func (p *parser) block() block {
	b := block{map[string]string{}, map[string]*schema.Class{}}
	p.enter()
	defer p.leave()
	for ; p.until("}"); p.expect(";") {
		if p.alias() {
			continue
		}
		if p.is("struct") || p.is("enum") || p.is("variant") {
			p.specifier(false)
			continue
		}
		if key := p.value(); p.accept(":=") {
			b.classes[key] = p.specifier(false)
		} else {
			p.expect("=")
			b.values[key] = p.value()
		}
	}
	return b
}

func (p *parser) declare(keyword string, b block) {
	t, integer := p.trace, func(key string) uint64 { return p.integer(b.values[key]) }
	switch keyword {
	case "trace":
		t.UUID, t.Header = b.values["uuid"], b.classes["packet.header"]
		t.BigEndian = p.order(b.values["byte_order"]) == schema.BigEndian
	case "env":
		for key, value := range b.values {
			t.Environment[key] = value
		}
	case "clock":
		t.Clocks = append(t.Clocks, schema.Clock{
			ID: b.values["name"], Name: b.values["name"], UUID: b.values["uuid"], Frequency: cmp.Or(integer("freq"), schema.Gigahertz),
			Seconds: int64(integer("offset_s")), Cycles: int64(integer("offset")),
		})
	case "stream":
		t.Streams = append(t.Streams, schema.Stream{
			ID: integer("id"), PacketContext: b.classes["packet.context"],
			EventHeader: b.classes["event.header"], EventContext: b.classes["event.context"],
		})
	case "event":
		event := schema.Event{
			ID: integer("id"), Stream: integer("stream_id"), Name: b.values["name"],
			Context: b.classes["context"], Payload: b.classes["fields"],
		}
		if b.values["stream_id"] == "" && len(t.Streams) == 1 {
			event.Stream = t.Streams[0].ID
		}
		t.Events = append(t.Events, event)
	}
}

func (p *parser) enter() {
	p.expect("{")
	if p.names = append(p.names, nil); len(p.names) > schema.MaxDepth {
		p.failf("types are nested over the limit of %d deep", schema.MaxDepth)
	}
}

func (p *parser) leave() { p.names = p.names[:len(p.names)-1] }

func (p *parser) define(name string, class *schema.Class) {
	if p.err != nil {
		return // The class may lack members.
	}
	innermost := &p.names[len(p.names)-1]
	if *innermost == nil {
		*innermost = map[string]*schema.Class{}
	}
	(*innermost)[name] = class
}

func (p *parser) lookup(name string) *schema.Class {
	for i := len(p.names) - 1; i >= 0; i-- {
		if class := p.names[i][name]; class != nil {
			return class
		}
	}
	p.failf("the type %.40q is not declared", name)
	return &schema.Class{}
}

// alias reads a typealias or a typedef, if one comes next.
func (p *parser) alias() bool {
	switch {
	case p.accept("typealias"):
		class := p.dimensions(p.specifier(false))
		p.expect(":=")
		p.define(p.typeName(false), class)
	case p.accept("typedef"):
		for _, declared := range p.declarators(p.specifier(true)) {
			p.define(declared.Name, declared.Class)
		}
	default:
		return false
	}
	return true
}

// typeName reads words such as "unsigned long". Where a declarator follows, the
// last word is left for it.
func (p *parser) typeName(beforeDeclarator bool) string {
	var words []string
	for p.kind == word || p.is("*") {
		before := p.scanner
		text := p.take()
		if beforeDeclarator && len(words) > 0 && p.err == nil && p.kind != word && !p.is("*") {
			p.scanner = before
			break
		}
		if text != "const" {
			words = append(words, text)
		}
	}
	if len(words) == 0 {
		p.unexpected("a type")
	}
	return strings.Join(words, " ")
}
