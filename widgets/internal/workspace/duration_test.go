package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

func TestParseTime(t *testing.T) {
	for text, want := range map[string]model.Time{
		"1": 1e9, "010": 10e9, "1.": 1e9, ".5": 5e8, "102.500 001": 102_500_001_000, " -1.5 ms ": -1_500_000,
		"−2µs": -2000, "+200us": 200_000, "7 ns": 7, "1798196464.123456789": 1798196464_123456789,
	} {
		got, err := ParseTime(text, model.Nanoseconds)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, fault := range map[string]string{
		"": "type seconds", "1e3": "type seconds", "1/2": "type seconds", "--1": "type seconds", "ms": "type seconds", "5 ticks": "type seconds",
		"0.5ns": "finer than the clock", "9999999999": "out of range",
	} {
		_, err := ParseTime(text, model.Nanoseconds)
		assert.ErrorContains(t, err, fault, text)
	}
}

func TestTicksHaveNoLengthInSeconds(t *testing.T) {
	got, err := ParseTime("12 ticks", model.Ticks)
	assert.NoError(t, err)
	assert.EqualValues(t, 12, got)
	_, err = ParseTime("1 ms", model.Ticks)
	assert.ErrorContains(t, err, "whole number of ticks")
}

func TestParseTimeReadsWhatTheWindowShows(t *testing.T) {
	for _, unit := range []model.Unit{model.Nanoseconds, model.Ticks} {
		for _, want := range []model.Time{0, -1, 1_000_000_001, model.MaxTime, model.MinTime} {
			got, err := ParseTime(painter.FormatTime(unit, want), unit)
			assert.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}
