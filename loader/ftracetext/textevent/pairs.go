package textevent

import (
	"bytes"
	"strings"
)

// nextName returns where the first name= from some position on starts, and where
// its sign is. Both are the length of the text if there is none.
func nextName(text []byte, from int) (start, sign int) {
	for {
		ahead := bytes.IndexByte(text[from:], '=')
		if ahead < 0 {
			return len(text), len(text)
		}
		sign = from + ahead
		for start = sign; start > from && isName(text[start-1]); {
			start--
		}
		if start < sign && !isDigit(text[start]) && (start == 0 || strings.IndexByte(" \t\n,;[(", text[start-1]) >= 0) {
			return start, sign
		}
		from = sign + 1
	}
}

// eachPair visits the name=value pairs of a text until visit returns false. A
// value runs up to the next name.
func eachPair(text []byte, visit func(name, value []byte) bool) {
	for start, sign := nextName(text, 0); sign < len(text); {
		nextStart, nextSign := nextName(text, sign+1)
		if !visit(text[start:sign], text[sign+1:nextStart]) {
			return
		}
		start, sign = nextStart, nextSign
	}
}

// trimPair takes the punctuation and any unit off a pair's value.
func trimPair(text []byte) []byte {
	text = bytes.TrimSuffix(bytes.Trim(bytes.TrimRight(text, " \t\n,;[("), " "), []byte(" ==>"))
	if !bytes.ContainsAny(text, "[(") {
		text = bytes.TrimRight(text, "])")
	}
	return bytes.TrimSuffix(text, []byte(" [ns]"))
}

// eachArgument is eachPair for a system call's "fd: 3, buf: 7ffc091a8490".
func eachArgument(text []byte, visit func(name, value []byte) bool) {
	for argument := range bytes.SplitSeq(text, []byte(", ")) {
		before, value, found := bytes.Cut(argument, []byte(": "))
		name := before[bytes.LastIndexAny(before, " (*")+1:]
		if length := hexadecimal.measure(value); found && length > 0 && !visit(name, value[:length]) {
			return
		}
	}
}
