package tracedat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestStrangeOptionsAreSkipped(t *testing.T) {
	for name, strange := range map[string][]byte{
		"an unknown id":           optionOf(999, "anything"),
		"an empty one":            optionOf(998),
		"text for CPUCOUNT":       optionOf(cpuCountID, "a vendor's text\x00"),
		"a short TSC2NSEC":        optionOf(tsc2nsecID, uint32(3), uint32(2)),
		"a short TIME_SHIFT":      timeShiftOption(0, 1, uint32(1<<30)),
		"a long section offset":   optionOf(cmdlinesID, int64(1), int64(1)),
		"a date that is no date":  optionOf(dateID, "Tuesday\x00"),
		"an offset with no value": optionOf(offsetID),
	} {
		t.Run(name, func(t *testing.T) {
			file := synthetic{clock: "x86-tsc", options: [][]byte{strange, optionOf(offsetID, "1\x00")}, times: [][]uint64{{1000}}}
			file.inBothVersions(t, func(t *testing.T, top opened) {
				assert.Equal(t, [][]model.Time{{1001}}, top.times)
			})
		})
	}
}

func TestABrokenChainOfOptionsKeepsWhatCameBefore(t *testing.T) {
	data, first := synthetic{options: [][]byte{optionOf(offsetID, "1\x00")}, times: [][]uint64{{1000}}}.version7()
	for next, fault := range map[int64]string{first: "form a loop", 1 << 40: "past the end", -8: "past the end", 1: "where section 0 belongs"} {
		copy(data[len(data)-8:], fields(next))
		top := openSynthetic(t, data)
		assert.Equal(t, [][]model.Time{{1001}}, top.times, "each option counts once")
		require.Len(t, top.damage, 1)
		assert.ErrorContains(t, top.damage[0], fault)
	}
}
