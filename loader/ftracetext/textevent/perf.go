package textevent

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// perfSystem holds perf's events that are no tracepoints.
const perfSystem = "perf"

var (
	sampleLayouts = combinations("", " period={period:uint}", " tgid={tgid:int}", " total={total:uint}", " ip={ip:pointer}", " location={location:rest}")
	switchLayouts = map[string][]pattern{
		"switch_in":  patterns("prev_pid={prev_pid:int}", ""),
		"switch_out": patterns("next_pid={next_pid:int} preempted={preempted:uint}", "preempted={preempted:uint}"),
	}
)

// PerfEvent returns the type of what perf script calls an event: "sched:sched_switch" or "cycles:u".
func (t *Table) PerfEvent(printed, text []byte) *Type {
	var buffer [64]byte
	key := append(append(buffer[:0], ':'), printed[:min(len(printed), maxWord)]...)
	if found := t.byName[string(key)]; found != nil || t.frozen {
		return found
	}
	name := string(key[1:])
	system, event, _ := strings.Cut(name, ":")
	// What follows a counter's colon is modifiers.
	if strings.Contains(system, "/") || strings.Trim(event, "ukhpPGHSDIWebR") == "" {
		return t.add(string(key), newType(withoutSettings(name), Sample, description{perfSystem, sampleLayouts, []string{"tgid", "ip", "addr"}}))
	}
	event, _, _ = strings.Cut(event, "/")
	d, role := describe(event, text), roles[event]
	if d.system != system && d.system != "" {
		d, role = description{}, Ordinary
	}
	if d.system = system; role == Stack || role == GraphCall {
		role = Ordinary
	}
	return t.add(string(key), newType(event, role, d))
}

// withoutSettings turns "cycles/period=1000/u" into "cycles:u". After a PMU's name,
// as in "cpu/event=0x3c/", it is the part between the slashes that tells the event.
func withoutSettings(name string) string {
	parts := strings.Split(name, "/")
	isGeneric := strings.Contains(parts[0], "-") ||
		slices.Contains([]string{"cycles", "instructions", "branches", "faults", "cs", "migrations", "dummy"}, parts[0])
	if len(parts) != 3 || !isGeneric {
		return name
	}
	return strings.TrimSuffix(parts[0]+":"+parts[2], ":")
}

// PerfSwitch returns the type of perf's own record of a task that comes or goes.
func (t *Table) PerfSwitch(out bool) *Type {
	name, role := "switch_in", Ordinary
	if out {
		name, role = "switch_out", switches
	}
	if found := t.byName[" "+name]; found != nil || t.frozen {
		return found
	}
	return t.add(" "+name, newType(name, role, description{system: perfSystem, patterns: switchLayouts[name]}))
}

// PerfSample is what perf script prints of an event, beside its time and task.
type PerfSample struct {
	// Period is empty, and Process is [model.NoPID], where they are not printed.
	Period  []byte
	Process model.PID
	// IsTotal is set for a sum of the time off the CPU over the whole recording.
	IsTotal bool
	// Text follows the event's name, and Chain is the lines below it, each after a newline.
	Text, Chain []byte
}

// AppendPerfPayload is [Type.AppendPayload] for perf script's events. A counter's
// text is made anew, as a perf.data gives it.
func (t *Type) AppendPerfPayload(dst []byte, s PerfSample) []byte {
	p := payload{frames: s.Chain}
	var place []byte
	if p.text, place = cutPlace(s.Text, t.Role == Sample); len(p.frames) == 0 {
		p.frames = place
	}
	if t.Role != Sample {
		return t.appendPayload(dst, p, p.text)
	}
	// The text is put together in the payload's own place.
	text := dst
	if len(s.Period) > 0 {
		text = append(append(text, " period="...), s.Period...)
	}
	if s.Process != model.NoPID {
		text = strconv.AppendInt(append(text, " tgid="...), int64(s.Process), 10)
	}
	if s.IsTotal {
		text = append(text, " total=1"...)
	} else if t.name == "offcpu-time" {
		text = append(text, " total=0"...)
	}
	for first := range eachPlace(p.frames) {
		if first.isAbsolute {
			text = strconv.AppendUint(append(text, " ip=0x"...), first.number, 16)
		}
		text = first.appendLocation(append(text, " location="...))
		break
	}
	p.text = text[min(len(text), len(dst)+len(" ")):]
	return append(text[:len(dst)], t.appendPayload(text, p, p.text)[len(text):]...)
}

// CutPlace takes an address, with its symbol and file, off the end of a line that has them.
func CutPlace(line []byte) (rest, place []byte) { return cutPlace(line, false) }

// cutPlace takes the address, symbol and file off the end of an event's line. A tracepoint
// has them only if they were asked for, and a sample may have other columns before them.
func cutPlace(text []byte, isSample bool) (rest, place []byte) {
	// The address is padded to 16 digits.
	const width = len(" ffffffffffffffff")
	file := len(text) - 1
	if !isSample {
		if file = fileStart(text); file < 0 || text[file+1] != '/' && text[file+1] != '[' {
			return text, nil
		}
	}
	for stop := file; stop >= width; stop-- {
		if text[stop] != ' ' || text[stop-width] != ' ' {
			continue
		}
		if digits := bytes.TrimLeft(text[stop-width:stop], " "); len(digits) > 0 && span(digits, 0, isHex) == len(digits) {
			return bytes.TrimRight(text[:stop-width], " "), text[stop-len(digits):]
		}
	}
	if isSample {
		return nil, text
	}
	return text, nil
}
