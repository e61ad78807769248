package table

import (
	"math"
	"math/big"
	"math/bits"
)

// intSum has 128 bits, so it cannot overflow.
type intSum struct {
	high int64
	low  uint64
}

func (s *intSum) add(n int64) { s.join(intSum{n >> 63, uint64(n)}) }

func (s *intSum) join(other intSum) {
	low, carry := bits.Add64(s.low, other.low, 0)
	s.low, s.high = low, s.high+other.high+int64(carry)
}

// cell returns [Null] if the sum does not fit in one.
func (s *intSum) cell() int64 {
	if s.high != int64(s.low)>>63 {
		return Null
	}
	return int64(s.low)
}

func (s *intSum) float() float64 {
	if cell := s.cell(); cell != Null {
		return float64(cell)
	}
	return math.Ldexp(float64(s.high), 64) + float64(s.low)
}

// floatSum adds floats exactly, so that the order they come in makes no difference.
// Part i counts in units of 2 to the power of floatStep*i + leastExponent.
type floatSum [2048/floatStep + 1]intSum

const (
	floatStep     = 32
	leastExponent = -1074
)

// add leaves out infinities.
func (s *floatSum) add(f float64) {
	const fractionBits = 52
	exponent, fraction := int(math.Float64bits(f)>>fractionBits&0x7ff), int64(math.Float64bits(f)&(1<<fractionBits-1))
	if exponent == 0x7ff {
		return
	}
	if exponent > 0 {
		exponent, fraction = exponent-1, fraction|1<<fractionBits
	}
	if f < 0 {
		fraction = -fraction
	}
	shift := uint(exponent % floatStep)
	s[exponent/floatStep].join(intSum{fraction >> (64 - shift), uint64(fraction) << shift})
}

func (s *floatSum) join(other *floatSum) {
	for i := range s {
		s[i].join(other[i])
	}
}

func (s *floatSum) float() float64 {
	var total, part big.Int
	for i := len(s) - 1; i >= 0; i-- {
		total.Lsh(&total, floatStep)
		if s[i] != (intSum{}) {
			total.Add(&total, part.Lsh(part.SetInt64(s[i].high), 64))
			total.Add(&total, part.SetUint64(s[i].low))
		}
	}
	exact := new(big.Float).SetInt(&total)
	f, _ := exact.SetMantExp(exact, leastExponent).Float64()
	return f
}
