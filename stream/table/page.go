package table

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// pageRows is how many rows are decoded to find any one of them.
const pageRows = 64

// A page codes each row against the one before, or against zeros for its first. A mask
// has bit 0 set if ts is not where the row before ended, and bit n if cell n has
// changed. Then come that distance if there is one, and the changed cells. A cell
// is stored whole and not as a difference, since most are names.
//
// A number has its length in the low three bits of its first byte. Unlike a varint's,
// that is written and read with no branch for each byte, which the CPU cannot predict.
const (
	// longForm is the length code of a number that follows in eight bytes of its own.
	longForm     = 7
	maxCellBytes = 9
)

// putNumber needs maxCellBytes of room.
func putNumber(page []byte, at int, n uint64) (next int) {
	// The short form goes first. Were its top byte known to be zero, the compiler would make four stores of one.
	room, more := (*[maxCellBytes]byte)(page[at:]), (bits.Len64(n)+2)>>3
	if binary.LittleEndian.PutUint64(room[:], n<<3|uint64(more)); more < longForm {
		return at + more + 1
	}
	room[0] = longForm
	binary.LittleEndian.PutUint64(room[1:], n)
	return at + maxCellBytes
}

// shortNumber reports false for one that [rareNumber] must read. It is small enough to be inlined.
func shortNumber(page []byte, at int) (n uint64, next int, ok bool) {
	if at+8 > len(page) {
		return 0, at, false
	}
	n = binary.LittleEndian.Uint64(page[at:])
	return n & (1<<(n&7*8+8) - 1) >> 3, at + int(n&7) + 1, n&7 != longForm
}

// rareNumber reads one that is long, or near the end of its page.
func rareNumber(page []byte, at int) (n uint64, next int) {
	more := int(page[at] & 7)
	if more == longForm {
		return binary.LittleEndian.Uint64(page[at+1:]), at + maxCellBytes
	}
	for i, b := range page[at : at+more+1] {
		n |= uint64(b) << (8 * i)
	}
	return n >> 3, at + more + 1
}

func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// isSet returns 1 for any number but 0.
func isSet(n int64) uint64 { return uint64(n|-n) >> 63 }

// appendRow codes a row, and leaves a copy of it in previous.
func appendRow(page []byte, previous, row Row) []byte {
	row = row[:len(previous)]
	skip := row[TS] - previous[TS] - previous[Dur]
	var mask uint64
	for i := len(row) - 1; i > TS; i-- {
		mask, previous[i] = mask<<1|isSet(row[i]^previous[i]), row[i]
	}
	mask, previous[TS] = mask<<1|isSet(skip), skip
	at := len(page)
	page = slices.Grow(page, (bits.OnesCount64(mask)+1)*maxCellBytes)
	page = page[:cap(page)]
	for at = putNumber(page, at, mask); mask != 0; mask &= mask - 1 {
		// Adding one wraps Null, the greatest in zigzag order, round to the shortest.
		at = putNumber(page, at, zigzag(previous[bits.TrailingZeros64(mask)])+1)
	}
	previous[TS] = row[TS]
	return page[:at]
}

// nextRow decodes the row at a position into the one before it, and returns the next position.
func nextRow(page []byte, at int, row Row) int {
	mask, next, ok := shortNumber(page, at)
	if !ok {
		mask, next = rareNumber(page, at)
	}
	end := row[TS] + row[Dur]
	for row[TS] = 0; mask != 0; mask &= mask - 1 {
		var n uint64
		at = next
		if n, next, ok = shortNumber(page, at); !ok {
			n, next = rareNumber(page, at)
		}
		row[bits.TrailingZeros64(mask)] = unzigzag(n - 1)
	}
	row[TS] += end
	return next
}
