package textevent

import (
	"bytes"
	"encoding/binary"

	"github.com/tracefin/tracefin/model"
)

// payload is what is stored of an event: a header of the form and two lengths,
// then the flags, the facts and the text. Facts are what other lines tell of the
// event. Where there are any, the fields are in them and not in the text.
type payload struct {
	form               byte
	flags, facts, text []byte
}

const headerSize = 4

func appendPayload(dst []byte, form byte, flags, facts, text []byte) []byte {
	dst = binary.LittleEndian.AppendUint16(append(dst, form, byte(len(flags))), uint16(len(facts)))
	return append(append(append(dst, flags...), facts...), text...)
}

func split(stored []byte) payload {
	if len(stored) >= headerSize {
		facts := headerSize + int(stored[1])
		if text := facts + int(binary.LittleEndian.Uint16(stored[2:])); text <= len(stored) {
			return payload{stored[0], stored[headerSize:facts], stored[facts:text], stored[text:]}
		}
	}
	return payload{form: formNoFields}
}

// values reads several fields of a payload for the cost of one match.
type values struct {
	of      *Type
	form    int
	subject []byte
	found   captures
}

func (v *values) read(of *Type, stored []byte) {
	p := split(stored)
	if v.of, v.form, v.subject = of, int(p.form), p.text; len(p.facts) > 0 {
		v.subject = p.facts
	}
	if v.form < formNoFields && (v.form >= len(of.steps) || of.steps[v.form] == nil || !of.patterns[v.form].matches(v.subject, &v.found)) {
		v.form = formNoFields
	}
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
			value = v.of.patterns[v.form].steps[step].kind.value(v.found.of(v.subject, step))
		}
	}
	return value
}

// Fields implements [model.Decoder].
func (t *Type) Fields() []model.Field { return t.fields }

// Value implements [model.Decoder].
func (t *Type) Value(stored []byte, field int) model.Value {
	var v values
	v.read(t, stored)
	return v.at(field)
}

// AppendText implements [model.Decoder].
func (t *Type) AppendText(dst, stored []byte) []byte {
	return append(dst, bytes.TrimSuffix(split(stored).text, []byte("\n"))...)
}

// AppendFlags implements [model.Decoder].
func (t *Type) AppendFlags(dst, stored []byte) []byte { return append(dst, split(stored).flags...) }
