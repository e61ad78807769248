package textevent

import (
	"bytes"
	"encoding/binary"

	"github.com/tracefin/tracefin/model"
)

// payload is what is stored of an event, after a header of its form and lengths.
// Facts are what other lines tell of the event. Where there are any, the fields
// are in them and not in the text.
type payload struct {
	form byte
	// starts holds a pattern's captures, so that reading a field needs no match.
	starts, flags, facts, text []byte
}

const headerSize = 5

var order = binary.LittleEndian

func appendPayload(dst []byte, form byte, starts []uint16, flags, facts, text []byte) []byte {
	dst = order.AppendUint16(append(dst, form, byte(2*len(starts)), byte(len(flags))), uint16(len(facts)))
	for _, start := range starts {
		dst = order.AppendUint16(dst, start)
	}
	return append(append(append(dst, flags...), facts...), text...)
}

func split(stored []byte) payload {
	if len(stored) >= headerSize {
		flags := headerSize + int(stored[1])
		facts := flags + int(stored[2])
		if text := facts + int(order.Uint16(stored[3:])); text <= len(stored) {
			return payload{stored[0], stored[headerSize:flags], stored[flags:facts], stored[facts:text], stored[text:]}
		}
	}
	return payload{form: formNoFields}
}

// values reads the fields of one payload.
type values struct {
	of              *Type
	form            int
	starts, subject []byte
}

func (t *Type) valuesOf(stored []byte) values {
	p := split(stored)
	v := values{of: t, form: int(p.form), starts: p.starts, subject: p.text}
	if len(p.facts) > 0 {
		v.subject = p.facts
	}
	if v.form < formNoFields && (v.form >= len(t.steps) || t.steps[v.form] == nil || len(v.starts) != 2*len(t.patterns[v.form].steps)) {
		v.form = formNoFields
	}
	return v
}

func (v *values) captured(step int) model.Value {
	start, end := int(order.Uint16(v.starts[2*step:])), len(v.subject)
	if next := v.starts[2*step+2:]; len(next) > 0 {
		end = min(end, int(order.Uint16(next)))
	}
	return v.of.patterns[v.form].steps[step].kind.value(v.subject[min(start, end):end])
}

func (v *values) named(name string) model.Value { return v.at(v.of.fieldIndex(name)) }

func (v *values) at(field int) (value model.Value) {
	if field < 0 || field >= len(v.of.fields) {
		return value
	}
	switch wanted := v.of.fields[field].Name; v.form {
	case formNoFields:
	case formPairs:
		eachPair(v.subject, func(name, text []byte) bool {
			if string(name) == wanted {
				value = pairValue(wanted, text)
			}
			return value.Kind() == model.KindNone
		})
	case formArguments:
		eachArgument(v.subject, func(name, text []byte) bool {
			if string(name) == wanted {
				value = hexadecimal.value(text)
			}
			return value.Kind() == model.KindNone
		})
	default:
		if step := v.of.steps[v.form][field]; step >= 0 {
			value = v.captured(step)
		}
	}
	return value
}

// Fields implements [model.Decoder].
func (t *Type) Fields() []model.Field { return t.fields }

// Value implements [model.Decoder].
func (t *Type) Value(stored []byte, field int) model.Value {
	v := t.valuesOf(stored)
	return v.at(field)
}

// AppendText implements [model.Decoder].
func (t *Type) AppendText(dst, stored []byte) []byte {
	return append(dst, bytes.TrimSuffix(split(stored).text, []byte("\n"))...)
}

// AppendFlags implements [model.Decoder].
func (t *Type) AppendFlags(dst, stored []byte) []byte { return append(dst, split(stored).flags...) }
