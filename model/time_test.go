package model_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestAddIsHeldAtTheEndsOfTime(t *testing.T) {
	for _, c := range [][3]model.Time{
		{5, -7, -2},
		{model.MaxTime - 1, 5, model.MaxTime},
		{model.MinTime + 1, -5, model.MinTime},
		{model.MaxTime, -5, model.MaxTime},
		{model.MinTime, 5, model.MinTime},
	} {
		assert.Equal(t, c[2], c[0].Add(c[1]))
	}
}

func TestSpans(t *testing.T) {
	span := model.Span{First: 3, Last: 5}
	assert.Equal(t, []bool{false, true, true, false}, []bool{span.Contains(2), span.Contains(3), span.Contains(5), span.Contains(6)})
	assert.True(t, span.Overlaps(span.Shift(2)))
	assert.False(t, span.Overlaps(span.Shift(3)))
	assert.False(t, model.AllTime().Overlaps(model.NoTime()))
	assert.Equal(t, span, span.Union(model.NoTime()))
	assert.Equal(t, model.AllTime(), model.AllTime().Shift(9))
	assert.True(t, model.NoTime().Shift(-9).Empty())
}

func TestAppendRounds(t *testing.T) {
	for _, c := range []struct {
		time     model.Time
		decimals int
		want     string
	}{
		{1_000_000_499, 6, "1.000000"},
		{1_000_000_500, 6, "1.000001"},
		{1_999_999_500, 6, "2.000000"},
		{1_500_000_000, 0, "2"},
		{1, 12, "0.000000001"},
		{-500, 6, "-0.000001"},
		{-499, 6, "0.000000"},
		{model.MaxTime, 6, "9223372036.854776"},
		{model.MinTime, 9, "-9223372036.854775808"},
	} {
		assert.Equal(t, "t="+c.want, string(model.Nanoseconds.Append([]byte("t="), c.time, c.decimals)))
	}
}

func TestParseReadsWhatFormatPrints(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	times := []model.Time{0, -1, model.MinTime, model.MaxTime}
	for range 1000 {
		times = append(times, model.Time(random.Uint64())>>random.IntN(64))
	}
	for _, unit := range []model.Unit{model.Nanoseconds, model.Ticks} {
		for _, want := range times {
			got, err := unit.Parse(unit.Format(want))
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]model.Time{"2": 2e9, "2.": 2e9, ".5": 5e8, "-.5": -5e8, "+0.000001": 1000} {
		got, err := model.Nanoseconds.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", ".", "-", "-.", ".-5", "1.2.3", "1e3", "0x10", "1_0", " 1", "0.0000000001"} {
		_, err := model.Nanoseconds.Parse(text)
		require.ErrorContains(t, err, "is not seconds", text)
	}
	_, err := model.Nanoseconds.Parse("9223372037")
	require.ErrorContains(t, err, "out of range")
	_, err = model.Ticks.Parse("1.5")
	require.ErrorContains(t, err, "whole number")
}

func TestFormatDuration(t *testing.T) {
	for d, want := range map[model.Time]string{
		0: "0 ns", 999: "999 ns", 1000: "1 µs", 412_700: "412.7 µs", 999_949: "999.9 µs", 999_999: "1 ms",
		-1_500_000: "-1.5 ms", 999_999_999: "1 s", 12_345_678_901_234: "12345.679 s",
	} {
		assert.Equal(t, want, model.Nanoseconds.FormatDuration(d))
	}
	assert.Equal(t, "1500 ticks", model.Ticks.FormatDuration(1500))
}
