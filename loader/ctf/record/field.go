package record

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/model"
)

// ContextPrefix starts the name of a context's field. Without it the tid of the
// running task would pass for the tid that an event is about.
const ContextPrefix = "context."

// field is one slot of a payload.
type field struct {
	model.Field
	slot int
	// number is the class of a number or of an array's elements, and nil for text.
	number *schema.Class
	// element is set for an array.
	element model.Element
	// labels stands for the labels of a number, which take long to compare.
	labels *labelSet
	// quiet is set if an event's text leaves it out.
	quiet bool
}

// quietFields repeat a row's own columns, or are perf's bookkeeping.
var quietFields = map[string]bool{
	ContextPrefix + "tid": true, ContextPrefix + "vtid": true, ContextPrefix + "procname": true, ContextPrefix + "cpu_id": true,
	"perf_tid": true, "perf_cpu": true, "perf_id": true, "perf_stream_id": true, "perf_callchain_size": true,
	"common_type": true, "common_flags": true, "common_preempt_count": true, "common_pid": true,
}

func newField(n *node, at place) field {
	f := field{Field: model.Field{Name: strings.TrimPrefix(at.full, "."), Type: typeName(n)}, slot: n.slot}
	if at.scope != schema.Payload {
		f.Name = ContextPrefix + f.Name
	}
	// LTTng calls the length of a sequence x "_x_length".
	f.quiet = quietFields[f.Name] || strings.HasPrefix(at.name, "_") && strings.HasSuffix(at.name, "_length")
	switch {
	case n.isText():
	case n.Kind != schema.Array:
		f.number, f.labels = &n.Class, n.labels
	case n.children[0].isElement():
		element := n.children[0]
		f.labels = element.labels
		f.number, f.element = &element.Class, model.Element{Kind: kindOf(&element.Class), Size: 8}
		if element.isPacked() {
			f.element.Size, f.element.BigEndian = uint8(element.Bits/8), element.bigEndian
		}
	}
	return f
}

func typeName(n *node) string {
	switch {
	case n.isText():
		return "string"
	case n.Kind == schema.Array && n.Source != nil:
		return typeName(n.children[0]) + "[]"
	case n.Kind == schema.Array:
		return fmt.Sprintf("%s[%d]", typeName(n.children[0]), n.Length)
	case n.Kind == schema.Float:
		return fmt.Sprint("f", n.Bits)
	case n.Kind == schema.Struct:
		return "struct"
	case !n.isInteger():
		return "variant"
	case n.Signed:
		return fmt.Sprint("s", n.Bits)
	}
	return fmt.Sprint("u", n.Bits)
}

// kindOf keeps a signed number signed in any base, so that -1 is still -1.
func kindOf(class *schema.Class) model.Kind {
	switch {
	case class.Kind == schema.Float:
		return model.KindFloat
	case class.Signed:
		return model.KindInt
	case class.Base == 16:
		return model.KindAddress
	}
	return model.KindUint
}

func (f *field) stored(payload []byte) (value uint64, ok bool) {
	if f.slot+slotSize > len(payload) || payload[f.slot] == 0 {
		return 0, false
	}
	return binary.LittleEndian.Uint64(payload[f.slot+1:]), true
}

func (f *field) isScalar() bool { return f.number != nil && f.element.Size == 0 }

func (f *field) value(payload []byte) model.Value {
	stored, ok := f.stored(payload)
	switch {
	case !ok:
		return model.Value{}
	case !f.isScalar():
		start, size := stored>>32, stored&math.MaxUint32
		if start+size > uint64(len(payload)) {
			return model.Value{}
		}
		if f.number == nil {
			return model.TextValue(payload[start : start+size])
		}
		return model.ArrayValue(payload[start:start+size], f.element)
	case f.number.Kind == schema.Float:
		return floatValue(f.number.Bits, stored)
	case f.number.Signed:
		return model.IntValue(int64(stored))
	case f.number.Base == 16:
		return model.AddressValue(stored)
	}
	return model.UintValue(stored)
}

// appendNumber appends a number in its class's base, after its label if it has one.
func appendNumber(dst []byte, class *schema.Class, value uint64) []byte {
	if class.Kind == schema.Float {
		return floatValue(class.Bits, value).Append(dst)
	}
	if label := labelOf(class, value); label != nil {
		return append(appendDigits(append(append(dst, label.Name...), '('), class, value), ')')
	}
	return appendDigits(dst, class, value)
}

// labelOf returns the first label that a value has, or nil.
func labelOf(class *schema.Class, value uint64) *schema.Label {
	for i := range class.Labels {
		if class.Labels[i].Values.Contains(value) {
			return &class.Labels[i]
		}
	}
	return nil
}

func appendDigits(dst []byte, class *schema.Class, value uint64) []byte {
	switch unsigned := value & (1<<class.Bits - 1); {
	case class.Base == 16:
		return strconv.AppendUint(append(dst, "0x"...), unsigned, 16)
	case class.Base == 8 && unsigned != 0:
		return strconv.AppendUint(append(dst, '0'), unsigned, 8)
	case class.Base == 2:
		return strconv.AppendUint(append(dst, "0b"...), unsigned, 2)
	case class.Signed:
		return strconv.AppendInt(dst, int64(value), 10)
	}
	return strconv.AppendUint(dst, value, 10)
}

// floatValue returns a float of any other size than these three as its bits.
func floatValue(size, bits uint64) model.Value {
	switch size {
	case 16:
		return model.Float32Value(halfFloat(uint16(bits)))
	case 32:
		return model.Float32Value(math.Float32frombits(uint32(bits)))
	case 64:
		return model.FloatValue(math.Float64frombits(bits))
	}
	return model.AddressValue(bits)
}

// halfFloat widens IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
func halfFloat(bits uint16) float32 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	magnitude := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		magnitude = math.Inf(1)
	case exponent == 0x1f:
		magnitude = math.NaN()
	}
	return float32(math.Copysign(magnitude, float64(int16(bits))))
}
