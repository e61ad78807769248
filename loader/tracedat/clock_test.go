package tracedat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

// shiftSamples is one CPU's part of a TIME_SHIFT option.
func shiftSamples(times, offsets, scalings []int64) []byte {
	return fields(uint32(len(times)), times, offsets, scalings)
}

func timeShiftOption(interpolate, cpus uint32, rest ...any) []byte {
	const hostID = int64(0x1234)
	return optionOf(timeShiftID, hostID, interpolate, cpus, fields(rest...))
}

func tsc2nsecOption(multiplier, shift uint32) []byte {
	const ignoredOffset = int64(999)
	return optionOf(tsc2nsecID, multiplier, shift, ignoredOffset)
}

func TestClockCorrections(t *testing.T) {
	drifting := shiftSamples([]int64{1000, 2000, 4000}, []int64{100, 200, 100}, []int64{1, 1, 1})
	steady := func(offset, scaling int64) []byte {
		return shiftSamples([]int64{0, 1 << 62}, []int64{offset, offset}, []int64{scaling, scaling})
	}
	for name, c := range map[string]struct {
		options [][]byte
		raw     [][]uint64
		want    [][]model.Time
		unit    model.Unit
	}{
		"none": {raw: [][]uint64{{1000}}, want: [][]model.Time{{1000}}, unit: model.Ticks},
		"DATE is in microseconds, in any base": {
			options: [][]byte{optionOf(dateID, "0x10\x00"), optionOf(dateID, "010\x00"), optionOf(dateID, "1\x00")},
			raw:     [][]uint64{{7}}, want: [][]model.Time{{25_007}}, unit: model.Ticks,
		},
		"OFFSET may be negative, in either spelling": {
			options: [][]byte{optionOf(offsetID, "-300\x00"), optionOf(offsetID, "0xfffffffffffffffe\x00")},
			raw:     [][]uint64{{1000}}, want: [][]model.Time{{698}}, unit: model.Ticks,
		},
		"TSC2NSEC has a product of 128 bits": {
			options: [][]byte{tsc2nsecOption(3<<29, 32)},
			raw:     [][]uint64{{8_000_000_000_000_008}}, want: [][]model.Time{{3_000_000_000_000_003}},
		},
		"TIME_SHIFT steps from sample to sample": {
			options: [][]byte{timeShiftOption(0, 1, drifting)},
			raw:     [][]uint64{{500, 1999, 2000, 3000}}, want: [][]model.Time{{600, 2099, 2200, 3200}}, unit: model.Ticks,
		},
		"TIME_SHIFT interpolates, rounding to the nearest": {
			options: [][]byte{timeShiftOption(1, 1, drifting)},
			raw:     [][]uint64{{1000, 1004, 1005, 1500, 2000}}, want: [][]model.Time{{1100, 1104, 1106, 1650, 2200}}, unit: model.Ticks,
		},
		// C's division rounds towards zero, so trace-cmd gives -49 for -50.
		"TIME_SHIFT rounds a fall, and extrapolates, as trace-cmd does": {
			options: [][]byte{timeShiftOption(1, 1, drifting)},
			raw:     [][]uint64{{500, 3000, 5000}}, want: [][]model.Time{{551, 3151, 5051}}, unit: model.Ticks,
		},
		"TIME_SHIFT interpolates beyond 64 bits": {
			options: [][]byte{timeShiftOption(1, 1, shiftSamples([]int64{0, 1 << 40}, []int64{0, 1 << 30}, []int64{1, 1}))},
			raw:     [][]uint64{{1 << 39}}, want: [][]model.Time{{1<<39 + 1<<29}}, unit: model.Ticks,
		},
		"TIME_SHIFT sorts its samples": {
			options: [][]byte{timeShiftOption(1, 1, shiftSamples([]int64{2000, 1000, 1000}, []int64{200, 100, 100}, []int64{1, 1, 1}))},
			raw:     [][]uint64{{1500}}, want: [][]model.Time{{1650}}, unit: model.Ticks,
		},
		"TIME_SHIFT is by CPU, and one sample is an offset": {
			options: [][]byte{timeShiftOption(0, 2, shiftSamples([]int64{5}, []int64{-10}, []int64{1}), steady(7, 2))},
			raw:     [][]uint64{{1000}, {1000}, {1000}}, want: [][]model.Time{{990}, {2007}, {1000}}, unit: model.Ticks,
		},
		"TIME_SHIFT's fractions trail all the CPUs": {
			options: [][]byte{timeShiftOption(0, 2, steady(1, 3<<47), steady(2, 5), []int64{48, 48, 2, 2})},
			raw:     [][]uint64{{1 << 40}, {1000}}, want: [][]model.Time{{3<<39 + 1}, {1252}}, unit: model.Ticks,
		},
		// (1000*2 + 400) * 3/4 + 5000 + 6
		"the order is TIME_SHIFT, TSC2NSEC, offsets": {
			options: [][]byte{optionOf(offsetID, "6\x00"), optionOf(dateID, "5\x00"), tsc2nsecOption(3, 2), timeShiftOption(0, 1, steady(400, 2))},
			raw:     [][]uint64{{1000}}, want: [][]model.Time{{6806}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synthetic{clock: "x86-tsc", options: c.options, times: c.raw}.inBothVersions(t, func(t *testing.T, top opened) {
				assert.Equal(t, c.want, top.times)
				assert.Equal(t, c.unit, top.Unit)
			})
		})
	}
}

func TestTSC2NSECLeavesANanosecondClockAlone(t *testing.T) {
	synthetic{clock: "mono", options: [][]byte{tsc2nsecOption(3, 2)}, times: [][]uint64{{1000}}}.inBothVersions(t, func(t *testing.T, top opened) {
		assert.Equal(t, "mono", top.Clock)
		assert.Equal(t, [][]model.Time{{1000}}, top.times)
	})
}
