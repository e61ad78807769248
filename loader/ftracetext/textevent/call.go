package textevent

import (
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// Call is a function's entry or exit in the graph layout, whose line tells only
// a part of it.
type Call struct {
	Exit bool
	// Function is empty if no line names it.
	Function []byte
	Depth    int
	// Span is an exit's, and is empty if its line has no duration.
	Span model.Span
}

// AppendCall appends the payload of a call, and returns its type.
func (t *Table) AppendCall(dst, flags, text []byte, call Call) (*Type, []byte) {
	name := entryName
	if call.Exit {
		name = exitName
	}
	var buffer [128]byte
	callType, facts := t.named([]byte(name), nil), call.appendFacts(buffer[:0])
	form, starts := callType.learn(facts, new(captures))
	return callType, appendPayload(dst, form, starts, flags, facts, text)
}

func (c Call) appendFacts(dst []byte) []byte {
	dst = append(append(dst, '@'), c.Function[:min(len(c.Function), maxWord)]...)
	dst = strconv.AppendInt(append(dst, ' '), int64(c.Depth), 10)
	if c.Exit && !c.Span.Empty() && c.Span.First >= 0 {
		dst = strconv.AppendInt(append(dst, ' '), int64(c.Span.First), 10)
		dst = strconv.AppendInt(append(dst, ' '), int64(c.Span.Last), 10)
	}
	return dst
}

// SymbolLength returns the length of the function's name that a text starts
// with, or 0.
func SymbolLength(text []byte) int { return symbol.measure(text) }
