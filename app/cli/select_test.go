package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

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
