package textevent

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// A text that fits no pattern comes from another kernel, a vendor's event or a raw
// report. Its pairs are read as the patterns spell them, and failing that by their looks.

// The spellings of the pairs that no pattern tells of.
var (
	guessed     = step{kind: word}
	guessedHex  = step{kind: hexadecimal, shape: shapeNames["address"]}
	guessedText = step{kind: phrase}
	argument    = step{kind: hexadecimal}
)

// hexEvidence tells from all the values of a field whether it is hexadecimal with no 0x.
type hexEvidence uint8

const (
	sawOther hexEvidence = 1 << iota
	sawDigitsOnly
	sawLettersAndDigits
	// sawProof is a value that hardly anything else would be.
	sawProof
)

func (e *hexEvidence) learn(text []byte) {
	digits, isWide := span(text, 0, isDigit), len(text) == 8 || len(text) == 16
	switch hasDigit := bytes.ContainsAny(text, "0123456789"); {
	case len(text) == 0 || len(text) > 16 || span(text, 0, isHex) < len(text):
		*e |= sawOther
	case isWide && (text[0] == '0' || digits < len(text)), digits < len(text) && hasDigit && len(text) >= 4:
		*e |= sawProof
	case digits == len(text):
		*e |= sawDigitsOnly
	case hasDigit:
		*e |= sawLettersAndDigits
	}
}

func (e hexEvidence) isHex() bool {
	const mixed = sawDigitsOnly | sawLettersAndDigits
	return e&sawOther == 0 && (e&sawProof != 0 || e&mixed == mixed)
}

// isRaw reports whether a text is pairs that are named as the binary fields are, from the first on.
func (t *Type) isRaw(text []byte) bool {
	if len(t.binary) == 0 || !bytes.HasPrefix(bytes.TrimPrefix(text, []byte("[FAILED TO PARSE] ")), []byte(t.binary[0]+"=")) {
		return false
	}
	raw := t.patterns != nil
	eachPair(text, func(name, _ []byte) bool {
		raw = raw && slices.ContainsFunc(t.binary, func(field string) bool { return field == string(name) })
		return raw
	})
	return raw
}

func (t *Type) learnPairs(form byte, text []byte) {
	t.isPaired = true
	count := 0
	eachOfForm(form, text, func(key, value []byte) bool {
		field := count
		if field >= len(t.columns) || t.keyOf(form, field) != string(key) {
			field = t.fieldOfKey(form, key)
		}
		if field >= 0 {
			c, trimmed := &t.columns[field], trimPair(value)
			if c.hint == nil && c.hex&sawOther == 0 {
				c.hex.learn(trimmed)
			}
			switch {
			case bytes.HasPrefix(trimmed, []byte("ARRAY[")): // A raw report's bytes, in an order that it does not tell.
				c.byNameOnly, c.byNumberOnly = true, true
			case c.hint != nil && c.hint.kind.isName():
				c.sawName(c.hint.kind, trimmed)
			case form == formPairs && t.system == "syscalls" && guess(trimmed).Kind() == model.KindText:
				c.byNameOnly = true
			}
		}
		count++
		return count < maxFields
	})
}

func eachOfForm(form byte, text []byte, visit func(key, value []byte) bool) {
	if form == formArguments {
		eachArgument(text, visit)
	} else if form != formNoFields {
		eachPair(text, visit)
	}
}

func (t *Type) keyOf(form byte, field int) string {
	if form == formPairs || t.columns[field].key == "" {
		return t.columns[field].key
	}
	return t.fields[field].Name
}

// fieldOfKey returns the field that a pair holds, which it adds if need be, or -1.
func (t *Type) fieldOfKey(form byte, key []byte) int {
	for field := range t.columns {
		if t.keyOf(form, field) == string(key) {
			return field
		}
	}
	name := string(key)
	hint := t.stepWhere(func(s *step) bool { return form == formPairs && s.key() == name })
	switch {
	case hint == nil:
		hint = t.stepWhere(func(s *step) bool { return s.name == name })
	case hint.name != "":
		name = hint.name
	case slices.Contains(t.binary, name):
		return -1 // The kernel prints something else under the field's name.
	default:
		hint = nil
	}
	spelled := word
	if hint != nil {
		spelled = hint.kind
	}
	field := t.addField(name, spelled)
	if field >= 0 && t.columns[field].key == "" {
		t.columns[field].key, t.columns[field].hint = string(key), hint
	}
	return field
}

// key returns the name before the step's "=", or "".
func (s *step) key() string {
	text, isPair := strings.CutSuffix(s.before, "=")
	if !isPair {
		return ""
	}
	return text[strings.LastIndexFunc(text, func(r rune) bool { return r > 0x7f || !isName(byte(r)) })+1:]
}

func (t *Type) locatePair(form byte, subject []byte, field int) (spelling *step, text []byte) {
	wanted, c := t.keyOf(form, field), &t.columns[field]
	found := false
	eachOfForm(form, subject, func(key, value []byte) bool {
		text, found = value, string(key) == wanted
		return !found
	})
	switch {
	case !found:
		return nil, nil
	case form == formArguments:
		return &argument, text
	case c.hint != nil && c.hint.kind == taskName, strings.HasSuffix(wanted, "comm"):
		return &guessedText, bytes.TrimRight(text, " ,") // A task may well be called "42".
	}
	switch text = trimPair(text); {
	case len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"':
		return &guessedText, text[1 : len(text)-1]
	case c.hint == nil && c.hex.isHex():
		return &guessedHex, text
	case c.hint == nil, c.hint.kind.isName() && guess(text).Kind() != model.KindText:
		return &guessed, text
	case c.hint.kind.isFree(), c.hint.kind.measure(text) == len(text):
		return c.hint, text
	}
	return &guessed, text
}
