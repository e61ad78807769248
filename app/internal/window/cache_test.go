package window

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/cache"
)

func TestATraceReopensFromTheCacheUntilItChanges(t *testing.T) {
	folder, later := cache.Folder{Path: filepath.Join(t.TempDir(), "cache"), MaxSize: 1 << 30}, time.Now().Add(time.Hour)
	path := copyInto(t, t.TempDir(), testdata+"rt-hog.dat")
	atDesk(t, func(t *testing.T, d *desk) {
		// The test's clock starts before the file was written, and a file that new is not cached.
		time.Sleep(time.Until(later))
		reopen := func() (shown string, entry os.FileInfo) {
			d.restart()
			d.w.config.Cache = folder
			d.open(Request{Files: []string{path}})
			paths, err := filepath.Glob(filepath.Join(folder.Path, "*"))
			require.NoError(t, err)
			require.Len(t, paths, 1)
			entry, err = os.Stat(paths[0])
			require.NoError(t, err)
			d.Press("Ctrl+2", "Ctrl+1", "Ctrl+C")
			return d.Clipboard(), entry
		}
		first, written := reopen()
		assert.Contains(t, first, "planted-hog")
		again, kept := reopen()
		assert.Equal(t, first, again)
		assert.True(t, os.SameFile(written, kept), "what came from the cache is not written again")

		other, err := os.ReadFile(testdata + "names.dat")
		require.NoError(t, err)
		writeFile(t, path, other)
		changed, _ := reopen()
		assert.NotContains(t, changed, "planted-hog")
	})
}
