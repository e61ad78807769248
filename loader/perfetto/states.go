package perfetto

import (
	"fmt"
	"strconv"
)

// taskStates is how one kernel prints prev_state. The trace has only the number.
type taskStates struct {
	// letters names the bits from the lowest up.
	letters   string
	preempted uint64
	// raw is set if the numbers are tasks' own state words, as BPF tools write them.
	raw bool
}

const (
	reportedLetters = "SDTtXZPI"
	oldLetters      = "SDTtZXxKWPNn"
)

// statesOf takes an unknown release for a recent one.
func statesOf(release string, raw bool) taskStates {
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err != nil {
		return taskStates{reportedLetters, 0x100, raw}
	}
	before := func(a, b int) bool { return major < a || major == a && minor < b }
	switch {
	case before(3, 9):
		return taskStates{oldLetters[:9], 0x200, false}
	case before(4, 2):
		return taskStates{oldLetters[:10], 0x400, false}
	case before(4, 8):
		return taskStates{oldLetters[:11], 0x800, false}
	case before(4, 14):
		return taskStates{oldLetters, 0x1000, false}
	}
	return taskStates{reportedLetters, 0x100, raw}
}

func (s taskStates) append(dst []byte, state uint64) []byte {
	const uninterruptible, dead, waking, noLoad = 0x2, 0x80, 0x200, 0x400
	if s.letters == reportedLetters && (state > s.preempted || state&(state-1) != 0 || s.raw && state == dead) {
		// These kernels report one bit, so this is a state word, or else an older kernel's.
		switch {
		case state == dead:
			return append(dst, 'X')
		case state == waking:
			return append(dst, 'W')
		case state&(uninterruptible|noLoad) == uninterruptible|noLoad:
			return append(dst, 'I')
		case state&0xf != 0:
			state &= -state
		case state == 0x400 || state == 0x800 || state == 0x1000:
			state = s.preempted
		default:
			return strconv.AppendUint(append(dst, "0x"...), state, 16)
		}
	}
	start := len(dst)
	for bit := range len(s.letters) {
		if state>>bit&1 != 0 {
			if len(dst) > start {
				dst = append(dst, '|')
			}
			dst = append(dst, s.letters[bit])
		}
	}
	if len(dst) == start {
		dst = append(dst, 'R')
	}
	if state&s.preempted != 0 {
		dst = append(dst, '+')
	}
	return dst
}

// The bits of common_flags that every kernel has.
const (
	irqsOffFlag = 0x01
	reschedFlag = 0x04
	hardIRQFlag = 0x08
	softIRQFlag = 0x10
)

// appendFlags appends ftrace's first three letters. The trace has no preemption depth.
func appendFlags(dst []byte, flags int16) []byte {
	if flags == noFlags {
		return dst
	}
	return append(dst, ".d"[flags&irqsOffFlag], ".n"[flags&reschedFlag>>2], ".hsH"[flags&(hardIRQFlag|softIRQFlag)>>3])
}
