package painter

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestTheRulerCountsExactlyFromItsOrigin(t *testing.T) {
	for _, c := range []struct {
		first, mark, step model.Time
		origin, offset    string
	}{
		{1533225044_207835000, 1533225044_207840000, 5000, "1533225044.207 83 s", "10 µs"},
		{7_755_000_000, 7_920_000_000, 20e6, "7.7 s", "220 ms"},
		{157479_547_000_000, 157481_200_000_000, 200e6, "157479 s", "2,200 ms"},
		{-1_500_000, -1_400_000, 200_000, "-0.002 s", "600 µs"},
	} {
		origin := originOf(c.first, c.step)
		assert.Equal(t, c.origin, originLabel(model.Nanoseconds, origin, c.step))
		assert.Equal(t, c.offset, offsetLabel(model.Nanoseconds, c.mark-origin, c.step))
	}
}
