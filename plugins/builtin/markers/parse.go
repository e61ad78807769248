package markers

import (
	"bytes"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/number"
)

// marker is one line of atrace. Its texts point into the event.
type marker struct {
	letter      byte
	pid         model.PID
	track, name []byte
	cookie      int64
	level       float64
}

// longestName is the length of the longest line that atrace writes. Longer names are cut.
const longestName = 1024

var bar = []byte("|")

// parse reads any of these, in which a name may itself have bars:
//
//	B|pid|name               E, E|pid or E|pid|name   I|pid|name
//	S|pid|name|cookie        F|pid|name|cookie        C|pid|name|level
//	G|pid|track|name|cookie  H|pid|track|cookie       N|pid|track|name
func parse(text []byte) (m marker, ok bool) {
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if len(text) < 2 || text[1] != '|' {
		return marker{letter: 'E'}, string(text) == "E"
	}
	digits, rest, _ := bytes.Cut(text[2:], bar)
	pid, hasPID := number.ParseInt(digits)
	m = marker{letter: text[0], pid: model.PID(pid), name: rest}
	switch m.letter {
	case 'E':
		ok, hasPID = true, true
	case 'B', 'I':
		ok = true
	case 'N':
		m.track, m.name, ok = bytes.Cut(rest, bar)
	case 'C':
		m.name, m.level, ok = cutNumber(rest, number.ParseFloat)
	case 'S', 'F':
		m.name, m.cookie, ok = cutNumber(rest, number.ParseInt)
	case 'G', 'H':
		rest, m.cookie, ok = cutNumber(rest, number.ParseInt)
		m.track, m.name, _ = bytes.Cut(rest, bar)
	}
	m.track, m.name = m.track[:min(len(m.track), longestName)], m.name[:min(len(m.name), longestName)]
	return m, ok && hasPID
}

// cutNumber cuts at the last part that is a number. A category may follow that.
func cutNumber[Number any](text []byte, read func([]byte) (Number, bool)) (before []byte, n Number, ok bool) {
	for at := bytes.LastIndexByte(text, '|'); at >= 0 && !ok; at = bytes.LastIndexByte(text, '|') {
		n, ok = read(text[at+1:])
		text = text[:at]
	}
	return text, n, ok
}
