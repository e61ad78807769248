package record

import (
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// place is where a field lies.
type place struct {
	scope schema.Scope
	name  string
	// full is its path, such as ".v.extended.id". The path in short leaves out
	// the options of variants, as CTF 2 does.
	full, short string
	depth       int
	// shown is set if it is one of the event's fields in its own right.
	shown bool
}

func (p place) member(name string) place {
	p.name, p.full, p.short, p.depth = name, p.full+"."+name, p.short+"."+name, p.depth+1
	return p
}

func (p place) option(name string) place {
	if p.depth++; name != "" {
		p.name, p.full = name, p.full+"."+name
	}
	return p
}

func (p place) element() place {
	p.depth, p.shown = p.depth+1, false
	return p
}

// names finds the integers compiled so far.
type names struct {
	outer    *names
	integers map[path]*node
}

type path struct {
	scope schema.Scope
	text  string
}

func (ns *names) find(scope schema.Scope, text string) *node {
	for ; ns != nil; ns = ns.outer {
		if n := ns.integers[path{scope, text}]; n != nil {
			return n
		}
	}
	return nil
}

// bind gives an integer a register. Its namesakes in a variant's other options
// share it, since one location may lead to any of them.
func (c *compiler) bind(n *node, at place) {
	if namesake := c.names.find(at.scope, at.short); namesake != nil {
		n.register = namesake.register
	} else {
		n.register = c.registers
		c.registers++
		c.mostRegisters = max(c.mostRegisters, c.registers)
	}
	if c.names.integers == nil {
		c.names.integers = map[path]*node{}
	}
	c.names.integers[path{at.scope, at.short}], c.names.integers[path{at.scope, at.full}] = n, n
}

// resolve returns the integer that a field refers to. It never returns nil.
func (c *compiler) resolve(location *schema.Location, from place) *node {
	wanted := "." + strings.Join(location.Path, ".")
	c.nodes += (1 + from.depth) * (len(wanted) + len(from.short)) / bytesPerNode
	found := c.names.find(location.Scope, wanted)
	if location.Scope == schema.Relative {
		around := from.short
		for up := 0; found == nil && around != ""; up++ {
			if around = around[:strings.LastIndexByte(around, '.')]; up >= location.Up {
				found = c.names.find(from.scope, around+wanted)
			}
		}
		for scope := from.scope - 1; found == nil && scope >= schema.PacketHeader; scope-- {
			found = c.names.find(scope, wanted)
		}
	}
	if found == nil {
		c.failf("%.40q depends on %.40q, which is not an earlier integer", from.name, wanted[1:])
		return &node{}
	}
	return found
}
