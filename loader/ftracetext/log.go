package ftracetext

import (
	"bytes"
	"regexp"
)

// What dmesg, a console, syslog and the journal put before a line of the kernel log.
var logStamp = regexp.MustCompile(`^(?:` +
	`(?:[A-Z][a-z]{2} [ \d]\d [\d:.]+|\d{4}-\d\d-\d\dT\S+|\[ *[\d.]+\]) \S+ kernel:(?: |$)` + // syslog and journalctl
	`|[a-z]+ *:[a-z]+ *: ` + // dmesg -x
	`|<\d+>` + // dmesg -r and pstore
	`)?(?:` +
	`\[(?: *\d+\.\d+|[A-Z][a-z]{2} [\w :]+)\](?:\[ *[TC]\d+\])?(?: |$)` + // the time, and the caller
	`|\d{4}-\d\d-\d\dT[\d:,+-]+(?: |$)` + // dmesg --time-format iso
	`)?`)

// cutStamp takes off a mail's "> > " and then the log's stamp. It returns a nil stamp for a line that has neither.
func cutStamp(text []byte) (stamp, rest []byte) {
	c := cursor(text)
	for c.take(">") {
		c.take(" ")
	}
	if rest = withoutLogStamp(c); len(rest) < len(text) {
		stamp = text[:len(text)-len(rest)]
	}
	return stamp, rest
}

func withoutLogStamp(text []byte) []byte {
	const longest = 128
	// Lines that tracefs prints hardly ever get as far as the expression.
	lead := text[:min(len(text), longest)]
	if len(lead) < 5 || lead[0] == ' ' || lead[0] != '[' && lead[4] != '-' && (lead[0] != '<' || lead[2] != '>' && lead[3] != '>') &&
		!bytes.HasPrefix(lead, []byte("kern ")) && !bytes.Contains(lead, []byte(" kernel:")) {
		return text
	}
	length := len(logStamp.Find(lead))
	// "<12>-12" is systrace's name for a task.
	if length == 0 || text[length-1] == '>' && bytes.HasPrefix(text[length:], []byte("-")) {
		return text
	}
	return text[length:]
}

var colour = regexp.MustCompile("\x1b\\[[\\d;?]*[a-zA-Z]")

// withoutColours takes a terminal's codes out of a line that starts with one.
func withoutColours(text []byte) []byte {
	if len(text) == 0 || text[0] != escape {
		return text
	}
	return bytes.TrimLeft(colour.ReplaceAll(text, nil), "\r")
}
