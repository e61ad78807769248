package printf

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// SmallLimit is the lowest number with more than eight digits.
const SmallLimit = 100_000_000

const (
	// zeros is the character 0 in every byte.
	zeros       = 0x3030303030303030
	lowerDigits = "0123456789abcdef"
	upperDigits = "0123456789ABCDEF"
)

// AppendNumber carries out a conversion with one of the verbs "duxXoc".
func (s *Spec) AppendNumber(dst []byte, n uint64) []byte {
	n = s.Type.Wrap(n)
	if s.plain && s.Verb == 'd' {
		return AppendSigned(dst, int64(n))
	}
	if s.plain && s.Verb == 'u' {
		return AppendUnsigned(dst, n)
	}
	start := len(dst)
	if s.Verb == 'c' {
		// A zero only ends the kernel's own buffer.
		if n != 0 {
			dst = append(dst, byte(n))
		}
		return s.pad(dst, start)
	}

	switch {
	case s.Verb == 'd' && int64(n) < 0:
		dst, n = append(dst, '-'), -n
	case s.Verb == 'd' && s.plus:
		dst = append(dst, '+')
	case s.Verb == 'd' && s.space:
		dst = append(dst, ' ')
	case s.Verb|0x20 == 'x' && s.alternate && n != 0:
		dst = append(dst, '0', s.Verb)
	}

	digits := len(dst)
	least := s.Precision
	if least < 0 && s.zero && !s.left {
		least = s.Width - (digits - start)
	}
	switch {
	case n == 0 && s.Precision == 0:
	case s.Verb == 'x':
		dst = appendHex(dst, n, least, lowerDigits)
	case s.Verb == 'X':
		dst = appendHex(dst, n, least, upperDigits)
	case s.Verb == 'o':
		if s.alternate && n != 0 {
			dst = append(dst, '0')
		}
		dst = strconv.AppendUint(dst, n, 8)
	default:
		dst = AppendUnsigned(dst, n)
	}
	return s.pad(insertRun(dst, digits, '0', least-(len(dst)-digits)), start)
}

// AppendSigned appends n in decimal.
func AppendSigned(dst []byte, n int64) []byte {
	if n < 0 {
		return AppendUnsigned(append(dst, '-'), -uint64(n))
	}
	return AppendUnsigned(dst, uint64(n))
}

// AppendUnsigned appends n in decimal.
func AppendUnsigned(dst []byte, n uint64) []byte {
	if n >= SmallLimit {
		return binary.LittleEndian.AppendUint64(AppendUnsigned(dst, n/SmallLimit), spreadDigits(n%SmallLimit)|zeros)
	}
	digits, count := SmallDecimal(n)
	return binary.LittleEndian.AppendUint64(dst, digits)[:len(dst)+count]
}

// SmallDecimal returns the digits of a number below [SmallLimit] as the first
// bytes of a little-endian word, and their count. Most of a report is such
// numbers, and this way takes no loop or copy.
func SmallDecimal(n uint64) (digits uint64, count int) {
	digits = spreadDigits(n)
	leading := bits.TrailingZeros64(digits|1<<56) & 56
	return (digits | zeros) >> leading, 8 - leading>>3
}

// spreadDigits puts the eight decimal digits of n into one byte each, the first
// in the lowest. Each step halves every lane, dividing by a multiplication.
func spreadDigits(n uint64) uint64 {
	high := n * 109951163 >> 40
	fours := high | (n-high*10000)<<32
	high = fours * 10486 >> 20 & 0x0000007f0000007f
	pairs := high | (fours-high*100)<<16
	high = pairs * 103 >> 10 & 0x000f000f000f000f
	return high | (pairs-high*10)<<8
}

// AppendHex appends n in hexadecimal, with zeros in front to make at least the
// given number of digits, up to 16.
func AppendHex(dst []byte, n uint64, least int) []byte { return appendHex(dst, n, least, lowerDigits) }

func appendHex(dst []byte, n uint64, least int, digits string) []byte {
	count := max((bits.Len64(n|1)+3)/4, min(least, 16))
	dst = slices.Grow(dst, count)
	text := dst[len(dst) : len(dst)+count]
	for i := len(text) - 1; i >= 0; i-- {
		text[i], n = digits[n&15], n>>4
	}
	return dst[:len(dst)+count]
}

// AppendAddress appends n in hexadecimal after "0x".
func AppendAddress(dst []byte, n uint64) []byte { return AppendHex(append(dst, "0x"...), n, 0) }

// errorNames holds the names of errors 1 to 34, which every architecture
// numbers alike.
const errorNames = "EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT " +
	"ENOTBLK EBUSY EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE " +
	"EROFS EMLINK EPIPE EDOM ERANGE"

// maxErrno is the largest error number that a pointer can hold.
const maxErrno = 4095

func appendError(dst []byte, errno uint64) []byte {
	dst = append(dst, '-')
	number := uint64(0)
	for name := range strings.SplitSeq(errorNames, " ") {
		if number++; number == errno {
			return append(dst, name...)
		}
	}
	return AppendUnsigned(dst, errno)
}
