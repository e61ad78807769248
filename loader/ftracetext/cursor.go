package ftracetext

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tracefin/tracefin/model"
)

// cursor is the part of a line that is still to be read.
type cursor []byte

func isDigit(c byte) bool { return c-'0' < 10 }

// spaces skips any, and returns how many.
func (c *cursor) spaces() int {
	const eightSpaces = 0x2020202020202020
	rest, n := *c, 0
	// The columns' widths vary from line to line, which a loop over bytes mispredicts.
	for ; n+8 <= len(rest); n += 8 {
		if others := binary.LittleEndian.Uint64(rest[n:]) ^ eightSpaces; others != 0 {
			n += bits.TrailingZeros64(others) / 8
			*c = rest[n:]
			return n
		}
	}
	for n < len(rest) && rest[n] == ' ' {
		n++
	}
	*c = rest[n:]
	return n
}

// take skips a text if it comes next.
func (c *cursor) take(text string) bool {
	if len(*c) < len(text) || string((*c)[:len(text)]) != text {
		return false
	}
	*c = (*c)[len(text):]
	return true
}

// number reads decimal digits. It fails if there are none, or above a limit.
func (c *cursor) number(limit int64) (n int64, ok bool) {
	const mostDigits = 19
	rest, digits, value := *c, 0, uint64(0)
	for ; digits < len(rest) && isDigit(rest[digits]); digits++ {
		value = value*10 + uint64(rest[digits]-'0')
	}
	if digits == 0 || digits > mostDigits || value > uint64(limit) {
		return 0, false
	}
	*c = rest[digits:]
	return int64(value), true
}

func (c *cursor) pid() (model.PID, bool) {
	n, ok := c.number(math.MaxInt32)
	return model.PID(n), ok
}

func (c *cursor) cpu() (int, bool) {
	n, ok := c.number(maxCPU)
	return int(n), ok
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// decimals reads the digits after a point, and returns the whole number in
// units of its last possible decimal.
func (c *cursor) decimals(whole int64, places int) (model.Time, bool) {
	before := len(*c)
	fraction, ok := c.number(math.MaxInt64)
	digits := before - len(*c)
	if !ok || digits > places || whole >= math.MaxInt64/powersOfTen[places] {
		return 0, false
	}
	return model.Time(whole*powersOfTen[places] + fraction*powersOfTen[places-digits]), true
}

// flags reads ftrace's letters for the interrupt and preemption state, if they come next.
func (c *cursor) flags() []byte {
	const fewest, most = 3, 9
	rest, n := *c, 0
	for n < len(rest) && (rest[n] == '.' || (rest[n]|0x20)-'a' < 26 || n > 0 && isDigit(rest[n])) {
		n++
	}
	if n < fewest || n > most {
		return nil
	}
	*c = rest[n:]
	return rest[:n]
}

// rawFlags skips the "-0x25" that trace-cmd report -R prints for the flags since version 3.3.
func (c *cursor) rawFlags() bool {
	if !c.take("-0x") {
		return false
	}
	for digits := 0; digits < 2 && len(*c) > 0 && (isDigit((*c)[0]) || (*c)[0]-'a' < 6); digits++ {
		*c = (*c)[1:]
	}
	return true
}
