package table

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// pageRows is how many rows are decoded to find any one of them.
const pageRows = 64

// A page codes each row against the one before, or against zeros for its first. A mask
// has bit 0 set if ts is not where the row before ended, and bit n-1 if cell n has
// changed. Then come that distance if there is one, dur, and the changed cells. A cell
// is stored whole and not as a difference, since most are names.
//
// A number has its length in the low three bits of its first byte. Unlike a varint's,
// that is written and read with no branch for each byte, which the CPU cannot predict.
const (
	// longForm is the length code of a number that follows in eight bytes of its own.
	longForm     = 7
	maxShort     = 1<<(7*8-3) - 1
	maxCellBytes = 9
)

// putNumber needs maxCellBytes of room.
func putNumber(page []byte, at int, n uint64) (next int) {
	if n > maxShort {
		page[at], at = longForm, at+1
		binary.LittleEndian.PutUint64(page[at:], n)
		return at + 8
	}
	more := (bits.Len64(n) + 2) >> 3
	binary.LittleEndian.PutUint64(page[at:], n<<3|uint64(more))
	return at + more + 1
}

func getNumber(page []byte, at int) (n uint64, next int) {
	if at+8 <= len(page) {
		if n = binary.LittleEndian.Uint64(page[at:]); n&7 != longForm {
			return n & (1<<(n&7*8+8) - 1) >> 3, at + int(n&7) + 1
		}
	}
	return rareNumber(page, at)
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
	for i := len(row) - 1; i > Dur; i-- {
		mask = mask<<1 | isSet(row[i]^previous[i])
	}
	at := len(page)
	page = slices.Grow(page, (bits.OnesCount64(mask)+3)*maxCellBytes)
	page = page[:cap(page)]
	if at = putNumber(page, at, mask<<1|isSet(skip)); skip != 0 {
		at = putNumber(page, at, zigzag(skip))
	}
	at, previous[TS], previous[Dur] = putNumber(page, at, uint64(row[Dur])), row[TS], row[Dur]
	for ; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros64(mask) + 2
		// Adding one wraps Null, the greatest in zigzag order, round to the shortest.
		at, previous[i] = putNumber(page, at, zigzag(row[i])+1), row[i]
	}
	return page[:at]
}

// nextRow decodes the row at a position into the one before it, and returns the next position.
func nextRow(page []byte, at int, row Row) int {
	mask, at := getNumber(page, at)
	row[TS] += row[Dur]
	var n uint64
	if mask&1 != 0 {
		n, at = getNumber(page, at)
		row[TS] += unzigzag(n)
	}
	n, at = getNumber(page, at)
	row[Dur] = int64(n)
	for mask >>= 1; mask != 0; mask &= mask - 1 {
		n, at = getNumber(page, at)
		row[bits.TrailingZeros64(mask)+2] = unzigzag(n - 1)
	}
	return at
}
