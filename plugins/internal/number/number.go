// Package number reads numbers from fields, which in a trace that was read from
// text may hold them as text.
package number

import (
	"math"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// Int returns a whole number. A text may be decimal, or hexadecimal after 0x.
func Int(v model.Value) (int64, bool) {
	switch v.Kind() {
	case model.KindInt, model.KindUint, model.KindAddress:
		return v.Int(), true
	case model.KindFloat:
		n := int64(v.Float())
		return n, float64(n) == v.Float()
	case model.KindText:
		return ParseInt(v.Bytes())
	default:
		return 0, false
	}
}

// ParseInt is [Int] for a text.
func ParseInt(text []byte) (int64, bool) {
	// A failed parse allocates, so words are turned away first.
	if len(text) == 0 || text[0] > '9' {
		return 0, false
	}
	if len(text) > 2 && text[0] == '0' && text[1] == 'x' {
		n, err := strconv.ParseUint(string(text[2:]), 16, 64)
		return int64(n), err == nil
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	return n, err == nil
}

// Float returns any finite number.
func Float(v model.Value) (float64, bool) {
	switch v.Kind() {
	case model.KindInt:
		return float64(v.Int()), true
	case model.KindUint, model.KindAddress:
		return float64(v.Uint()), true
	case model.KindFloat:
		return v.Float(), v.IsFinite()
	case model.KindText:
		return ParseFloat(v.Bytes())
	default:
		return 0, false
	}
}

// ParseFloat is [Float] for a text.
func ParseFloat(text []byte) (float64, bool) {
	if n, ok := ParseInt(text); ok {
		return float64(n), true
	}
	level, err := strconv.ParseFloat(string(text), 64)
	return level, err == nil && !math.IsNaN(level) && !math.IsInf(level, 0)
}
