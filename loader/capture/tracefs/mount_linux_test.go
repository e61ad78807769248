package tracefs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

func TestFindLooksWhereverTracefsMayBe(t *testing.T) {
	root := t.TempDir()
	put := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	_, err := tracefs.Find(root)
	require.ErrorContains(t, err, "mount -t tracefs")

	put("proc/mounts", "nodev /elsewhere tracefs rw 0 0\n")
	for _, place := range []string{"elsewhere", "sys/kernel/debug/tracing", "sys/kernel/tracing"} {
		want := strings.Repeat(place, 1000)
		put(place+"/tracing_on", want)
		top, err := tracefs.Find(root)
		require.NoError(t, err)
		got, err := top.Read("tracing_on")
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.ErrorIs(t, top.Write("new", "1"), os.ErrNotExist)
	}
}
