package chromejson

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// encoding/json would take several times as long, and cannot go on after a fault. These
// functions take a position and return the one after what is there, or one of these.
const (
	short     = -1
	malformed = -2
)

const maxDepth = 200

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func skipSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && isSpace(data[at]) {
		at++
	}
	return at
}

// skipString starts at the opening quote.
func skipString(data []byte, at int) int {
	for at++; ; {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			return short
		}
		at += quote + 1
		slashes := 0
		for data[at-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
	}
}

// isBare accepts more than JSON's numbers and words, since Python writes NaN and Infinity.
func isBare(c byte) bool {
	return c-'0' <= 9 || c == '.' || c|0x20-'a' < 26 || c == '-' || c == '+'
}

func skipValue(data []byte, at, depth int) int {
	switch {
	case at >= len(data):
		return short
	case data[at] == '"':
		return skipString(data, at)
	case data[at] == '{':
		return eachMember(data, at, depth, nil)
	case data[at] == '[':
		return skipArray(data, at, depth)
	}
	end := at
	for end < len(data) && isBare(data[end]) {
		end++
	}
	switch end {
	case len(data):
		return short
	case at:
		return malformed
	}
	return end
}

func skipArray(data []byte, at, depth int) int {
	for at = skipSpace(data, at+1); depth < maxDepth; {
		if at < len(data) && data[at] == ']' {
			return at + 1
		}
		if at = skipValue(data, at, depth+1); at < 0 {
			return at
		}
		if at = skipComma(data, at, ']'); at < 0 {
			return at
		}
	}
	return malformed
}

// skipComma goes to the next element, or to the closing bracket.
func skipComma(data []byte, at int, closing byte) int {
	switch at = skipSpace(data, at); {
	case at == len(data):
		return short
	case data[at] == ',':
		return skipSpace(data, at+1)
	case data[at] == closing:
		return at
	}
	return malformed
}

// eachMember starts at an object's brace. It gives visit, if there is one, each key
// without its quotes and each value as it is written.
func eachMember(data []byte, at, depth int, visit func(key, value []byte)) int {
	for at = skipSpace(data, at+1); depth < maxDepth; {
		switch {
		case at == len(data):
			return short
		case data[at] == '}':
			return at + 1
		case data[at] != '"':
			return malformed
		}
		keyEnd := skipString(data, at)
		if keyEnd < 0 {
			return keyEnd
		}
		colon := skipSpace(data, keyEnd)
		if colon < len(data) && data[colon] != ':' {
			return malformed
		}
		start := skipSpace(data, min(colon+1, len(data)))
		end := skipValue(data, start, depth+1)
		if end < 0 {
			return end
		}
		if visit != nil {
			visit(data[at+1:keyEnd-1], data[start:end])
		}
		if at = skipComma(data, end, '}'); at < 0 {
			return at
		}
	}
	return malformed
}

func isObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }

// member returns the value of one of an object's keys, or nil.
func member(object []byte, wanted string) (found []byte) {
	if isObject(object) {
		eachMember(object, 0, 0, func(key, value []byte) {
			if string(key) == wanted {
				found = value
			}
		})
	}
	return found
}

// textOf returns what a string says, and any other value as it is written.
func textOf(value []byte) []byte {
	if len(value) < 2 || value[0] != '"' {
		return value
	}
	inner := value[1 : len(value)-1]
	if bytes.IndexByte(inner, '\\') < 0 {
		return inner
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		return inner // Some writers do not escape a path's backslashes.
	}
	return []byte(text)
}

// appendCompact appends a sound value without the space between its parts.
func appendCompact(dst, value []byte) []byte {
	start := 0
	for at := 0; at < len(value); {
		switch c := value[at]; {
		case c == '"':
			at = skipString(value, at)
		case isSpace(c):
			dst = append(dst, value[start:at]...)
			at = skipSpace(value, at)
			start = at
		default:
			at++
		}
	}
	return append(dst, value[start:]...)
}

// nanoseconds reads microseconds digit by digit, since a float would round them.
func nanoseconds(value []byte) (t model.Time, ok bool) {
	text := textOf(value)
	text, negative := bytes.CutPrefix(text, []byte("-"))
	var digits uint64
	exponent, point, count := 3, false, 0
	for ; len(text) > 0 && (text[0]-'0' <= 9 || text[0] == '.' && !point); text = text[1:] {
		switch fits := digits < math.MaxUint64/10; {
		case text[0] == '.':
			point = true
			continue
		case fits && point:
			digits, exponent = 10*digits+uint64(text[0]-'0'), exponent-1
		case fits:
			digits = 10*digits + uint64(text[0]-'0')
		case !point:
			exponent++
		}
		count++
	}
	if len(text) > 0 {
		stated, err := strconv.ParseInt(string(text[1:]), 10, 16)
		if err != nil || text[0]|0x20 != 'e' {
			return 0, false
		}
		exponent += int(stated)
	}
	for ; exponent > 0 && digits > 0; exponent-- {
		if digits > math.MaxInt64/10 {
			return 0, false
		}
		digits *= 10
	}
	for ; exponent < 0 && digits > 0; exponent++ {
		last := digits % 10
		if digits /= 10; exponent == -1 && last >= 5 {
			digits++
		}
	}
	if t = model.Time(digits); negative {
		t = -t
	}
	return t, count > 0 && digits <= math.MaxInt64
}

// numberOf returns a counter's value, or none.
func numberOf(value []byte) model.Value {
	text := string(textOf(value))
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return model.IntValue(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return model.FloatValue(f)
	}
	return model.Value{}
}
