package model

import (
	"math"
	"strconv"
	"strings"
)

// parseFilterFraction reads a decimal number with a point or an exponent.
func parseFilterFraction(text string) (fraction float64, ok bool) {
	if !strings.ContainsAny(text, ".eE") || strings.Trim(text, "+-.0123456789eE") != "" {
		return 0, false
	}
	fraction, err := strconv.ParseFloat(text, 64)
	return fraction, err == nil
}

// wholeFilterNumber returns the integer that a float equals, if there is one.
func wholeFilterNumber(f float64) (n filterNumber, ok bool) {
	switch {
	case f != math.Trunc(f) || f < math.MinInt64 || f >= 1<<64:
		return n, false
	case f < 0:
		return signedFilterNumber(int64(f)), true
	default:
		return filterNumber{bits: uint64(f)}, true
	}
}

// holdsForFloat tests a number of which either side is no integer.
func (c *filterComparison) holdsForFloat(v Value) bool {
	field, literal := v.Float(), c.fraction
	switch {
	case c.operator.isPattern():
		var digits [32]byte
		return holdsForText(c, v.Append(digits[:0]))
	case c.isFraction && v.Kind() == KindFloat && v.element().Size == 4:
		literal = float64(float32(literal)) // So that 0.1 equals what prints as 0.1.
	case c.isFraction:
	case c.operator == opOneOf:
		n, whole := wholeFilterNumber(field)
		return whole && c.numbers[n]
	case !c.isNumber:
		return false
	case c.number.negative:
		literal = float64(int64(c.number.bits))
	default:
		literal = float64(c.number.bits)
	}
	switch c.operator {
	case opEqual:
		return field == literal
	case opNotEqual:
		return field != literal
	case opLess:
		return field < literal
	case opAtMost:
		return field <= literal
	case opGreater:
		return field > literal
	case opAtLeast:
		return field >= literal
	default:
		return false
	}
}
