package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/widgets/state"
)

func TestShiftingAndReorderingIndexNothingAgain(t *testing.T) {
	w := searching(Search{Text: "irq"})
	require.NoError(t, w.AddFilter(state.Filter{Expression: "cpu == 0"}))
	w.Entries[0].SetLane(state.Lane{Kind: state.TaskLane, Number: 10}, true)
	w.Rebuild()
	index(t, w)
	w.AlignStarts()
	w.MoveStream(w.Entries[1], -1)
	w.Rebuild()
	_, busy := w.Busy()
	assert.False(t, busy)
}
