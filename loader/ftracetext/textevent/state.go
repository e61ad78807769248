package textevent

import (
	"bytes"
	"math/bits"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// The letters of a task's state, by bit.
const (
	// stateLetters are those since Linux 4.14. The bit above them is the "+" of a preempted task.
	stateLetters = "SDTtXZPI"
	oldLetters   = "SDTtZXxKWPNn"
	// pluginLetters are what libtraceevent before 1.7.3 prints, whatever the kernel.
	pluginLetters = "SDTtZXxW"

	preempted = 1 << len(stateLetters)
)

// stateDialect gathers the signs of which letters a text's states are in.
type stateDialect uint8

const (
	sawOldPlugin stateDialect = 1 << iota
	sawOldKernel
	sawNewKernel
	// sawBit6 is death before Linux 4.14, and the far rarer parking since.
	sawBit6
	sawLetters
)

func (d *stateDialect) learn(k kind, text []byte) {
	if len(text) > 0 && !isDigit(text[0]) {
		if *d |= sawLetters; k == state {
			return
		}
	}
	n := guess(text).Uint()
	if k == reportedState {
		n = bitsOfLetters(text, pluginLetters)
		if bytes.ContainsAny(text, "xW") {
			*d |= sawOldPlugin
		}
	}
	switch {
	case n == 0x10, n == 0x20, n == 0x80, n == preempted:
		*d |= sawNewKernel
	case n == 0x40:
		*d |= sawBit6
	case n > 0x80:
		*d |= sawOldKernel
	}
}

func (d stateDialect) isOld() bool {
	return d&sawOldKernel != 0 || d&(sawNewKernel|sawBit6) == sawBit6
}

// bitsOfLetters looks each letter up in the first table that has it.
func bitsOfLetters(text []byte, tables ...string) (n uint64) {
	for _, letter := range text {
		if letter == '+' {
			n |= preempted
		}
		for _, table := range tables {
			if bit := strings.IndexByte(table, letter); bit >= 0 {
				n |= 1 << bit
				break
			}
		}
	}
	return n
}

func (d stateDialect) value(k kind, text []byte) model.Value {
	switch {
	case len(text) == 0:
		return model.Value{}
	case isDigit(text[0]):
		return shapeNames["i64"].of(guess(text))
	case k == reportedState && d&sawOldPlugin != 0:
		return model.IntValue(int64(bitsOfLetters(text, pluginLetters)))
	}
	return model.IntValue(int64(bitsOfLetters(text, stateLetters, oldLetters)))
}

func (d stateDialect) appendName(dst []byte, k kind, text []byte) []byte {
	if len(text) == 0 || !isDigit(text[0]) && (k == state || d&sawOldPlugin == 0) {
		return append(dst, text...)
	}
	n, letters, start := d.value(k, text).Uint(), stateLetters, len(dst)
	if d.isOld() {
		// The bit of the "+" moved up from 512 with each new state, and no switch shows those alone.
		if letters = oldLetters; n >= 0x400 && bits.OnesCount64(n) == 1 {
			return append(dst, "R+"...)
		}
	}
	for bit := range letters {
		if n>>bit&1 != 0 {
			if len(dst) > start {
				dst = append(dst, '|')
			}
			dst = append(dst, letters[bit])
		}
	}
	if len(dst) == start {
		dst = append(dst, 'R')
	}
	if n>>len(letters) != 0 {
		dst = append(dst, '+')
	}
	return dst
}
