package cfi

import "bytes"

// reader reads numbers in order. Once it has failed it is empty, and every read gives zero.
type reader struct {
	rest []byte
	// address is where rest is linked.
	address uint64
	failed  bool
}

func (r *reader) fail() { r.rest, r.failed = nil, true }

// part takes the next bytes.
func (r *reader) part(size uint64) reader {
	if size > uint64(len(r.rest)) {
		r.fail()
		return *r
	}
	taken := reader{r.rest[:size], r.address, r.failed}
	r.rest, r.address = r.rest[size:], r.address+size
	return taken
}

func (r *reader) unsigned(size int) (n uint64) {
	for i, b := range r.part(uint64(size)).rest {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func (r *reader) signed(size int) int64 {
	spare := 64 - 8*size
	return int64(r.unsigned(size)<<spare) >> spare
}

// leb reads a number of 7 bits a byte, and returns how many bits it had.
func (r *reader) leb() (n uint64, bits int) {
	for more := true; more; bits += 7 {
		b := r.unsigned(1)
		if n, more = n|b&0x7f<<bits, b >= 0x80; bits > 63 {
			r.fail()
		}
	}
	return n, bits
}

func (r *reader) uleb() uint64 {
	n, _ := r.leb()
	return n
}

func (r *reader) sleb() int64 {
	n, bits := r.leb()
	spare := max(64-bits, 0)
	return int64(n<<spare) >> spare
}

func (r *reader) shortText() string {
	const maxSize = 16
	text, _, _ := bytes.Cut(r.rest[:min(len(r.rest), maxSize)], []byte{0})
	r.part(uint64(len(text) + 1))
	return string(text)
}

// The low half of a pointer's encoding is its format, and the high half what it counts from.
const (
	formatMask = 0x0f
	fromItself = 0x10
)

func (r *reader) pointer(encoding byte) uint64 {
	var base uint64
	if from := encoding &^ formatMask; from == fromItself {
		base = r.address
	} else if from != 0 {
		r.fail()
	}
	switch format := encoding & formatMask; format {
	case 0x0:
		return base + r.unsigned(8)
	case 0x1:
		return base + r.uleb()
	case 0x2, 0x3, 0x4:
		return base + r.unsigned(1<<(format-1))
	case 0x9:
		return base + uint64(r.sleb())
	case 0xa, 0xb, 0xc:
		return base + uint64(r.signed(1<<(format-9)))
	}
	r.fail()
	return 0
}
