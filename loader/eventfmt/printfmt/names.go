package printfmt

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// entry is one { value, "name" } of a table.
type entry struct {
	value *operand
	name  string
}

// entries compiles a table up to the entry with no name. It leaves out those
// whose value is not known, so that their numbers show.
func (c *compiler) entries(table []*cexpr.Node, unknown unknownNames) []entry {
	defer func(outer unknownNames) { c.unknownNames = outer }(c.unknownNames)
	c.unknownNames = unknown
	var list []entry
	for _, node := range table {
		if node.Kind != cexpr.List {
			c.fail("a table of names is not spelled out")
		}
		if len(node.Args) < 2 {
			break
		}
		name, named := c.attempt(node.Args[1])
		if named && name.text == nil {
			break
		}
		if value, ok := c.attempt(node.Args[0]); ok && named && name.constant && value.constant && value.number != nil {
			list = append(list, entry{value, name.literal})
		}
	}
	return list
}

type namedValue struct {
	value uint64
	name  string
}

// flags compiles __print_flags: the names of the masks that are set, then any
// bits that remain.
func (c *compiler) flags(x, separator *operand, table []*cexpr.Node) *operand {
	if !separator.constant {
		return c.fail("the separator of flags is not constant")
	}
	var masks []namedValue
	// As in trace-cmd, the first "1 << ENUMERATOR" of unknown value names bit 0.
	for _, e := range c.entries(table, unknownIsZero) {
		if mask := c.bits(e.value).value; mask != 0 {
			masks = append(masks, namedValue{mask, e.name})
		}
	}
	number, between := c.bits(x).number, separator.literal
	c.spend(len(between) / 16 * len(masks))
	return &operand{text: func(dst, payload []byte) []byte {
		rest, before := number(payload), ""
		for i := 0; i < len(masks) && rest != 0; i++ {
			if mask := &masks[i]; rest&mask.value == mask.value {
				dst = append(append(dst, before...), mask.name...)
				rest, before = rest&^mask.value, between
			}
		}
		if rest != 0 {
			dst = printf.AppendAddress(append(dst, before...), rest)
		}
		return dst
	}}
}

// symbolic compiles __print_symbolic: the first name for the value, or else its number.
func (c *compiler) symbolic(x *operand, table []*cexpr.Node) *operand {
	t := c.number(x).typ.Type
	// Comparing in the value's promoted width finds -1 whether or not either side is signed.
	width := t.Promoted().Unsigned()
	var names []namedValue
	for _, e := range c.entries(table, unknownIsError) {
		n := e.value.value
		if width.Wrap(n) == n || (ctype.Type{Size: width.Size, Signed: true}).Wrap(n) == n {
			names = append(names, namedValue{width.Wrap(n), e.name})
		}
	}
	slices.SortStableFunc(names, func(a, b namedValue) int { return cmp.Compare(a.value, b.value) })
	values := make([]uint64, len(names))
	for i := range names {
		values[i] = names[i].value
	}
	number := c.number(x).number
	return &operand{text: func(dst, payload []byte) []byte {
		n := number(payload)
		if i, ok := slices.BinarySearch(values, width.Wrap(n)); ok {
			return append(dst, names[i].name...)
		}
		return printf.AppendAddress(dst, t.Unsigned().Wrap(n))
	}}
}
