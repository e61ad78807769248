package ftracetext

import (
	"bytes"
	"math"
	"strconv"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
)

// noCPU is the lane of a recording that does not tell CPUs, as in a perf.data.
const noCPU = -1

// parsePerf reads perf script's layout, in which the process, the CPU and the period may be absent:
//
//	bash  12/13  [001]  123.456789:  250000  cycles:u: text
func (l *line) parsePerf(text []byte) bool {
	if len(text) == 0 || text[0] == '#' {
		return false
	}
	lead := text[:min(len(text), longestLead)]
	for colon := 1; colon < len(lead); colon++ {
		if lead[colon] == ':' && isDigit(lead[colon-1]) && l.parsePerfAt(text, colon) {
			return true
		}
	}
	return false
}

// parsePerfAt is given the colon after the time.
func (l *line) parsePerfAt(text []byte, colon int) bool {
	*l = line{perf: true, cpu: noCPU, tgid: model.NoPID}
	head, column := cutLastWord(text[:colon])
	// A sum's time is just below 2⁶⁴ nanoseconds.
	l.isTotal = bytes.IndexByte(column, '.') == len("18446744069") && bytes.HasPrefix(column, []byte("1844674"))
	if time := cursor(column); !l.isTotal && (!l.readTime(&time) || len(time) > 0 || l.timing != inSeconds) {
		return false
	}
	if !l.readPerfTask(head) {
		return false
	}
	c := cursor(text[colon+1:])
	if c.spaces() == 0 {
		return false
	}
	if after := c; len(c) > 0 && isDigit(c[0]) {
		if _, ok := after.number(math.MaxInt64); ok && len(after) > 0 && after[0] == ' ' {
			l.period = c[:len(c)-len(after)]
			c = after
			c.spaces()
		}
	}
	event, body, _ := bytes.Cut(c, []byte(" "))
	l.event, l.body = bytes.TrimSuffix(event, []byte(":")), bytes.TrimLeft(body, " ")
	return len(l.event) > 0 && len(l.event) < len(event) || l.perfRecord()
}

// readPerfTask reads the columns before the time. It passes over those of -F +misc and +tod.
func (l *line) readPerfTask(text []byte) (ok bool) {
	head, column := cutLastWord(text)
	if isTimeOfDay := len(column) >= len("12:00:00") && column[2] == ':' && column[5] == ':'; isTimeOfDay {
		head, _ = cutLastWord(head)
		head, column = cutLastWord(head)
	}
	if len(column) > 0 && column[0] > '9' && len(bytes.Trim(column, "KUHGgMESp")) == 0 {
		head, column = cutLastWord(head)
	}
	if c := cursor(column); c.take("[") {
		if cpu, ok := c.cpu(); ok && string(c) == "]" {
			l.cpu = cpu
		} else if string(c) != "-01]" {
			return false
		}
		head, column = cutLastWord(head)
	}
	l.tgid, l.pid, ok = parsePerfTask(column)
	l.comm = bytes.Trim(head, " \t")
	return ok
}

// parseSparsePerf reads a sample that lacks its event's name, its time or its task, as -F
// can make it. Much other text looks like that, so [reader.readSparse] wants more proof.
func (l *line) parseSparsePerf(text []byte) bool {
	const periodWidth = len(" 1234567890")
	*l = line{perf: true, timing: inTicks, cpu: noCPU, tgid: model.NoPID, event: []byte("sample")}
	text, l.body = textevent.CutPlace(text)
	head, column := cutLastWord(text)
	if name, isEvent := bytes.CutSuffix(column, []byte(":")); isEvent && len(name) > 0 && !isDigit(name[0]) {
		l.event, text = name, head
		head, column = cutLastWord(text)
	}
	if c := cursor(column); len(head)+len(column)-len(bytes.TrimRight(head, " ")) >= periodWidth {
		if _, ok := c.number(math.MaxInt64); ok && len(c) == 0 {
			l.period, text = column, head
			head, column = cutLastWord(text)
		}
	}
	if !bytes.HasSuffix(column, []byte(":")) {
		return !textevent.IsFrame(text) && l.readPerfTask(text) && len(l.comm) > 0
	}
	time := cursor(column)
	if l.timing = inSeconds; !l.readTime(&time) || string(time) != ":" || l.timing != inSeconds {
		return false
	}
	if !l.readPerfTask(head) {
		l.pid, l.tgid = model.NoPID, model.NoPID
	}
	return true
}

// perfRecord reports whether the line is one of perf's own records, and no sample.
func (l *line) perfRecord() bool { return bytes.HasPrefix(l.event, []byte("PERF_RECORD_")) }

func cutLastWord(text []byte) (head, word []byte) {
	end := len(text)
	for end > 0 && (text[end-1] == ' ' || text[end-1] == '\t') {
		end--
	}
	start := end
	for start > 0 && text[start-1] != ' ' && text[start-1] != '\t' {
		start--
	}
	return text[:start], text[start:end]
}

// parsePerfTask reads "12/13" or "13". A task that has died is -1.
func parsePerfTask(text []byte) (tgid, pid model.PID, ok bool) {
	id := func(digits []byte) (model.PID, bool) {
		n, err := strconv.ParseInt(string(digits), 10, 32)
		return model.PID(n), err == nil && n >= int64(model.NoPID)
	}
	if len(text) == 0 || !isDigit(text[len(text)-1]) {
		return model.NoPID, model.NoPID, false
	}
	first, second, both := bytes.Cut(text, []byte("/"))
	if tgid, ok = id(first); !both || !ok {
		return model.NoPID, tgid, ok
	}
	pid, ok = id(second)
	return tgid, pid, ok
}
