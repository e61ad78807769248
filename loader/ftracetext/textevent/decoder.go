package textevent

import (
	"bytes"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// locate returns the text of a field's value or name in a payload, and how it is
// spelled. The step is nil if the payload lacks it.
func (t *Type) locate(stored []byte, field int, byName bool) (*step, []byte) {
	if field < 0 || field >= len(t.fields) || len(stored) == 0 {
		return nil, nil
	}
	form := int(stored[0])
	if form >= formNoFields {
		return t.locatePair(byte(form), subjectOf(stored), field)
	}
	if form >= len(t.slots) || t.slots[form] == nil {
		return nil, nil
	}
	at := t.slots[form][field].value
	if named := t.slots[form][field].name; byName && named >= 0 {
		at = named
	}
	if at < 0 {
		return nil, nil
	}
	return &t.patterns[form].steps[at], t.patterns[form].captured(stored, at)
}

// Fields implements [model.Decoder].
func (t *Type) Fields() []model.Field { return t.fields }

// Value implements [model.Decoder].
func (t *Type) Value(stored []byte, field int) model.Value {
	if field >= 0 && field == t.chain {
		return chainValue(split(stored).frames)
	}
	switch s, text := t.locate(stored, field, false); {
	case s == nil:
		return model.Value{}
	case s.kind == state || s.kind == reportedState:
		return t.states.value(s.kind, text)
	case t.columns[field].names != nil:
		return t.columns[field].names.value(text)
	default:
		return s.shape.of(s.kind.value(text))
	}
}

func (t *Type) named(stored []byte, name string) model.Value {
	return t.Value(stored, t.fieldIndex(name))
}

// AppendName implements [model.NameDecoder].
func (t *Type) AppendName(dst, stored []byte, field int) []byte {
	s, text := t.locate(stored, field, true)
	switch {
	case s == nil:
		return dst
	case s.kind == state || s.kind == reportedState:
		return t.states.appendName(dst, s.kind, text)
	case t.columns[field].names != nil && guess(text).Kind() != model.KindText:
		return t.columns[field].names.appendName(dst, guess(text).Uint())
	case s.kind == symbol && !isAddress(text), s.kind == word && isSymbolWithOffset(text):
		function, _ := splitSymbol(text)
		return append(dst, function...)
	case s.kind == label, s.kind == character, t.columns[field].names != nil, s == &guessedHex && !isDecimal(text):
		return append(dst, label.value(text).Bytes()...)
	}
	return dst
}

func isSymbolWithOffset(text []byte) bool {
	return bytes.Contains(text, []byte("+0x")) && symbolLength(text) == len(text)
}

// Lacks implements [model.PartialDecoder].
func (t *Type) Lacks(name string) model.Lack {
	field := t.fieldIndex(name)
	if field < 0 {
		if slices.Contains(t.binary, name) && (t.isPaired || t.hasFitted()) || name == "callchain" && t.chain >= 0 {
			return model.LacksField
		}
		return model.LacksNothing
	}
	switch c := &t.columns[field]; {
	// A call chain gives a user frame's place as an offset, and not the sample's address.
	case t.Role == Sample && name == "ip" && slices.ContainsFunc(t.slots, func(s []slot) bool { return s != nil && s[field].value < 0 }):
		return model.LacksField
	case c.withoutPreemption:
		return model.LacksPreemption
	case t.name == "sched_switch" && name == "prev_state" && t.states&sawLetters != 0:
		return model.LacksOldPreemption
	case t.Role == Stack, t.name == "bprint" && name == "buf":
		return model.LacksNumber
	case c.names != nil:
	case c.byNameOnly && c.byNumberOnly:
		return model.LacksField
	case c.byNameOnly:
		return model.LacksNumber
	case c.byNumberOnly, c.byNumber && t.isNamedElsewhere(field):
		return model.LacksName
	}
	return model.LacksNothing
}

// isNamedElsewhere reports whether some pattern names a field that the matching ones give as a number alone.
func (t *Type) isNamedElsewhere(field int) bool {
	for _, slots := range t.slots {
		if slots != nil && slots[field].name >= 0 {
			return false
		}
	}
	return t.stepWhere(func(s *step) bool { return s.name == t.fields[field].Name && s.kind.isName() }) != nil
}

// stepWhere returns the first step of any pattern that passes a test, or nil.
func (t *Type) stepWhere(passes func(*step) bool) *step {
	for _, p := range t.patterns {
		for i := range p.steps {
			if passes(&p.steps[i]) {
				return &p.steps[i]
			}
		}
	}
	return nil
}

// AppendText implements [model.Decoder].
func (t *Type) AppendText(dst, stored []byte) []byte {
	p := split(stored)
	dst = append(dst, bytes.TrimSuffix(p.text, []byte("\n"))...)
	if t.Role == Sample && isChain(p.frames) {
		dst = appendLocations(dst, p.frames, "\n=> ")
	}
	return dst
}

// AppendFlags implements [model.Decoder].
func (t *Type) AppendFlags(dst, stored []byte) []byte { return append(dst, split(stored).flags...) }
