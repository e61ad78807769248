package ctf

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"
	"sync"
)

// Since Linux 4.14 sched_switch reports one bit for the state, where before it
// had the scheduler's own bits. Older versions of LTTng went on recording those,
// so on a newer kernel one value, 128, is either a dead task or an idle one.
const (
	deadOrIdle      = 128
	reportedPreempt = 256
)

// The letters of the bits from the lowest up.
const (
	reportedLetters = "SDTtXZPI"
	oldLetters      = "SDTtZXxKWPNn"
)

// taskStates gives prev_state the letters that the traced kernel prints.
type taskStates struct {
	// kernel is the major version times 1000 plus the minor, or 0 if it is not told.
	kernel int
	// oldTracer is set for LTTng before 2.11.
	oldTracer bool
	// hasOwnBits reports whether a newer kernel's states are the scheduler's own. See learnFrom.
	hasOwnBits func() bool
}

func newTaskStates(environment map[string]string) *taskStates {
	tracer := versionOf(environment["tracer_major"] + "." + environment["tracer_minor"])
	return &taskStates{
		kernel:    versionOf(cmp.Or(environment["kernel_release"], environment["release"])),
		oldTracer: strings.HasPrefix(environment["tracer_name"], "lttng") && tracer < 2011,
	}
}

func versionOf(text string) int {
	var major, minor int
	if _, err := fmt.Sscanf(text, "%d.%d", &major, &minor); err != nil {
		return 0
	}
	return 1000*major + minor
}

// learnFrom goes by the trace's first switches, and only then by the tracer's
// version, which does not tell whether a build of that time had the change.
func (s *taskStates) learnFrom(lanes []*lane) {
	const blocksPerLane, maxLanes = 8, 8
	s.hasOwnBits = sync.OnceValue(func() bool {
		for _, l := range lanes[:min(len(lanes), maxLanes)] {
			for r, payload := range l.events(min(l.blocks, blocksPerLane)) {
				if r.role.next == absent {
					continue
				}
				switch state := r.role.format.Value(payload, r.role.format.Index("prev_state")).Uint(); {
				case state > reportedPreempt:
					return true
				case state == reportedPreempt || state == 16 || state == 32:
					return false
				}
			}
		}
		return s.oldTracer
	})
}

func (s *taskStates) append(dst []byte, state uint64) []byte {
	const wakeKill, idle, oldPreempt = 256, 1026, 512
	lone, old := bits.OnesCount64(state) == 1, s.kernel != 0 && s.kernel < 4014
	switch {
	case state == 0:
		return append(dst, 'R')
	// The bit for preemption has moved up as states were added. No state's bit so high comes alone.
	case lone && state > oldPreempt, state == oldPreempt && old && s.kernel < 3009, state == reportedPreempt && !old:
		return append(dst, "R+"...)
	case old:
		return appendLetters(dst, state, oldLetters)
	case state == idle:
		return append(dst, 'I')
	case state == deadOrIdle && s.hasOwnBits():
		return append(dst, 'X')
	}
	return appendLetters(dst, state&^wakeKill, reportedLetters)
}

func appendLetters(dst []byte, state uint64, letters string) []byte {
	start := len(dst)
	for bit := range len(letters) {
		if state&(1<<bit) == 0 {
			continue
		}
		if len(dst) > start {
			dst = append(dst, '|')
		}
		dst = append(dst, letters[bit])
	}
	return dst
}
