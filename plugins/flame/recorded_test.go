package flame_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
