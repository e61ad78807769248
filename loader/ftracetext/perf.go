package ftracetext

import (
	"bytes"
	"regexp"
	"strconv"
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
