package printf

import "github.com/tracefin/tracefin/loader/eventfmt/ctype"

// bitmap is the kernel's array of longs, with bit 0 lowest in the first.
type bitmap struct {
	data []byte
	size int
	// flip turns a byte's rank into its index, when longs are big-endian.
	flip int
}

func newBitmap(data []byte, size int, machine ctype.Machine) bitmap {
	b := bitmap{data: data, size: min(size, 8*len(data))}
	if machine.BigEndian && len(data)%machine.LongSize == 0 {
		b.flip = machine.LongSize - 1
	}
	return b
}

func (b *bitmap) bit(i int) byte {
	if i >= b.size {
		return 0
	}
	return b.data[i/8^b.flip] >> (i % 8) & 1
}

// AppendBitMask appends the first size bits of a bitmap in hexadecimal, with a
// comma between groups of 32.
func AppendBitMask(dst, data []byte, size int, machine ctype.Machine) []byte {
	b := newBitmap(data, size, machine)
	for i := (b.size+3)&^3 - 4; i >= 0; i -= 4 {
		dst = append(dst, lowerDigits[b.bit(i)|b.bit(i+1)<<1|b.bit(i+2)<<2|b.bit(i+3)<<3])
		if i > 0 && i%32 == 0 {
			dst = append(dst, ',')
		}
	}
	return dst
}

// AppendBitList appends those of the first size bits that are set, as in "0-3,8".
func AppendBitList(dst, data []byte, size int, machine ctype.Machine) []byte {
	b := newBitmap(data, size, machine)
	start := len(dst)
	for i := 0; i < b.size; i++ {
		if b.bit(i) == 0 {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		first := i
		for b.bit(i+1) != 0 {
			i++
		}
		dst = AppendSigned(dst, int64(first))
		if i > first {
			dst = AppendSigned(append(dst, '-'), int64(i))
		}
	}
	return dst
}
