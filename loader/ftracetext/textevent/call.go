package textevent

import (
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// Call is a function's entry or exit in the graph layout, whose line tells only
// a part of it. The texts are empty where no line tells them.
type Call struct {
	Exit     bool
	Function []byte
	Depth    int
	// Parameters, with their parentheses, and Caller are an entry's.
	Parameters, Caller []byte
	// HasCaller is set for the entry that the kernel records with a return address.
	HasCaller bool
	// Result and Span are an exit's. Span is empty if its line has no duration.
	Result []byte
	Span   model.Span
}

// These match what [Call.appendFacts] writes.
var (
	entryFacts = combinations("@{func:symbol} {depth:int}", " r={retaddr:symbol}", " p={args:parameters}")
	exitFacts  = slices.Concat(combinations("@{func:symbol} {depth:int}", exitParts...), combinations("@ {depth:int}", exitParts...))
	exitParts  = []string{" t={calltime:int} {rettime:int}", " v={retval:int/u64}"}
)

// AppendCall appends the payload of a call, and returns its type.
func (t *Table) AppendCall(dst, flags, text []byte, call Call) (*Type, []byte) {
	name := entryName
	if call.Exit {
		name = exitName
	} else if call.HasCaller {
		name = calledEntryName
	}
	callType := t.named([]byte(name), nil)
	if callType == nil {
		return nil, dst
	}
	// The facts are put together in the payload's own place.
	start := len(dst)
	dst = call.appendFacts(dst)
	facts := dst[start:]
	dst = callType.appendPayload(dst, payload{flags: flags, facts: facts, text: text}, facts)
	return callType, append(dst[:start], dst[start+len(facts):]...)
}

func (c *Call) appendFacts(dst []byte) []byte {
	add := func(key string, text []byte) {
		if len(text) > 0 && len(text) <= maxWord {
			dst = append(append(dst, key...), text...)
		}
	}
	dst = append(dst, '@')
	add("", c.Function)
	dst = strconv.AppendInt(append(dst, ' '), int64(c.Depth), 10)
	if !c.Exit {
		add(" r=", c.Caller)
		add(" p=", c.Parameters)
		return dst
	}
	if !c.Span.Empty() {
		dst = strconv.AppendInt(append(dst, " t="...), int64(c.Span.First), 10)
		dst = strconv.AppendInt(append(dst, ' '), int64(c.Span.Last), 10)
	}
	add(" v=", c.Result)
	return dst
}

// SymbolLength returns the length of the function's name that a text starts
// with, or 0.
func SymbolLength(text []byte) int { return symbol.measure(text) }
