package loader_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
)

func TestOpenSaysWhatAFileIsInstead(t *testing.T) {
	for contents, cause := range map[string]string{
		"":                             "the file is empty",
		"\x17\x08":                     "the file is cut short within its first bytes",
		"\x17\x08\x44tracing8\x00":     `trace.dat version "8" is not supported`,
		"hello":                        "it is not a trace.dat",
		"\x28\xb5\x2f\xfd....":         "it is packed with zstd (unpack it first)",
		"\x1f\x8b....":                 "it is packed with gzip (unpack it first)",
		"version https://git-lfs.test": "it is a Git LFS pointer",
	} {
		path := filepath.Join(t.TempDir(), "trace.dat")
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		_, err := loader.Open(t.Context(), path)
		assert.ErrorContains(t, err, path+": "+cause)
	}
}

func TestOpenNamesAMissingFileOnce(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.dat")
	_, err := loader.Open(t.Context(), filepath.Join(testdata, "empty.dat"), missing)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, missing+": no such file or directory")
}

func TestOpenRefusesWhatIsNotAFile(t *testing.T) {
	folder := t.TempDir()
	_, err := loader.Open(t.Context(), folder)
	require.EqualError(t, err, folder+": it is a folder, not a trace.dat")
	_, err = loader.Open(t.Context(), os.DevNull)
	assert.ErrorContains(t, err, os.DevNull+": it is a pipe or a device")
}

func TestOpenStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := loader.Open(ctx, filepath.Join(testdata, "latency-long-v7-zstd.dat"))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestStreamsOfSeveralFilesAreNamedByFile(t *testing.T) {
	first, second := filepath.Join(testdata, "empty.dat"), filepath.Join(testdata, "instances-v7-zlib.dat")
	trace, err := loader.Open(t.Context(), first, second)
	require.NoError(t, err)
	var names []string
	for _, s := range trace.Streams() {
		names = append(names, s.Name)
	}
	assert.Equal(t, []string{first + ":top", second + ":top", second + ":irqs"}, names)
	assert.NoError(t, trace.Close())
}

func TestClocksThatDoNotCountTimeGiveTicks(t *testing.T) {
	for name, unit := range map[string]model.Unit{
		"clock-counter": model.Ticks, "clock-tsc": model.Ticks, "clock-uptime": model.Ticks,
		"clock-tsc2nsec": model.Nanoseconds, "clock-tai": model.Nanoseconds, "sched-v6": model.Nanoseconds,
	} {
		assert.Equal(t, unit, loadRecording(t, name).streams[0].Unit, name)
	}
}
