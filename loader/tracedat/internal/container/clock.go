package container

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// Corrections turns the times in the pages into those that the file means.
// They apply in the order of the fields.
type Corrections struct {
	// Shifts holds, by CPU, the samples that put a guest on its host's clock.
	Shifts      [][]shiftSample
	interpolate bool
	// Multiplier and shift turn cycles into nanoseconds, unless the first is 0.
	Multiplier, Shift uint32
	Offset            model.Time
	// IsAdopted is set if the multiplier is not the file's own, but its host's.
	IsAdopted bool
}

type shiftSample struct {
	time, offset      int64
	scaling, fraction uint64
}

const timeShiftInterpolate = 1

// ReadTimeShift takes a TIME_SHIFT option, unless it has another shape.
func (c *Corrections) ReadTimeShift(d *Decoder) {
	d.Int64() // The host's trace id.
	flags := d.Uint32()
	cpus := d.CPUCount()
	if !d.Has(4 * int64(cpus)) {
		return
	}
	shifts := make([][]shiftSample, cpus)
	for cpu := range shifts {
		samples := make([]shiftSample, d.Count(24))
		for i := range samples {
			samples[i].time = d.Int64()
		}
		for i := range samples {
			samples[i].offset = d.Int64()
		}
		for i := range samples {
			samples[i].scaling = uint64(d.Int64())
		}
		shifts[cpu] = samples
	}
	if d.Err != nil {
		return
	}
	for cpu, samples := range shifts {
		// The fractions trail all the CPUs' samples, and older files lack them.
		if d.Remaining() >= 8*int64(len(samples)) {
			for i := range samples {
				samples[i].fraction = uint64(d.Int64())
			}
		}
		slices.SortStableFunc(samples, func(a, b shiftSample) int { return cmp.Compare(a.time, b.time) })
		shifts[cpu] = slices.CompactFunc(samples, func(a, b shiftSample) bool { return a.time == b.time })
	}
	c.Shifts, c.interpolate = shifts, flags&timeShiftInterpolate != 0
}

// Clock is the corrections for one CPU of one buffer.
type Clock struct {
	Samples           []shiftSample
	interpolate       bool
	Multiplier, shift uint32
	Offset            model.Time
}

// countsTime lists the kernel's clocks that count nanoseconds. One that is not
// named is the default, local.
func countsTime(name string) bool {
	return slices.Contains([]string{"", "local", "global", "perf", "mono", "mono_raw", "boot", "tai"}, name)
}

// Converts reports whether a clock's cycles are turned into nanoseconds.
func (c *Corrections) Converts(name string) bool {
	return c.Multiplier != 0 && (name == "" || !countsTime(name))
}

// Unit returns that of a clock's corrected times.
func (c *Corrections) Unit(name string) model.Unit {
	if c.Converts(name) || !slices.Contains([]string{"counter", "uptime", "x86-tsc", "ppc-tb", "tsc2nsec"}, name) {
		return model.Nanoseconds
	}
	return model.Ticks
}

// ClockOf returns the corrections for one CPU of a buffer with some clock.
func (c *Corrections) ClockOf(name string, cpu int) Clock {
	found := Clock{interpolate: c.interpolate, Offset: c.Offset}
	if cpu < len(c.Shifts) {
		found.Samples = c.Shifts[cpu]
	}
	if c.Converts(name) {
		found.Multiplier, found.shift = c.Multiplier, c.Shift
	}
	return found
}

// Time corrects a time from a page.
func (c *Clock) Time(raw uint64) model.Time {
	if c.Rescales() {
		raw = c.rescale(raw)
	}
	return model.Time(raw) + c.Offset
}

// Rescales reports whether [Clock.Time] does more than add the offset.
func (c *Clock) Rescales() bool { return len(c.Samples) > 0 || c.Multiplier != 0 }

func (c *Clock) rescale(t uint64) uint64 {
	if len(c.Samples) > 0 {
		t = c.onHost(t)
	}
	if c.Multiplier != 0 {
		t = multiplyShift(t, uint64(c.Multiplier), uint64(c.shift))
	}
	return t
}

// onHost corrects a time by the two samples around it, or the two nearest.
func (c *Clock) onHost(t uint64) uint64 {
	if len(c.Samples) == 1 {
		return t + uint64(c.Samples[0].offset)
	}
	i := sort.Search(len(c.Samples)-2, func(i int) bool { return c.Samples[i+1].time > int64(t) })
	from, to := c.Samples[i], c.Samples[i+1]
	offset := from.offset
	if period := to.time - from.time; c.interpolate && period > 0 {
		elapsed, drift := int64(t)-from.time, to.offset-from.offset
		if product := float64(elapsed) * float64(drift); math.Abs(product) < 1<<62 {
			offset += (elapsed*drift + period/2) / period
		} else {
			offset += int64(product / float64(period))
		}
	}
	return multiplyShift(t, from.scaling, from.fraction) + uint64(offset)
}

// multiplyShift returns a*b>>shift, with a product of 128 bits.
func multiplyShift(a, b, shift uint64) uint64 {
	high, low := bits.Mul64(a, b)
	if shift >= 64 {
		return high >> (shift - 64)
	}
	return high<<(64-shift) | low>>shift
}

// convert turns a time that was corrected without the multiplier into one with it.
func (c *Corrections) convert(t model.Time) model.Time {
	if t == model.MinTime || t == model.MaxTime {
		return t
	}
	return model.Time(multiplyShift(uint64(t-c.Offset), uint64(c.Multiplier), uint64(c.Shift))) + c.Offset
}
