package filtersyntax

import "fmt"

// MaxPattern bounds a pattern that a user gives, since matching can take its
// length times the text's.
const MaxPattern = 1024

// ErrLongPattern names the limit.
var ErrLongPattern = fmt.Errorf("a pattern may not be longer than %d bytes", MaxPattern)

// Glob reports whether a pattern with *, ? and [class] matches the whole of
// text. Unlike path.Match it follows the kernel: it works on bytes, "/" is not
// special, "[!" negates a class, and no pattern is malformed.
func Glob[Text string | []byte](pattern string, text Text) bool {
	// Only the latest star ever needs to take more text, so there is no recursion.
	afterStar, starEnd := -1, 0
	// No class is closed from here on, which spares looking again for each bracket.
	unclosed := len(pattern)
	for p, t := 0, 0; p < len(pattern) || t < len(text); {
		if p < len(pattern) && pattern[p] == '*' {
			if p++; p == len(pattern) {
				return true
			}
			afterStar, starEnd = p, t
			continue
		}
		if p < len(pattern) && t < len(text) {
			size, matches := matchByte(pattern[p:], text[t], p < unclosed)
			if size == 1 && pattern[p] == '[' {
				unclosed = min(unclosed, p)
			}
			if matches {
				p, t = p+size, t+1
				continue
			}
		}
		if afterStar < 0 || starEnd == len(text) {
			return false
		}
		starEnd++
		p, t = afterStar, starEnd
	}
	return true
}

// matchByte tests b against the first item of a pattern, whose length it returns.
func matchByte(pattern string, b byte, mayBeClass bool) (size int, matches bool) {
	switch {
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '[' && mayBeClass:
		return matchClass(pattern, b)
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	default:
		return 1, pattern[0] == b
	}
}

func matchClass(pattern string, b byte) (size int, matches bool) {
	first := 1
	negated := len(pattern) > 1 && pattern[1] == '!'
	if negated {
		first++
	}
	for i := first; i < len(pattern); i++ {
		low, high := pattern[i], pattern[i]
		if low == ']' && i > first {
			return i + 1, matches != negated
		}
		if i+2 < len(pattern) && pattern[i+1] == '-' && pattern[i+2] != ']' {
			i += 2
			high = pattern[i]
		}
		matches = matches || low <= b && b <= high
	}
	// A bracket that is never closed stands for itself.
	return 1, b == '['
}
