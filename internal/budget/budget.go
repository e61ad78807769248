// Package budget turns the user's memory budget into limits.
package budget

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// Bytes is a memory budget. Zero stands for the default, a quarter of RAM, or half
// of what the process is limited to if that is less.
type Bytes int64

// smallest is what the program needs before it has decoded anything.
const smallest Bytes = 32 << 20

var sizeText = regexp.MustCompile(`(?i)^([\d.]+) ?(?:([kmgt])i?)?b?$`)

// Parse reads a size such as 512M or 2G. The units are powers of 1024.
func Parse(text string) (Bytes, error) {
	match := sizeText.FindStringSubmatch(strings.TrimSpace(text))
	if match != nil && match[2] != "" {
		match[2] += "i"
	}
	if match != nil {
		if size, err := humanize.ParseBytes(match[1] + match[2]); err == nil && size <= math.MaxInt64 {
			if Bytes(size) < smallest {
				return 0, fmt.Errorf("%q is less than the smallest budget, %s", text, smallest)
			}
			return Bytes(size), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size such as 512M or 2G", text)
}

// String returns the size as [Parse] reads it, or "" for the default.
func (b Bytes) String() string {
	switch {
	case b == 0:
		return ""
	case b%(1<<30) == 0:
		return fmt.Sprintf("%dG", b>>30)
	default:
		return fmt.Sprintf("%dM", b>>20)
	}
}

// OrDefault returns b, or the default if b is zero.
func (b Bytes) OrDefault() Bytes {
	if b != 0 {
		return b
	}
	const ifUnknown = 1 << 30
	// A 32-bit process cannot address a quarter of a large machine's memory.
	size := min(cmp.Or(memory.TotalMemory()/4, ifUnknown), math.MaxInt/2, processLimit()/2)
	if limit, err := memlimit.FromCgroup(); err == nil {
		size = min(size, limit/2)
	}
	return max(Bytes(size)>>20<<20, smallest)
}

// Apply holds the process to the budget, and returns the bytes for a [Pool].
// That is half: the collector needs room to work in, and the window and
// the decoders take their share.
func (b Bytes) Apply() int64 {
	total := int64(b.OrDefault())
	debug.SetMemoryLimit(total / 8 * 7)
	// An index only grows, so collecting each time that it doubles finds nothing.
	debug.SetGCPercent(200)
	return total / 2
}

// MarshalText writes the size as users type it.
func (b Bytes) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads a size, or "" for the default.
func (b *Bytes) UnmarshalText(text []byte) (err error) {
	if *b = 0; len(bytes.TrimSpace(text)) > 0 {
		*b, err = Parse(string(text))
	}
	return err
}
