package table

import (
	"encoding/binary"
	"math/bits"
)

// pageRows is how many rows are decoded to find any one of them.
const pageRows = 64

// A page codes each row against the one before, or against zeros for its first:
//
//	a mask, whose bit 0 says that ts is not where the row before ended, and whose
//	bit n-1 that cell n has changed; that distance, if any; dur; the changed cells.
//
// All are varints. A cell is stored whole and not as a difference, since most are names.

// appendRow codes a row, and leaves a copy of it in previous.
func appendRow(page []byte, previous, row Row) []byte {
	row = row[:len(previous)]
	var mask uint64
	skip := row[TS] - previous[TS] - previous[Dur]
	if skip != 0 {
		mask = 1
	}
	for i := Dur + 1; i < len(row); i++ {
		if row[i] != previous[i] {
			mask |= 1 << ((i - 1) & 63)
		}
	}
	if page = binary.AppendUvarint(page, mask); skip != 0 {
		page = binary.AppendVarint(page, skip)
	}
	page, previous[TS], previous[Dur] = binary.AppendUvarint(page, uint64(row[Dur])), row[TS], row[Dur]
	for mask >>= 1; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros64(mask) + 2
		// Adding one wraps Null, the greatest in zigzag order, round to the shortest.
		page, previous[i] = binary.AppendUvarint(page, uint64(row[i]<<1^row[i]>>63)+1), row[i]
	}
	return page
}

// nextRow decodes the row at a position into the one before it, and returns the next position.
func nextRow(page []byte, at int, row Row) int {
	mask, at := uvarint(page, at)
	row[TS] += row[Dur]
	var n uint64
	if mask&1 != 0 {
		n, at = uvarint(page, at)
		row[TS] += unzigzag(n)
	}
	n, at = uvarint(page, at)
	row[Dur] = int64(n)
	for mask >>= 1; mask != 0; mask &= mask - 1 {
		n, at = uvarint(page, at)
		row[bits.TrailingZeros64(mask)+2] = unzigzag(n - 1)
	}
	return at
}

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// uvarint is [binary.Uvarint] without the checks that our own pages do not need, so that it is inlined.
func uvarint(data []byte, at int) (n uint64, next int) {
	for shift := uint(0); ; shift += 7 {
		b := data[at]
		n |= uint64(b&0x7f) << (shift & 63)
		if at++; b < 0x80 {
			return n, at
		}
	}
}
