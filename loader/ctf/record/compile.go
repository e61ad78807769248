package record

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// node is one use of a field class.
type node struct {
	schema.Class
	name string
	// alignMask is the alignment less one.
	alignMask uint64
	bigEndian bool
	// plain is set for a number of a fixed size with its bits in the usual order.
	plain bool
	role  schema.Role
	// register is where an integer is kept for later fields, and source where an
	// array's length or a variant's selector was.
	register, source int
	// slot is the field's offset in a payload, or noSlot.
	slot int
	when schema.Ranges
	// labels is nil unless the integer has some.
	labels *labelSet
	// children are the members, the options, or the one element.
	children []*node
}

const (
	noSlot = -1
	// maxNodes bounds what nested aliases can multiply to.
	maxNodes = 1 << 19
	maxAlign = 1 << 30
	maxPath  = 4096
	// bytesPerNode is how much of a name or a table counts as one more node.
	bytesPerNode = 256
	// maxRanges bounds what is searched for one value's label or option.
	maxRanges = 1 << 16
)

var errTooManyFields = fmt.Errorf("it declares fields over the limit of %d", maxNodes)

// shared is what the compilers of one trace have in common.
type shared struct {
	trace                *schema.Trace
	nodes, mostRegisters int
	labels               map[*schema.Label]*labelSet
}

// compiler makes the nodes of some scopes that are read one after another.
type compiler struct {
	*shared
	names     *names
	registers int
	fields    []field
	// clock is the first that a timestamp named.
	clock string
	err   error
}

// fork returns a compiler for one of the things that may follow.
func (c *compiler) fork() compiler {
	forked := *c
	forked.names, forked.fields = &names{outer: c.names}, slices.Clip(c.fields)
	c.nodes += 1 + len(c.fields)
	return forked
}

func (c *compiler) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *compiler) scope(scope schema.Scope, class *schema.Class) *node {
	if class == nil {
		return nil
	}
	return c.compile(class, place{scope: scope, shown: scope >= schema.CommonContext})
}

func (c *compiler) compile(class *schema.Class, at place) *node {
	n := &node{Class: *class, name: at.name, slot: noSlot, alignMask: max(class.Align, 1) - 1}
	switch c.nodes += 1 + 3*len(at.full)/bytesPerNode; {
	case c.nodes+len(class.Members) > maxNodes:
		c.nodes += len(class.Members)
		c.failf("%w", errTooManyFields)
	case at.depth > schema.MaxDepth:
		c.failf("fields are nested over the limit of %d deep", schema.MaxDepth)
	case len(at.full) > maxPath:
		c.failf("a field's path is over the limit of %d bytes", maxPath)
	case bits.OnesCount64(class.Align) > 1 || class.Align > maxAlign:
		c.failf("%.40q has an alignment of %d bits", at.name, class.Align)
	}
	if c.err != nil {
		return n
	}
	switch class.Kind {
	case schema.Struct:
		for _, member := range class.Members {
			if n.adopt(c.compile(member.Class, at.member(member.Name))); c.err != nil {
				break
			}
		}
		return n
	case schema.Variant, schema.Optional:
		c.variant(n, at)
		return n
	case schema.Array:
		if class.Source != nil {
			n.source = c.resolve(class.Source, at).register
		}
		n.adopt(c.compile(class.Element, at.element()))
	case schema.Integer, schema.Varint, schema.Float:
		if class.Bits > 64 && class.Bits%8 == 0 {
			return c.compile(asBytes(class), at)
		}
		c.number(n, at)
	}
	if at.shown && c.err == nil {
		n.slot = len(c.fields) * slotSize
		c.fields = append(c.fields, newField(n, at))
	}
	return n
}

func (n *node) adopt(child *node) {
	n.children, n.alignMask = append(n.children, child), max(n.alignMask, child.alignMask)
}

// asBytes stands in for a number that is too wide for a value.
func asBytes(class *schema.Class) *schema.Class {
	return &schema.Class{
		Kind: schema.Array, Align: class.Align, Length: class.Bits / 8, Element: &schema.Class{Bits: 8, Order: class.Order, Base: 16},
	}
}

func (c *compiler) number(n *node, at place) {
	if n.Bits == 0 || n.Bits > 64 {
		c.failf("%.40q has a size of %d bits", at.name, n.Bits)
	}
	n.plain = n.Kind != schema.Varint && !n.Reversed
	n.bigEndian = n.Order == schema.BigEndian || n.Order == schema.Native && c.trace.BigEndian
	if n.role = c.roleOf(&n.Class, at); n.role == schema.Timestamp && c.clock == "" {
		c.clock = n.Clock
	}
	n.labels = c.labelsOf(&n.Class, at)
	c.bind(n, at)
}

func (c *compiler) variant(n *node, at place) {
	n.alignMask = 0
	if n.Source == nil {
		c.failf("the variant %.40q has no selector", at.name)
		return
	}
	selector := c.resolve(n.Source, at)
	n.source = selector.register
	var labelled map[string]schema.Ranges
	if selector.labels != nil {
		labelled = selector.labels.byName
	}
	for i, member := range n.Members {
		if c.err != nil {
			return
		}
		name := member.Name
		if name == "" && n.Kind == schema.Variant {
			name = fmt.Sprint("option", i)
		}
		option := c.compile(member.Class, at.option(name))
		for _, when := range []schema.Ranges{member.When, labelled[name], labelled["_"+name]} {
			if option.when == nil {
				option.when = when
			}
		}
		n.children = append(n.children, option)
	}
}
