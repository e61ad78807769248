package loader_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
)

func TestOpenSaysWhatAFileIsInstead(t *testing.T) {
	for contents, cause := range map[string]string{
		"":                                       "the file is empty; tracefin reads",
		"\x17\x08":                               "the file is cut short within its first bytes",
		"\x17\x08\x44tracing8\x00":               `trace.dat version "8" is not supported`,
		"hello":                                  "it is text with no ftrace events in it; tracefin reads trace.dat, ftrace text, perf.data, CTF, Perfetto and Trace Event JSON",
		"\nhello\n":                              "it is text with no ftrace events",
		"[    1.000000] Linux version 6.1\n":     "it is text with no ftrace events",
		"\x28\xb5\x2f\xfd....":                   "its zstd data is",
		"\x1f\x8b....":                           "its gzip data is cut short",
		"\xfd7zXZ\x00":                           "its xz data is cut short",
		"BZh51AY&SY":                             "its bzip2 data is cut short",
		"\x01\x02\x03\x04\x05":                   "it is binary data of another kind; tracefin reads",
		"<!DOCTYPE html>\n<p>Not found":          "it is a web page with no systrace data in it; tracefin reads",
		strings.Repeat("a", 257) + "ustar\x0000": "the archive is cut short",
		"version https://git-lfs.test":           "it is a Git LFS pointer",
		"\x7fELF\x02":                            "it is an ELF program",
		"PK\x03\x04":                             "it is a zip archive whose list of files, at its end, is missing",
		"{\n  \"name\": 1\n}\n":                  "it is JSON with no trace events in it; tracefin reads",
		"\n\x04\x40\x05\x50\x01\n\x90\x01\x32":   "the file is cut short within the packet at byte 6, and no event is left",
	} {
		path := filepath.Join(t.TempDir(), "trace.dat")
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		_, err := loader.Open(t.Context(), path)
		require.ErrorContains(t, err, path+": "+cause)
		assert.NotContains(t, err.Error(), "\n")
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
	require.ErrorContains(t, err, folder+": it is a folder with no CTF trace in it")
	_, err = loader.Open(t.Context(), os.DevNull)
	assert.ErrorContains(t, err, os.DevNull+": it is a device")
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
