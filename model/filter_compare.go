package model

import "github.com/tracefin/tracefin/internal/filtersyntax"

// filterSubject is what stands on the left of a comparison.
type filterSubject uint8

const (
	subjectField filterSubject = iota
	subjectEvent
	subjectStream
	subjectComm
	subjectCPU
	subjectPID
)

func (s filterSubject) isText() bool {
	return s == subjectEvent || s == subjectStream || s == subjectComm
}

func (s filterSubject) isNumber() bool { return s == subjectCPU || s == subjectPID }

type filterOperator uint8

const (
	opEqual filterOperator = iota
	opNotEqual
	opMatch
	opNotMatch
	opLess
	opAtMost
	opGreater
	opAtLeast
	opBits
	// opOneOf has no sign: it stands for many "==" on one subject.
	opOneOf
)

func (o filterOperator) isPattern() bool { return o == opMatch || o == opNotMatch }

func (o filterOperator) needsNumbers() bool { return opLess <= o && o <= opBits }

// filterComparison is one "name operator value". The value is kept as text and
// as a number, since one name can be text in one event and a number in another.
type filterComparison struct {
	subject  filterSubject
	operator filterOperator
	// isNumber is set for an integer, and isFraction for any other number.
	isNumber, isFraction bool
	// hasText is set if any of the values is no integer.
	hasText  bool
	number   filterNumber
	fraction float64
	text     string
	// field is the name of a subjectField.
	field string
	// texts and numbers are the values of opOneOf.
	texts   map[string]bool
	numbers map[filterNumber]bool
}

// admit makes an equality true also for the values of another.
func (c *filterComparison) admit(other *filterComparison) {
	if c.operator == opEqual {
		c.operator, c.texts, c.numbers = opOneOf, map[string]bool{}, map[filterNumber]bool{}
		c.addValue(c)
	}
	c.addValue(other)
}

func (c *filterComparison) addValue(from *filterComparison) {
	c.texts[from.text], c.hasText = true, c.hasText || from.hasText
	if from.isNumber {
		c.numbers[from.number] = true
	}
}

func (c *filterComparison) holdsForValue(v *Value) bool {
	switch v.Kind() {
	case KindInt, KindUint, KindAddress:
		if c.isFraction {
			return c.holdsForFloat(*v)
		}
		return c.holdsForNumber(v.Kind(), v.number)
	case KindFloat:
		return c.holdsForFloat(*v)
	case KindText:
		return holdsForText(c, v.data)
	case KindArray:
		return c.holdsForElement(*v)
	default:
		return false
	}
}

func (c *filterComparison) holdsForElement(array Value) bool {
	for i := range array.Len() {
		element := array.Index(i)
		if element.Kind() == KindFloat || c.isFraction {
			if c.holdsForFloat(element) {
				return true
			}
		} else if c.holdsForNumber(element.Kind(), element.number) {
			return true
		}
	}
	return false
}

func (c *filterComparison) holdsForNumber(kind Kind, bits uint64) bool {
	n := filterNumber{bits, kind == KindInt && int64(bits) < 0}
	switch c.operator {
	case opEqual:
		return c.isNumber && n == c.number
	case opNotEqual:
		return c.isNumber && n != c.number
	case opLess:
		return n.less(c.number)
	case opAtMost:
		return !c.number.less(n)
	case opGreater:
		return c.number.less(n)
	case opAtLeast:
		return !n.less(c.number)
	case opBits:
		return bits&c.number.bits != 0
	case opOneOf:
		return c.numbers[n]
	default:
		var digits [len("-9223372036854775808")]byte
		return holdsForText(c, Value{shape: uint32(kind), number: bits}.Append(digits[:0]))
	}
}

func holdsForText[Text string | []byte](c *filterComparison, text Text) bool {
	switch c.operator {
	case opEqual:
		return string(text) == c.text
	case opNotEqual:
		return string(text) != c.text
	case opMatch:
		return filtersyntax.Glob(c.text, text)
	case opNotMatch:
		return !filtersyntax.Glob(c.text, text)
	case opOneOf:
		return c.texts[string(text)]
	default:
		return false
	}
}
