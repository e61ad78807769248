package ftracetext

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/tracefin/tracefin/loader/internal/damage"
	"github.com/tracefin/tracefin/model"
)

// Text has no checksums, and people put their own lines in it. So a line counts
// as damage only if it is recognisably what is left of an event, or is no text.

// remnant matches the task and CPU of an event, or its CPU and time.
var remnant = regexp.MustCompile(`-\d+ +(?:\([\d -]+\) +)?\[(\d+)\]|\[(\d{3,})\] +(?:\S+ +)?\d+\.\d{6}| \d+\.\d{6}: \w+: |^ *(\d+)\) .*\|`)

// cpuOfRemnant returns -1 for a remnant that does not tell its CPU.
func cpuOfRemnant(text []byte) (cpu int64, isRemnant bool) {
	lead := text[:min(len(text), longestLead)]
	if !bytes.ContainsAny(lead, "]:|") {
		return -1, false
	}
	match := remnant.FindSubmatch(lead)
	if match == nil {
		return -1, false
	}
	if cpu, err := strconv.ParseInt(string(bytes.Join(match[1:], nil)), 10, 64); !errors.Is(err, strconv.ErrSyntax) {
		return cpu, true
	}
	return -1, true
}

// isGarbled allows for what a terminal leaves in a log.
func isGarbled(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return r < '\a' || r > '\r' && r < ' ' && r != escape || r == utf8.RuneError })
}

// readStray reads a line that is no part of an event.
func (r *reader) readStray(t textLine) {
	cpu, isRemnant := cpuOfRemnant(t.text)
	switch {
	case cpu > maxCPU:
		r.faultAt(t, fmt.Sprintf("has a CPU over the limit of %d", maxCPU))
	case !r.begun:
		r.strays.add(t)
	case t.end == unended && (isRemnant || startsLikeEvent.Match(t.text)):
		r.faultAt(t, "is cut short")
	case isRemnant, len(t.stamp) == 0 && isGarbled(t.text):
		r.faultAt(t, "is corrupt")
	default:
		if r.strays.add(t); r.mayHideEvents(t) && (r.events > 0 || r.open.lane != nil) {
			r.gaps.suspect(model.GapLeftOut)
		}
	}
}

// readHoled reads a line with zeros in it, which a crash leaves where a block of a
// file was not written. What comes before them is lost, and what follows may be whole.
func (r *reader) readHoled(t textLine) {
	tail := t
	tail.whole, tail.holed = bytes.TrimLeft(t.whole[bytes.LastIndexByte(t.whole, 0)+1:], "\r"), false
	tail.stamp, tail.text = cutStamp(tail.whole)
	if lost := t.whole[:len(t.whole)-len(tail.whole)]; len(lost) <= noise && len(bytes.Trim(lost, "\r\x00")) == 0 || !r.begun {
		r.readLine(tail)
		return
	}
	r.releaseHeld()
	if r.faultAt(t, "is corrupt"); new(line).parse(tail.text) {
		r.readLine(tail)
	}
}

func (r *reader) faultAt(t textLine, what string) {
	in := r.current
	if cpu, _ := cpuOfRemnant(t.text); cpu >= 0 && cpu <= maxCPU && in != nil && in.buffer.lanes[int(cpu)] != nil {
		in = in.buffer.lanes[int(cpu)]
	}
	// What is corrupt may have been several lines, of any CPU.
	r.gaps.suspect(model.GapDamage)
	r.flush()
	r.fault(in, func() error { return fmt.Errorf("%v %s: %q", t.place, what, excerpt(t.text)) })
}

// fault ends a lane's block, which will report it. The lane may be nil.
func (r *reader) fault(in *lane, describe func() error) {
	// A wrecked text must not become a block a line.
	if r.faults++; r.faults > damage.Most+1 {
		return
	}
	err := damage.ErrMore
	if r.faults <= damage.Most {
		err = describe()
	}
	if in != nil {
		r.endBlock(in)
	}
	if in == nil || len(in.runs) == 0 {
		r.unplaced = append(r.unplaced, err)
		return
	}
	blocks := in.runs[len(in.runs)-1].blocks
	if last := blocks[len(blocks)-1]; last.fault == nil {
		last.fault = err
	} else {
		r.unplaced = append(r.unplaced, err)
	}
}

// readEnd takes the last line, and the reason why the text ended early, or nil.
func (r *reader) readEnd(last textLine, reason error) {
	r.releaseHeld()
	r.flush()
	if reason != nil {
		r.fault(r.current, func() error { return fmt.Errorf("the text ends at %v: %w", last.place, reason) })
	}
	r.endsEarly = reason == nil && last.end == unended && r.events < r.promised
}
