package textevent

import "encoding/binary"

// payload is what is stored of an event, after a header of its form and lengths.
type payload struct {
	form byte
	// ends holds a pattern's captures, so that reading a field needs no match.
	ends, flags []byte
	// facts is what other lines tell of the event. If there are any, the fields are in them and not in the text.
	facts []byte
	// frames is the lines of perf script's call chain.
	frames, text []byte
}

// A form is the index of a pattern, or one of these.
const (
	// formPairs is name=value pairs, and formRaw those that are all named as the binary fields are.
	formPairs = 0xff - iota
	formRaw
	formArguments
	formNoFields
)

const headerSize = 9

var order = binary.LittleEndian

// appendTo stores a payload with the given captures for its ends.
func (p *payload) appendTo(dst []byte, ends []uint16) []byte {
	dst = append(dst, p.form, byte(len(ends)), byte(len(p.flags)))
	dst = order.AppendUint32(order.AppendUint16(dst, uint16(len(p.facts))), uint32(len(p.frames)))
	for _, end := range ends {
		dst = order.AppendUint16(dst, end)
	}
	return append(append(append(append(dst, p.flags...), p.facts...), p.frames...), p.text...)
}

// offsets returns where the parts of a stored payload start, or false if it is none.
func offsets(stored []byte) (flags, facts, frames, text int, ok bool) {
	if len(stored) < headerSize {
		return 0, 0, 0, 0, false
	}
	flags = headerSize + 2*int(stored[1])
	facts = flags + int(stored[2])
	frames = facts + int(order.Uint16(stored[3:]))
	size := order.Uint32(stored[5:])
	return flags, facts, frames, frames + int(size), uint64(frames)+uint64(size) <= uint64(len(stored))
}

func split(stored []byte) payload {
	flags, facts, frames, text, ok := offsets(stored)
	if !ok {
		return payload{form: formNoFields}
	}
	return payload{stored[0], stored[headerSize:flags], stored[flags:facts], stored[facts:frames], stored[frames:text], stored[text:]}
}

// subjectOf returns the part of a stored payload that holds the fields.
func subjectOf(stored []byte) []byte {
	switch _, facts, frames, text, ok := offsets(stored); {
	case !ok:
		return nil
	case frames > facts:
		return stored[facts:frames]
	default:
		return stored[text:]
	}
}

// captured returns the text of one of a pattern's steps in a stored payload.
func (p *pattern) captured(stored []byte, step int) []byte {
	subject := subjectOf(stored)
	if len(subject) == 0 || step >= int(stored[1]) {
		return nil
	}
	start, stop := len(p.steps[step].before), int(order.Uint16(stored[headerSize+2*step:]))
	if step > 0 {
		start += int(order.Uint16(stored[headerSize+2*step-2:]))
	}
	if stop == toTheEnd || stop > len(subject) {
		stop = len(subject)
	}
	// A marker's buf takes in the newline after the text.
	if p.steps[step].kind == remainder {
		stop = len(subject)
	}
	return subject[min(start, stop):stop]
}
