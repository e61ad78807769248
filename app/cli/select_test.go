package cli

import (
	"image"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/quantity"
	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
)

func TestAPrintedTimeStandsForExactlyTheTimesThatPrintSo(t *testing.T) {
	printed := func(t model.Time) string { return string(model.Nanoseconds.Append(nil, t, 6)) }
	for at := model.Time(-2000); at <= 2000; at++ {
		span, err := parseTime(model.Nanoseconds, printed(at))
		require.NoError(t, err)
		require.True(t, span.Contains(at), at)
		require.Equal(t, printed(span.First), printed(span.Last))
	}
}

// FuzzFlagValues covers the small parsers: times, lists, pictures' sizes and budgets.
func FuzzFlagValues(f *testing.F) {
	for _, seed := range []string{"1234.567890", "-0.000000001", "+.5", "9223372036.854775807", "0, 2-3", "1920x1080", "1.5GiB"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for unit, scale := range map[model.Unit]int64{model.Nanoseconds: 1e9, model.Ticks: 1} {
			if span, err := parseTime(unit, text); err == nil {
				got, _ := unit.Parse(text)
				want, isNumber := new(big.Rat).SetString(text)
				require.True(t, isNumber)
				require.Zero(t, want.Cmp(big.NewRat(int64(got), scale)), got)
				require.True(t, span.Contains(got))
			}
		}
		if list, err := quantity.AppendList([]model.PID{}, text); err == nil {
			require.LessOrEqual(t, len(list), 1<<22)
			require.GreaterOrEqual(t, slices.Min(list), model.Idle)
		}
		if size, err := parseSize(text); err == nil {
			require.True(t, size.In(image.Rect(minSide, minSide, maxSide+1, maxSide+1)))
		}
		if size, err := budget.Parse(text); err == nil {
			again, err := budget.Parse(size.String())
			require.NoError(t, err)
			require.InDelta(t, int64(size), int64(again), 1<<20)
		}
	})
}
