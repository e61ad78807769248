package perfetto

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// The fields that decoding adds to an event's own.
const (
	symbolField = 1<<29 - 1
	flagsField  = symbolField - 1
)

// fieldKind says how a field is read.
type fieldKind uint8

const (
	// anyKind goes by the wire.
	anyKind fieldKind = iota
	int32Kind
	int64Kind
	uintKind
	addressKind
	floatKind
	textKind
	lineKind
	symbolKind
	deviceKind
	arrayKind
	softirqKind
	handledKind
)

var fieldKinds = map[string]struct {
	kind     fieldKind
	declared string
}{
	"any": {anyKind, "unknown"}, "i": {int32Kind, "int"}, "l": {int64Kind, "s64"}, "u": {uintKind, "u64"}, "x": {addressKind, "u64"},
	"float": {floatKind, "double"}, "s": {textKind, "char[]"}, "line": {lineKind, "char[]"}, "symbol": {symbolKind, "void *"},
	"dev": {deviceKind, "dev_t"}, "array": {arrayKind, "u64[]"}, "softirq": {softirqKind, "unsigned int"}, "handled": {handledKind, "int"},
}

var softirqNames = []string{"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU"}

// eventDecoder is the [model.NameDecoder] of an event whose payload is its message.
type eventDecoder struct {
	fields  []model.Field
	numbers []uint32
	kinds   []fieldKind
	text    []textPart
}

// textPart is some words and then perhaps a field.
type textPart struct {
	words string
	field int
	// raw is set to show the field's number rather than its name.
	raw bool
}

func (d *eventDecoder) add(name string, number uint32, kind string) {
	d.fields = append(d.fields, model.Field{Name: name, Type: fieldKinds[kind].declared})
	d.numbers, d.kinds = append(d.numbers, number), append(d.kinds, fieldKinds[kind].kind)
}

func newKnownDecoder(known knownEvent) *eventDecoder {
	d := &eventDecoder{}
	for i, field := range strings.Fields(known.fields) {
		if name, kind, isUsed := strings.Cut(field, ":"); isUsed {
			d.add(name, uint32(i+1), kind)
		}
	}
	for rest := known.text; rest != ""; {
		words, after, _ := strings.Cut(rest, "{")
		name, after, _ := strings.Cut(after, "}")
		name, raw := strings.CutPrefix(name, "#")
		d.text, rest = append(d.text, textPart{words, slices.IndexFunc(d.fields, func(f model.Field) bool { return f.Name == name }), raw}), after
	}
	return d
}

func (d *eventDecoder) Fields() []model.Field { return d.fields }

func (d *eventDecoder) Value(payload []byte, field int) model.Value {
	if field < 0 || field >= len(d.fields) {
		return model.Value{}
	}
	for c, number := (cursor{data: payload}), d.numbers[field]; c.next(); {
		if c.number() == number {
			return valueOf(&c, d.kinds[field])
		}
	}
	return model.Value{}
}

// valueOf reads the field that a cursor is at.
func valueOf(c *cursor, kind fieldKind) model.Value {
	switch wire := c.tag & 7; {
	case kind == arrayKind:
		return arrayOf(*c)
	case wire == bytesOf && kind == lineKind:
		return model.TextValue(bytes.TrimRight(c.bytes(), "\n\x00"))
	case wire == bytesOf:
		return model.TextValue(c.bytes())
	case kind == floatKind && wire == fixed32:
		return model.Float32Value(math.Float32frombits(uint32(c.value)))
	case kind == floatKind:
		return model.FloatValue(math.Float64frombits(c.value))
	}
	switch kind {
	case int32Kind, handledKind:
		return model.IntValue(int64(int32(c.value)))
	case uintKind, softirqKind:
		return model.UintValue(c.value)
	case addressKind:
		return model.AddressValue(c.value)
	case symbolKind:
		if name := bytesIn(c.data[c.at:], symbolField); name != nil {
			return model.TextValue(name)
		}
		return model.AddressValue(c.value)
	case deviceKind:
		// Perfetto stores what makedev makes, and the kernel has twenty bits of minor.
		major, minor := c.value>>8&0xfff|c.value>>32&^0xfff, c.value&0xff|c.value>>12&0xffffff00
		return model.UintValue(major<<20 | minor)
	}
	return model.IntValue(int64(c.value))
}

func arrayOf(c cursor) model.Value {
	numbers := c.appendNumbers(make([]uint64, 0, 8))
	for first := c.number(); c.next(); {
		if c.number() == first {
			numbers = c.appendNumbers(numbers)
		}
	}
	data := make([]byte, 0, 8*len(numbers))
	for _, n := range numbers {
		data = order.AppendUint64(data, n)
	}
	return model.ArrayValue(data, model.Element{Kind: model.KindAddress, Size: 8})
}

func (d *eventDecoder) AppendName(dst, payload []byte, field int) []byte {
	value := d.Value(payload, field)
	if value.Kind() == model.KindNone {
		return dst
	}
	return appendName(dst, value, d.kinds[field])
}

func appendName(dst []byte, value model.Value, kind fieldKind) []byte {
	switch {
	case kind == symbolKind:
		return append(dst, value.Bytes()...)
	case kind == deviceKind:
		return strconv.AppendUint(append(strconv.AppendUint(dst, value.Uint()>>20, 10), ','), value.Uint()&(1<<20-1), 10)
	case kind == softirqKind && value.Uint() < uint64(len(softirqNames)):
		return append(dst, softirqNames[value.Uint()]...)
	case kind == handledKind && value.Int() == 0:
		return append(dst, "unhandled"...)
	case kind == handledKind:
		return append(dst, "handled"...)
	}
	return dst
}

func appendShown(dst []byte, value model.Value, kind fieldKind) []byte {
	if named := appendName(dst, value, kind); len(named) > len(dst) {
		return named
	}
	return value.Append(dst)
}

func (d *eventDecoder) AppendText(dst, payload []byte) []byte {
	for _, part := range d.text {
		dst = append(dst, part.words...)
		if value := d.Value(payload, part.field); part.raw {
			dst = value.Append(dst)
		} else if value.Kind() != model.KindNone {
			dst = appendShown(dst, value, d.kinds[part.field])
		}
	}
	if d.text != nil {
		return dst
	}
	// Going by the payload also shows the fields that a later Perfetto has added.
	start, hasSymbol := len(dst), false
	for c := (cursor{data: payload}); c.next() && c.number() < flagsField; {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		kind := anyKind
		if i := slices.Index(d.numbers, c.number()); i >= 0 {
			dst, kind = append(dst, d.fields[i].Name...), d.kinds[i]
		} else {
			dst = strconv.AppendUint(append(dst, 'f'), uint64(c.number()), 10)
		}
		if kind == symbolKind && hasSymbol {
			kind = addressKind // A search for each would take quadratic time.
		}
		dst, hasSymbol = appendShown(append(dst, '='), valueOf(&c, kind), kind), hasSymbol || kind == symbolKind
	}
	return dst
}

func (*eventDecoder) AppendFlags(dst, payload []byte) []byte { return appendAddedFlags(dst, payload) }

func appendAddedFlags(dst, payload []byte) []byte {
	for c := (cursor{data: payload}); c.next(); {
		if c.tag == flagsField<<3|varint {
			return appendFlags(dst, int16(uint8(c.value)))
		}
	}
	return dst
}

// genericDecoder is the [model.Decoder] of an event that spells out its fields' names.
type genericDecoder struct{ fields []model.Field }

const genericField = 2<<3 | bytesOf

func readGenericField(field []byte) (name []byte, value model.Value) {
	for c := (cursor{data: field}); c.next(); {
		switch c.tag {
		case 1<<3 | bytesOf:
			name = c.bytes()
		case 3<<3 | bytesOf:
			value = model.TextValue(c.bytes())
		case 4<<3 | varint:
			value = model.IntValue(int64(c.value))
		case 5<<3 | varint:
			value = model.UintValue(c.value)
		}
	}
	return name, value
}

func (d *genericDecoder) Fields() []model.Field { return d.fields }

func (d *genericDecoder) Value(payload []byte, field int) model.Value {
	for c := (cursor{data: payload}); field >= 0 && field < len(d.fields) && c.next(); {
		if name, value := readGenericField(c.bytes()); c.tag == genericField && string(name) == d.fields[field].Name {
			return value
		}
	}
	return model.Value{}
}

func (*genericDecoder) AppendText(dst, payload []byte) []byte {
	start := len(dst)
	for c := (cursor{data: payload}); c.next(); {
		if name, value := readGenericField(c.bytes()); c.tag == genericField {
			if len(dst) > start {
				dst = append(dst, ' ')
			}
			dst = value.Append(append(append(dst, name...), '='))
		}
	}
	return dst
}

func (*genericDecoder) AppendFlags(dst, payload []byte) []byte { return appendAddedFlags(dst, payload) }
