package model

import "sync"

// nameBuffers lends space for a name, which escapes through the decoder's interface.
var nameBuffers = sync.Pool{New: func() any { return new([]byte) }}

// readsName reports whether the comparison can hold of a name, such as "D".
func (c *filterComparison) readsName() bool {
	return c.operator.isPattern() || !c.operator.needsNumbers() && c.hasText
}

// holdsForNamed tests a field by its value and by its name. "==" and "~" are true
// if either fits, and their opposites if neither does.
func (c *filterComparison) holdsForNamed(v *Value, decoder NameDecoder, payload []byte, field int) bool {
	buffer, _ := nameBuffers.Get().(*[]byte)
	defer nameBuffers.Put(buffer)
	*buffer = decoder.AppendName((*buffer)[:0], payload, field)
	switch name := *buffer; {
	case len(name) == 0:
		return c.holdsForValue(v)
	case c.operator == opNotEqual:
		return holdsForText(c, name) && (v.Kind() != KindText || c.holdsForValue(v))
	case c.operator == opNotMatch:
		return holdsForText(c, name) && c.holdsForValue(v)
	default:
		return holdsForText(c, name) || c.holdsForValue(v)
	}
}
