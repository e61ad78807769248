package loader_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
)

func TestAPerfDataIsToldByItsContent(t *testing.T) {
	for name, event := range map[string]string{"task": "perf:cpu-clock", "s390x-pipe": "sched:sched_switch"} {
		trace, err := loader.OpenBytes(t.Context(), "unnamed", readPacked(t, filepath.Join(testdata, "perf", name+".data.zst")))
		require.NoError(t, err)
		require.Len(t, trace.Streams(), 1)
		assert.Equal(t, event, trace.Streams()[0].Types[0].FullName())
		assert.NoError(t, trace.Close())
	}
}

func TestAPerfDataMayBeAFolder(t *testing.T) {
	trace, err := loader.Open(t.Context(), filepath.Join(testdata, "perf", "threads.data"))
	require.NoError(t, err)
	assert.Len(t, trace.Streams()[0].CPUs, 2)
	assert.Empty(t, trace.Damage())
	assert.NoError(t, trace.Close())
}
