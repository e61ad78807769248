package loader_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

// afterChange opens a file, changes it, and only then reads its events.
func afterChange(t *testing.T, data []byte, change func(path string) error) (events int64, notes string, damage error) {
	t.Helper()
	path := writtenInput(t, data)
	// A change within the file system's tick would leave the time as it was.
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	trace, err := loader.Open(t.Context(), path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, trace.Close()) }()
	require.NoError(t, change(path))
	view := stream.NewView(trace.Streams(), stream.Options{})
	events, err = view.Count(t.Context(), nil)
	require.NoError(t, err)
	return events, strings.Join(trace.Notes(), "\n"), errors.Join(append(trace.Damage(), view.Damage()...)...)
}

func writeAt(data []byte, offset int) func(string) error {
	return func(path string) error {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteAt(data, int64(offset))
		return errors.Join(err, file.Close())
	}
}

func TestAFileThatChangesWhileOpenGivesAMessage(t *testing.T) {
	other := readRecording(t, "instances-v6")
	for name, format := range map[string]struct {
		data []byte
		// copied is set where opening takes in all of the file.
		copied bool
	}{
		"trace.dat": {data: readRecording(t, "rt-wakeup-dl")},
		"perf.data": {data: readPacked(t, filepath.Join(testdata, "perf", "switches.data.zst"))},
		"text":      {data: readPacked(t, textPath("dump")), copied: true},
	} {
		whole, _, _ := afterChange(t, format.data, func(string) error { return nil })
		size := len(format.data)
		for _, c := range []struct {
			change       func(string) error
			damage, note string
		}{
			{func(path string) error { return os.Truncate(path, int64(size/3)) }, "shrank from", "has changed"},
			{func(path string) error { return os.WriteFile(path, other, 0o600) }, "was rewritten", "has changed"},
			{writeAt(format.data[size/2:][:8], size/2), "was written to", "has changed"},
			{writeAt([]byte("more"), size), "", "has changed"},
			{os.Remove, "", "was removed"},
			{func(path string) error { return os.Rename(writtenInput(t, other), path) }, "", "has changed"},
		} {
			events, notes, damage := afterChange(t, format.data, c.change)
			if format.copied || c.damage == "" {
				assert.NoError(t, damage, name)
				assert.Equal(t, whole, events, name)
				assert.Contains(t, notes, "input: the file "+c.note, name)
			} else {
				assert.ErrorContains(t, damage, "input: the file "+c.damage, name)
				assert.True(t, events == 0 || c.damage != "was rewritten", name)
			}
		}
	}
}
