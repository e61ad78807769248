package perfetto

import (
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

// letterOf returns 0 for an event that is no marker.
func (m *vendorMarker) letterOf(body []byte) byte {
	switch bits, letter := numberIn(body, m.bits), numberIn(body, m.letter); {
	case bits&1 != 0, letter == 0 && numberIn(body, m.begins) != 0:
		return 'B'
	case bits&2 != 0, letter == 0 && m.begins != 0:
		return 'E'
	case bits&4 != 0:
		return 'C'
	case letter >= 'A' && letter <= 'Z':
		return byte(letter)
	}
	return 0
}

func (m *vendorMarker) isAtrace(body []byte) bool { return m.letterOf(body) != 0 }

// appendPrint appends the fields of the print event that says the same.
func (m *vendorMarker) appendPrint(dst, body []byte, pid model.PID) []byte {
	letter, tgid := m.letterOf(body), model.PID(numberIn(body, m.tgid))
	if tgid == 0 {
		tgid = pid
	}
	var room [128]byte
	text := strconv.AppendInt(append(room[:0], letter, '|'), int64(tgid), 10)
	if letter != 'E' {
		name := bytesIn(body, m.name)
		if len(name) == 0 {
			name = bytesIn(body, m.oldName)
		}
		text = append(append(text, '|'), name...)
	}
	if letter != 'E' && letter != 'B' && letter != 'I' {
		text = strconv.AppendInt(append(text, '|'), int64(numberIn(body, m.value)), 10)
	}
	return appendBytesField(dst, 2, text)
}
