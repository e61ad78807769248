package model

import "encoding/binary"

// Place is where every payload of a type has a little-endian number. The zero value is nowhere.
type Place struct {
	// The number is the eight bytes from start, shifted and masked. That takes no branch on its size.
	start, end int
	shift      uint8
	mask       int64
}

// NewPlace takes a size of up to eight bytes.
func NewPlace(offset, size int, signed bool) Place {
	p := Place{start: max(offset+size-8, 0), mask: -1}
	p.end, p.shift = p.start+8, uint8(8*(offset-p.start))
	if !signed {
		p.mask = int64(^uint64(0) >> (64 - 8*size))
	} else if p.end != offset+size {
		return Place{} // Its sign is not the top bit.
	}
	return p
}

// Read reports false if the number must be had from [Decoder.Value].
func (p *Place) Read(payload []byte) (n int64, found bool) {
	if p.end == 0 || p.end > len(payload) {
		return 0, false
	}
	return int64(binary.LittleEndian.Uint64(payload[p.start:p.end])) >> (p.shift & 63) & p.mask, true
}

// PlaceDecoder is a [Decoder] that tells where its numbers lie. To whoever
// reads millions, the calls to find each would cost more than reading it.
type PlaceDecoder interface {
	Decoder
	// Place takes an index of Fields.
	Place(field int) Place
	// FlagsPlace returns the number that alone decides which interrupt, if any, AppendFlags shows.
	FlagsPlace() Place
}
