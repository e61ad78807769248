package perfetto

import (
	"cmp"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// vendorMarker is an event with which a driver writes atrace's markers. The kernel's text
// shows them as any other marker, and so they become ftrace:print. It holds the numbers
// of the fields, with 0 for one that the event lacks.
type vendorMarker struct {
	name, oldName, tgid, value uint64
	// letter holds atrace's letter. Without one, begins tells B from E.
	letter, begins uint64
	// bits holds 1 for B, 2 for E or 4 for C.
	bits uint64
}

var vendorMarkers = map[uint32]*vendorMarker{
	80:  {tgid: 1, name: 2, begins: 3},
	331: {bits: 1, name: 2, tgid: 3, value: 4},
	333: {tgid: 1, name: 2, letter: 3, value: 4, begins: 5},
	348: {tgid: 1, oldName: 2, begins: 3, name: 4, letter: 5, value: 6},
	349: {tgid: 1, name: 4, letter: 5, value: 6},
	350: {name: 1, tgid: 2, letter: 3, value: 4},
	467: {letter: 2, tgid: 3, name: 4, value: 5},
	484: {tgid: 1, name: 2, begins: 3, letter: 4, value: 5},
}

// appendPrint appends the fields of the print event that says the same. It reports
// false for an event that is no marker.
func (m *vendorMarker) appendPrint(dst, body []byte, pid model.PID) ([]byte, bool) {
	var numbers [8]uint64
	var name []byte
	for c := (cursor{data: body}); c.next(); {
		if number := uint64(c.number()); c.tag&7 == varint && number < uint64(len(numbers)) {
			numbers[number] = c.value
		} else if c.tag&7 == bytesOf && (number == m.name || number == m.oldName) && c.value > 0 {
			name = c.bytes()
		}
	}
	letter := numbers[m.letter]
	switch bits := numbers[m.bits]; {
	case bits&1 != 0, letter == 0 && numbers[m.begins] != 0:
		letter = 'B'
	case bits&2 != 0, letter == 0 && m.begins != 0:
		letter = 'E'
	case bits&4 != 0:
		letter = 'C'
	case letter < 'A' || letter > 'Z':
		return dst, false
	}
	var room [128]byte
	text := strconv.AppendInt(append(room[:0], byte(letter), '|'), int64(cmp.Or(model.PID(numbers[m.tgid]), pid)), 10)
	if letter != 'E' {
		text = append(append(text, '|'), name...)
	}
	if letter != 'E' && letter != 'B' && letter != 'I' {
		text = strconv.AppendInt(append(text, '|'), int64(numbers[m.value]), 10)
	}
	return appendBytesField(dst, 2, text), true
}
