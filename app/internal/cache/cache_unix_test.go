//go:build unix

package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/internal/testrecordings"
)

func TestTheCacheIsPrivate(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	f, path := newFolder(t), testrecordings.Path("clock-mono.dat")
	requireFresh(t, f, path)
	entry := entriesOf(t, f)[0]
	for range 2 {
		for path, want := range map[string]fs.FileMode{filepath.Dir(f.Path): 0o700, f.Path: 0o700, entry: 0o600} {
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.Equal(t, want, info.Mode().Perm(), path)
		}
		// What others could have written to is not believed.
		require.NoError(t, os.Chmod(entry, 0o666))
		require.NoError(t, os.Chmod(f.Path, 0o777))
		requireFresh(t, f, path)
	}
}

func TestRootLeavesAnotherUsersHomeAlone(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	home := t.TempDir()
	require.NoError(t, os.Chown(home, 1000, 1000))
	load(t, Folder{Path: filepath.Join(home, ".cache", "tracefin"), MaxSize: 1 << 30}, []string{testrecordings.Path("clock-mono.dat")})
	assert.NoDirExists(t, filepath.Join(home, ".cache"))
}

func TestAPipeIsNeverKept(t *testing.T) {
	f, path := newFolder(t), filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, unix.Mkfifo(path, 0o600))
	go func() { assert.NoError(t, os.WriteFile(path, synthetic(1), 0o600)) }()
	load(t, f, []string{path})
	assert.NoDirExists(t, f.Path)
}

func TestTheFolderFollowsXDG(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "/else where")
	assert.Equal(t, "/else where/tracefin/traces", UserFolder(0).Path)
	assert.EqualValues(t, 5, UserFolder(5).MaxSize)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	assert.Zero(t, UserFolder(0))
}
