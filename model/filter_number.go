package model

import (
	"errors"
	"strconv"
	"strings"
)

// filterNumber is a 65-bit integer, which holds every int64 and every uint64.
type filterNumber struct {
	// bits is the number in two's complement.
	bits     uint64
	negative bool
}

func signedFilterNumber(n int64) filterNumber { return filterNumber{uint64(n), n < 0} }

func (n filterNumber) less(other filterNumber) bool {
	if n.negative != other.negative {
		return n.negative
	}
	return n.bits < other.bits
}

var (
	errNotANumber = errors.New("is not a number")
	errNotOctal   = errors.New("starts with 0 but is not octal")
	errTooWide    = errors.New("does not fit in 64 bits")
)

// parseFilterNumber reads an integer as C writes it.
func parseFilterNumber(text string) (filterNumber, error) {
	digits, negative := strings.CutPrefix(strings.ToLower(text), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base, alphabet := 10, "0123456789"
	switch {
	case strings.HasPrefix(digits, "0x"):
		base, alphabet, digits = 16, "0123456789abcdef", digits[2:]
	case strings.HasPrefix(digits, "0b"):
		base, alphabet, digits = 2, "01", digits[2:]
	case strings.HasPrefix(digits, "0"):
		base = 8
	}
	if digits == "" || strings.Trim(digits, alphabet) != "" {
		return filterNumber{}, errNotANumber
	}
	size, err := strconv.ParseUint(digits, base, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return filterNumber{}, errNotOctal
	case err != nil, negative && size > 1<<63:
		return filterNumber{}, errTooWide
	case negative:
		return signedFilterNumber(int64(-size)), nil
	default:
		return filterNumber{bits: size}, nil
	}
}
