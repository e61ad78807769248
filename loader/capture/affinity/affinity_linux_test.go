package affinity

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestEveryThreadButTheSparedOneLeavesTheCPU(t *testing.T) {
	runtime.LockOSThread()
	var before, spared unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(0, &before))
	var all []int
	for cpu := 0; len(all) < before.Count(); cpu++ {
		if before.IsSet(cpu) {
			all = append(all, cpu)
		}
	}
	require.ErrorContains(t, Avoid(all, 0), "every CPU")
	if len(all) < 2 {
		t.Skip("there is no other CPU to go to")
	}
	require.NoError(t, Avoid(all[:1], unix.Gettid()))
	require.NoError(t, unix.SchedGetaffinity(0, &spared))
	assert.Equal(t, before, spared)
	other := make(chan unix.CPUSet)
	go func() {
		var set unix.CPUSet
		assert.NoError(t, unix.SchedGetaffinity(0, &set))
		other <- set
	}()
	before.Clear(all[0])
	assert.Equal(t, before, <-other)
}
