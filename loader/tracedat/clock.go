package tracedat

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// corrections turns the times in the pages into those that the file means.
// They apply in the order of the fields.
type corrections struct {
	// shifts holds, by CPU, the samples that put a guest on its host's clock.
	shifts      [][]shiftSample
	interpolate bool
	// multiplier and shift turn cycles into nanoseconds, unless the first is 0.
	multiplier, shift uint32
	offset            model.Time
}

type shiftSample struct {
	time, offset      int64
	scaling, fraction uint64
}

const timeShiftInterpolate = 1

func (c *corrections) readTimeShift(d *decoder) {
	d.int64() // The host's trace id.
	flags := d.uint32()
	cpus := d.cpuCount()
	if !d.has(4 * int64(cpus)) {
		return
	}
	shifts := make([][]shiftSample, cpus)
	for cpu := range shifts {
		samples := make([]shiftSample, d.count(24))
		for i := range samples {
			samples[i].time = d.int64()
		}
		for i := range samples {
			samples[i].offset = d.int64()
		}
		for i := range samples {
			samples[i].scaling = uint64(d.int64())
		}
		shifts[cpu] = samples
	}
	if d.err != nil {
		return
	}
	for cpu, samples := range shifts {
		// The fractions trail all the CPUs' samples, and older files lack them.
		if d.remaining() >= 8*int64(len(samples)) {
			for i := range samples {
				samples[i].fraction = uint64(d.int64())
			}
		}
		slices.SortStableFunc(samples, func(a, b shiftSample) int { return cmp.Compare(a.time, b.time) })
		shifts[cpu] = slices.CompactFunc(samples, func(a, b shiftSample) bool { return a.time == b.time })
	}
	c.shifts, c.interpolate = shifts, flags&timeShiftInterpolate != 0
}

// clock is the corrections for one CPU of one buffer.
type clock struct {
	samples           []shiftSample
	interpolate       bool
	multiplier, shift uint32
	offset            model.Time
}

// countsTime lists the kernel's clocks that count nanoseconds. One that is not
// named is the default, local.
func countsTime(name string) bool {
	return slices.Contains([]string{"", "local", "global", "perf", "mono", "mono_raw", "boot", "tai"}, name)
}

func (c *corrections) converts(name string) bool {
	return c.multiplier != 0 && (name == "" || !countsTime(name))
}

func (c *corrections) unit(name string) model.Unit {
	if c.converts(name) || !slices.Contains([]string{"counter", "uptime", "x86-tsc", "ppc-tb", "tsc2nsec"}, name) {
		return model.Nanoseconds
	}
	return model.Ticks
}

func (c *corrections) clockOf(name string, cpu int) clock {
	found := clock{interpolate: c.interpolate, offset: c.offset}
	if cpu < len(c.shifts) {
		found.samples = c.shifts[cpu]
	}
	if c.converts(name) {
		found.multiplier, found.shift = c.multiplier, c.shift
	}
	return found
}

func (c *clock) time(raw uint64) model.Time {
	if len(c.samples) > 0 || c.multiplier != 0 {
		raw = c.rescale(raw)
	}
	return model.Time(raw) + c.offset
}

func (c *clock) rescale(t uint64) uint64 {
	if len(c.samples) > 0 {
		t = c.onHost(t)
	}
	if c.multiplier != 0 {
		t = multiplyShift(t, uint64(c.multiplier), uint64(c.shift))
	}
	return t
}

// onHost corrects a time by the two samples around it, or the two nearest.
func (c *clock) onHost(t uint64) uint64 {
	if len(c.samples) == 1 {
		return t + uint64(c.samples[0].offset)
	}
	i := sort.Search(len(c.samples)-2, func(i int) bool { return c.samples[i+1].time > int64(t) })
	from, to := c.samples[i], c.samples[i+1]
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
