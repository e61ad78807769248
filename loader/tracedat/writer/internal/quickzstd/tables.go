package quickzstd

import (
	"math/bits"
	"slices"
	"sync"
)

// The predefined tables have 2 to the power of these many states.
const lengthAccuracy, offsetAccuracy = 6, 5

// rare is the share of a symbol that has less than one state's worth.
const rare = -1

// step is a state, and the bits that lead a decoder from it to the next one.
type step struct{ state, bits, count, _ uint8 }

// machine holds, by symbol and next state, the step that gives both.
type machine [64][64]step

func (m *machine) before(symbol uint8, next step) step { return m[symbol&63][next.state&63] }

// code is a length as a symbol and some extra bits.
type code struct {
	extra         uint16
	symbol, count uint8
}

type coding struct {
	literals, matches, offsets machine
	literalCodes, matchCodes   [blockSize + 1]code
}

// tables holds the numbers of RFC 8878, 3.1.1.3.2.
var tables = sync.OnceValue(func() *coding {
	times := func(n, value int) []int { return slices.Repeat([]int{value}, n) }
	t := &coding{}
	t.literals.build(lengthAccuracy, slices.Concat([]int{4, 3}, times(11, 2), times(3, 1), times(9, 2), []int{3, 2}, times(5, 1), times(4, rare)))
	t.matches.build(lengthAccuracy, slices.Concat([]int{1, 4, 3}, times(6, 2), times(37, 1), times(7, rare)))
	t.offsets.build(offsetAccuracy, slices.Concat(times(6, 1), times(3, 2), times(15, 1), times(5, rare)))
	fillCodes(t.literalCodes[:], append(times(16, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
	fillCodes(t.matchCodes[3:], append(times(32, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15))
	return t
})

// fillCodes gives each symbol in turn as many lengths as its extra bits can tell apart.
func fillCodes(codes []code, extraBits []int) {
	for symbol, count := range extraBits {
		own := codes[:min(1<<count, len(codes))]
		for extra := range own {
			own[extra] = code{uint16(extra), uint8(symbol), uint8(count)}
		}
		codes = codes[len(own):]
	}
}

// build deals the states out as a decoder does, and notes its steps backwards.
func (m *machine) build(accuracy int, shares []int) {
	size := 1 << accuracy
	symbols, free := make([]int, size), size
	for symbol, share := range shares {
		if share == rare {
			free--
			symbols[free] = symbol
		}
	}
	at := 0
	for symbol, share := range shares {
		for range share {
			symbols[at] = symbol
			for moved := false; !moved || at >= free; moved = true {
				at = (at + size>>1 + size>>3 + 3) % size
			}
		}
	}
	dealt := make([]int, len(shares))
	for state, symbol := range symbols {
		rank := max(shares[symbol], 1) + dealt[symbol]
		dealt[symbol]++
		count := accuracy + 1 - bits.Len(uint(rank))
		for value := range 1 << count {
			m[symbol][rank<<count-size+value] = step{state: uint8(state), bits: uint8(value), count: uint8(count)}
		}
	}
}
