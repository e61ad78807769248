package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
)

func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	found := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		require.NoError(t, err)
		found[entry.Name()] = string(data)
	}
	return found
}

func TestAFailureLeavesWhatWasThere(t *testing.T) {
	folder, cause := t.TempDir(), errors.New("no more")
	require.NoError(t, atomicfile.Write(filepath.Join(folder, "old"), []byte("old"), 0o600))
	for _, name := range []string{"old", "new"} {
		assert.Equal(t, cause, atomicfile.Stream(filepath.Join(folder, name), 0o600, func(w atomicfile.Writer) error {
			_, err := io.WriteString(w, "partial")
			require.NoError(t, err)
			return cause
		}))
	}
	assert.Equal(t, map[string]string{"old": "old"}, contents(t, folder))
}

func TestAFailedWriteCountsEvenIfItIsIgnored(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	require.ErrorContains(t, atomicfile.Stream(path, 0o600, func(w atomicfile.Writer) error {
		_, _ = w.WriteAt([]byte("x"), -1)
		return nil
	}), "cannot write "+path+": negative offset")
	assert.Empty(t, contents(t, folder))
}

func TestAReplacedFileKeepsItsLinkAndPermissions(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, os.Symlink(file, link))
	require.NoError(t, atomicfile.Write(link, []byte("new"), 0o666))
	assert.Equal(t, map[string]string{"file": "new", "link": "new"}, contents(t, folder))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestIsOneOf(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, os.Symlink(file, link))
	assert.True(t, atomicfile.IsOneOf(link, []string{"missing", file}))
	assert.True(t, atomicfile.IsOneOf(link, []string{folder}))
	assert.False(t, atomicfile.IsOneOf(filepath.Join(folder, "new"), []string{folder, file}))
	assert.False(t, atomicfile.IsOneOf(file, []string{t.TempDir(), "-"}))

	input, err := os.Open(file)
	require.NoError(t, err)
	defer func(original *os.File) { os.Stdin = original }(os.Stdin)
	os.Stdin = input
	assert.True(t, atomicfile.IsOneOf(file, []string{"-"}))
	require.NoError(t, input.Close())
}
