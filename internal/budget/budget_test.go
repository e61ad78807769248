package budget_test

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/budget"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]budget.Bytes{
		"512M": 512 << 20, "2g": 2 << 30, "1.5GiB": 3 << 29, "  64 MB  ": 64 << 20, "65536k": 64 << 20, "1T": 1 << 40, "33554432": 32 << 20,
	} {
		got, err := budget.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
		again, err := budget.Parse(got.String())
		require.NoError(t, err)
		assert.Equal(t, want, again, text)
	}
	for _, text := range []string{"", "M", "-1G", "1.2.3G", "2X", "9999999T", "99999999999T"} {
		_, err := budget.Parse(text)
		require.ErrorContains(t, err, "is not a size", text)
	}
	for _, text := range []string{"0", "512", "31M"} {
		_, err := budget.Parse(text)
		require.ErrorContains(t, err, "smallest budget, 32M", text)
	}
}

func TestApplyKeepsWithinTheBudget(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	assert.EqualValues(t, 512<<20, budget.Bytes(1<<30).Apply())
	assert.EqualValues(t, 896<<20, debug.SetMemoryLimit(-1))
	assert.GreaterOrEqual(t, budget.Bytes(0).Apply(), int64(16<<20))
}
