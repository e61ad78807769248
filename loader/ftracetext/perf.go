package ftracetext

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
)

var (
	perfFork = regexp.MustCompile(`^PERF_RECORD_FORK\((\d+):(\d+)\)`)
	perfComm = regexp.MustCompile(`^(?:exec: )?(.*):(\d+)/(\d+)$`)
)

// readPerfNote reads those of perf's records that are no events, and reports whether the line is one.
func (r *reader) readPerfNote(l *line) bool {
	switch {
	case !l.perfRecord() || bytes.HasPrefix(l.event, []byte("PERF_RECORD_SWITCH")):
		return false
	case bytes.HasPrefix(l.event, []byte("PERF_RECORD_LOST")):
		_, digits := cutLastWord(l.body)
		count, _ := strconv.ParseUint(string(digits), 10, 64)
		// The totals of lost samples that end a recording have no time, and repeat the other losses.
		if in := r.laneOf(nil, l.cpu); in != nil && l.time > 0 {
			in.addLoss(count, r.line.offset)
			r.settle(in, l.time)
		}
	case string(l.event) == "PERF_RECORD_COMM":
		if m := perfComm.FindSubmatch(l.body); m != nil {
			if tgid, pid, ok := parsePerfTask(l.body[len(l.body)-len(m[2])-1-len(m[3]):]); ok {
				r.names.sawWhole(pid, m[1])
				r.names.sawProcess(pid, tgid, l.time)
			}
		}
	default:
		if m := perfFork.FindSubmatch(l.event); m != nil {
			if tgid, pid, ok := parsePerfTask(bytes.Join(m[1:], []byte("/"))); ok {
				r.names.sawProcess(pid, tgid, l.time)
			}
		}
	}
	r.begun, r.hasHeader = true, true
	return true
}

// longestSparse bounds the line before a call chain: a name, a few numbers and an event.
const longestSparse = 200

// mayStartSparse reports whether a line must wait for the next to tell what it is.
func (r *reader) mayStartSparse(text []byte) bool {
	return r.current == nil && len(text) <= longestSparse && text[0] != '#'
}

// readSparse reads a line that starts no event in any full layout, if it is a sample with fewer
// columns. The first of those must prove itself, by its own address and file or by a call chain.
func (r *reader) readSparse(t textLine) bool {
	if r.current == nil && r.held.number > 0 && isPaddedFrame(t.text) && r.beginSparse(r.held, true) {
		r.held = textLine{}
		r.open.own()
		return false
	}
	return (r.current == nil || r.isSparse) && len(t.text) > 0 && t.text[0] != '\t' && t.text[0] != '#' && r.beginSparse(t, r.isSparse)
}

func (r *reader) beginSparse(t textLine, isProven bool) bool {
	p := preparedLine{textLine: t}
	if l := &p.line; t.end != ended || !l.parseSparsePerf(t.text) || !isProven && (len(l.body) == 0 || l.timing != inSeconds) {
		return false
	}
	if r.isSparse && p.line.timing != r.timing {
		return false
	}
	if r.held.number != t.number {
		r.releaseHeld()
	}
	r.flush()
	if r.line, r.isSparse = t.place, true; p.line.timing == inTicks {
		p.line.time = model.Time(r.events)
	}
	r.begin(&p)
	return true
}

// isPaddedFrame reports whether a line starts with an address in a column of 16, as perf prints it.
func isPaddedFrame(text []byte) bool {
	const width = len("\tffffffffffffffff")
	address, _, _ := bytes.Cut(bytes.TrimLeft(text, " \t"), []byte(" "))
	return textevent.IsFrame(text) && bytes.Index(text, address)+len(address) >= width
}

// beginPerf starts the event of one of perf script's lines.
func (r *reader) beginPerf(in *lane, p *preparedLine, renamed bool) {
	l := &p.line
	// Unlike ftrace, perf prints the name that the task had at the time. To a worker's it adds an old job's.
	if renamed && !bytes.HasPrefix(l.comm, []byte("kworker/")) {
		r.store(in, record{time: l.time, pid: l.pid, index: specialIndex, payload: append([]byte{nameRecord}, l.comm...)})
	}
	if l.perfRecord() {
		out := bytes.HasPrefix(l.body, []byte("OUT"))
		r.text = appendPerfSwitch(r.text[:0], l.body, out)
		eventType := r.types.PerfSwitch(out)
		r.payload = eventType.AppendPayload(r.payload[:0], nil, r.text)
		r.addEvent(in, eventType, record{time: l.time, pid: l.pid, payload: r.payload, offset: p.offset})
		return
	}
	if p.eventType == nil {
		p.eventType, p.text, p.payload = r.types.PerfEvent(l.event, l.body), l.body, nil
	}
	if p.end == unended && r.types.LooksCut(p.eventType, p.text) {
		r.faultAt(p.textLine, "is cut short")
		return
	}
	r.open.start(in, p)
}

// appendPerfSwitch turns "OUT preempt  next pid/tid: 15/16" into the text that a perf.data gives.
func appendPerfSwitch(dst, body []byte, out bool) []byte {
	_, task := cutLastWord(body)
	key := "prev_pid="
	if out {
		key = "next_pid="
	}
	if _, pid, ok := parsePerfTask(task); ok {
		dst = append(strconv.AppendInt(append(dst, key...), int64(pid), 10), ' ')
	}
	switch {
	case !out:
		return bytes.TrimSpace(dst)
	case bytes.Contains(body, []byte("preempt")):
		return append(dst, "preempted=1"...)
	default:
		return append(dst, "preempted=0"...)
	}
}
