package tsdl

import (
	"cmp"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// numeric reads what integers and floats share.
func (p *parser) numeric(kind schema.Kind, bits uint64, values map[string]string) *schema.Class {
	class := &schema.Class{Kind: kind, Bits: bits, Align: p.integer(values["align"]), Order: p.order(values["byte_order"])}
	if class.Align == 0 && bits%8 == 0 {
		class.Align = 8
	}
	return class
}

func (p *parser) integerClass() *schema.Class {
	values := p.block().values
	class := p.numeric(schema.Integer, p.integer(values["size"]), values)
	class.Signed = strings.EqualFold(values["signed"], "true") || values["signed"] == "1"
	class.Clock = strings.TrimSuffix(strings.TrimPrefix(values["map"], "clock."), ".value")
	if !strings.EqualFold(cmp.Or(values["encoding"], "none"), "none") {
		class.Encoding.Unit = 1
	}
	switch values["base"] {
	case "16", "hexadecimal", "hex", "x", "X", "p":
		class.Base = 16
	case "8", "octal", "oct", "o":
		class.Base = 8
	case "2", "binary", "b":
		class.Base = 2
	}
	return class
}

func (p *parser) floatClass() *schema.Class {
	values := p.block().values
	return p.numeric(schema.Float, p.integer(values["exp_dig"])+p.integer(values["mant_dig"]), values)
}

func (p *parser) order(name string) schema.Order {
	switch name {
	case "le":
		return schema.LittleEndian
	case "be", "network":
		return schema.BigEndian
	case "", "native":
	default:
		p.failf("%.40q is not a byte order", name)
	}
	return schema.Native
}

func (p *parser) enumClass() *schema.Class {
	name := p.tag()
	var class schema.Class
	switch {
	case p.accept(":"):
		if !p.accept("integer") {
			class = *p.lookup(p.typeName(false))
		} else {
			class = *p.integerClass()
		}
	case p.is("{"):
		class = *p.lookup("int")
	default:
		return p.lookup("enum " + name)
	}
	if class.Kind != schema.Integer {
		p.failf("an enumeration is not of integers")
	}
	class.Labels = p.labels()
	p.define("enum "+name, &class)
	return &class
}

func (p *parser) labels() (labels []schema.Label) {
	p.expect("{")
	for next := uint64(0); p.until("}"); {
		name, values := p.value(), schema.Range{Low: next, High: next}
		if p.accept("=") {
			values.Low = p.integer(p.value())
			if values.High = values.Low; p.accept("...") {
				values.High = p.integer(p.value())
			}
		}
		labels, next = append(labels, schema.Label{Name: name, Values: schema.Ranges{values}}), values.High+1
		if !p.is("}") {
			p.expect(",")
		}
	}
	return labels
}
