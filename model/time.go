// Package model is tracefin's vocabulary: times, events, event types, field
// values and selections. It does no I/O. Start with [Event].
package model

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Time is a point on a trace's clock, or the distance between two. It counts
// nanoseconds, unless the clock's [Unit] is [Ticks].
type Time int64

// The ends of time. They stand for "no limit" in a [Span].
const (
	MinTime Time = math.MinInt64
	MaxTime Time = math.MaxInt64
)

// Add returns t+d, held at the ends of time, which stay where they are.
func (t Time) Add(d Time) Time {
	switch sum := t + d; {
	case t == MaxTime || t == MinTime:
		return t
	case d > 0 && sum < t:
		return MaxTime
	case d < 0 && sum > t:
		return MinTime
	default:
		return sum
	}
}

// Span is the times from First to Last, both included.
type Span struct {
	First, Last Time
}

// AllTime returns the span that contains every time.
func AllTime() Span { return Span{MinTime, MaxTime} }

// NoTime returns the empty span that leaves any other unchanged by [Span.Union].
func NoTime() Span { return Span{MaxTime, MinTime} }

// Empty reports whether s contains no time.
func (s Span) Empty() bool { return s.First > s.Last }

// Contains reports whether t lies in s.
func (s Span) Contains(t Time) bool { return s.First <= t && t <= s.Last }

// Overlaps reports whether s and other share a time.
func (s Span) Overlaps(other Span) bool { return max(s.First, other.First) <= min(s.Last, other.Last) }

// Shift returns s, later by d.
func (s Span) Shift(d Time) Span { return Span{s.First.Add(d), s.Last.Add(d)} }

// Union returns the smallest span that contains s and other.
func (s Span) Union(other Span) Span { return Span{min(s.First, other.First), max(s.Last, other.Last)} }

// Unit says what a clock counts.
type Unit uint8

// The units of a clock.
const (
	Nanoseconds Unit = iota
	// Ticks are steps of unknown length: a counter, or raw processor cycles.
	Ticks
)

const (
	second         = 1_000_000_000
	fractionDigits = 9
)

// String returns "ns" or "ticks".
func (u Unit) String() string {
	if u == Ticks {
		return "ticks"
	}
	return "ns"
}

// Append appends t as seconds, rounded to the given number of decimals (at
// most 9), or as a whole number of ticks.
func (u Unit) Append(dst []byte, t Time, decimals int) []byte {
	if u == Ticks {
		return strconv.AppendInt(dst, int64(t), 10)
	}
	size := uint64(t)
	if t < 0 {
		size = -size
	}
	decimals = min(max(decimals, 0), fractionDigits)
	halves := [...]uint64{5e8, 5e7, 5e6, 5e5, 5e4, 5e3, 500, 50, 5, 0}
	if t < 0 && size >= halves[decimals] {
		dst = append(dst, '-') // A time that rounds to zero has no sign.
	}
	size += halves[decimals]
	dst = strconv.AppendUint(dst, size/second, 10)
	if decimals == 0 {
		return dst
	}
	// The added second keeps the leading zeros, and its digit becomes the point.
	point := len(dst)
	dst = strconv.AppendUint(dst, size%second+second, 10)
	dst[point] = '.'
	return dst[:point+1+decimals]
}

// Format returns t in full: seconds with nine decimals, or ticks.
func (u Unit) Format(t Time) string { return string(u.Append(nil, t, fractionDigits)) }

// FormatDuration returns a length of time for people, such as "412.7 µs".
func (u Unit) FormatDuration(d Time) string {
	if u == Ticks {
		return fmt.Sprintf("%d ticks", d)
	}
	scaled := float64(d)
	for _, name := range []string{"ns", "µs", "ms"} {
		if math.Abs(scaled) < 999.95 {
			return fmt.Sprintf("%.4g %s", scaled, name)
		}
		scaled /= 1000
	}
	return strconv.FormatFloat(math.Round(scaled*1000)/1000, 'f', -1, 64) + " s"
}

// Parse reads a time as [Unit.Append] prints it, with no loss of precision.
func (u Unit) Parse(text string) (Time, error) {
	digits, want := text, "a whole number of ticks"
	if u == Nanoseconds {
		want = "seconds with at most nine decimals, such as 1234.567890"
		whole, fraction, _ := strings.Cut(text, ".")
		if len(fraction) > fractionDigits || strings.Trim(whole+fraction, "+-") == "" || strings.ContainsAny(fraction, "+-") {
			return 0, fmt.Errorf("%q is not %s", text, want)
		}
		digits = whole + fraction + strings.Repeat("0", fractionDigits-len(fraction))
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("the time %s is out of range", text)
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not %s", text, want)
	}
	return Time(n), nil
}
