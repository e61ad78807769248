package flame_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
)

func TestARecordedSampleHasTheStacksThatFollowIt(t *testing.T) {
	set := analyse(t, testrecordings.Open(t, "symbols/recorded.dat")...)[0]
	var samples, bare, joined int
	for _, series := range set.Tables[tables.Samples].All() {
		for row := range series.Over(model.AllTime()) {
			samples++
			if frames := set.AppendStack(nil, tables.SampleOf(row).Stack); len(frames) == 0 {
				bare++
			} else if frames[0].Kernel && !frames[len(frames)-1].Kernel {
				joined++
			}
		}
	}
	assert.Equal(t, 279, samples)
	assert.Zero(t, bare)
	assert.Positive(t, joined, "the kernel's frames lie above the user's")
}

func TestASampleKeepsItsStackAtTheEndOfABlock(t *testing.T) {
	// A block has 1,000 rows, so the three shifts cut after each row of a sample.
	for shift := range 3 {
		lines := slices.Repeat([]string{"1 0 5 other"}, shift)
		for i := range 700 {
			for _, event := range []string{"perf:cpu-clock period=1", "kernel_stack stack=k_entry,k_read", "user_stack stack=main,read"} {
				lines = append(lines, fmt.Sprintf("%d 0 5 %s", 10+i, event), fmt.Sprintf("%d 1 6 %s", 10+i, event))
			}
		}
		set, samples := synthetic(t, lines...)[0], 0
		for _, series := range set.Tables[tables.Samples].All() {
			for row := range series.Over(model.AllTime()) {
				var names []string
				for _, frame := range set.AppendStack(nil, tables.SampleOf(row).Stack) {
					names = append(names, frame.Function)
				}
				require.Equal(t, []string{"k_read", "k_entry", "read", "main"}, names)
				require.True(t, tables.SampleOf(row).Kernel)
				samples++
			}
		}
		assert.Equal(t, 1400, samples)
	}
	last := synthetic(t, "1 0 5 perf:cpu-clock period=1")[0]
	assert.EqualValues(t, 1, last.Tables[tables.Samples].All()[0].Len(), "a sample that nothing follows is kept")
}
