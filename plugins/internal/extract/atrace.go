package extract

import (
	"bytes"
	"regexp"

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

// maxMarkerName is the length of the longest line that atrace writes. Longer names are cut.
const maxMarkerName = 1024

var bar = []byte("|")

// parseMarker reads any of these, in which a name may itself have bars:
//
//	B|pid|name               E, E|pid or E|pid|name   I|pid|name
//	S|pid|name|cookie        F|pid|name|cookie        C|pid|name|level
//	G|pid|track|name|cookie  H|pid|track|cookie       N|pid|track|name
func parseMarker(text []byte) (m marker, ok bool) {
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if len(text) < 2 || text[1] != '|' {
		return marker{letter: 'E'}, string(text) == "E"
	}
	digits, rest, _ := bytes.Cut(text[2:], bar)
	pid, hasPID := number.ParseInt(digits)
	m = marker{letter: text[0], pid: model.PID(pid), name: rest}
	if bytes.HasPrefix(rest, []byte("H:")) {
		return m, m.readOpenHarmony() && hasPID
	}
	switch m.letter {
	case 'E':
		ok, hasPID = true, true
		if len(rest) > 0 && notAName.Match(rest) {
			m.name = nil
		}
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
	m.track, m.name = m.track[:min(len(m.track), maxMarkerName)], m.name[:min(len(m.name), maxMarkerName)]
	return m, ok && hasPID
}

// notAName matches what else can follow an end's pid: OpenHarmony's level and tags, or arguments.
var notAName = regexp.MustCompile(`^(?:[DICM]\d+$|[^|]*=)`)

// readOpenHarmony reads the rest of a line whose name starts with "H:". That has no
// bars, and its number follows it after a bar, or in older releases after a space.
func (m *marker) readOpenHarmony() (ok bool) {
	name, rest, hasBar := bytes.Cut(m.name, bar)
	digits, _, _ := bytes.Cut(rest, bar)
	if space := bytes.LastIndexByte(name, ' '); !hasBar && space >= 0 && m.letter != 'B' && m.letter != 'E' {
		name, digits = name[:space], name[space+1:]
	}
	switch m.name = name[:min(len(name), maxMarkerName)]; m.letter {
	case 'B', 'E':
		ok = true
	case 'C':
		m.level, ok = number.ParseFloat(digits)
	case 'S', 'F':
		m.cookie, ok = number.ParseInt(digits)
	}
	return ok
}

// cutNumber cuts at the last part that is a number. A category may follow that.
func cutNumber[Number any](text []byte, read func([]byte) (Number, bool)) (before []byte, n Number, ok bool) {
	for at := bytes.LastIndexByte(text, '|'); at >= 0 && !ok; at = bytes.LastIndexByte(text, '|') {
		n, ok = read(text[at+1:])
		text = text[:at]
	}
	return text, n, ok
}
