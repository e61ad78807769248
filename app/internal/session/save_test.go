package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSavedFolderOpensElsewhere(t *testing.T) {
	root := newFolder(t)
	here, there := filepath.Join(root, "here"), filepath.Join(root, "there")
	require.NoError(t, Save(filepath.Join(here, "s.json"), fullSession(t, here)))
	require.NoError(t, os.Rename(here, there))
	assert.JSONEq(t, read(t, "testdata/version-1.json"), read(t, filepath.Join(there, "s.json")))

	s, notes := mustLoad(t, filepath.Join(there, "s.json"))
	assert.Empty(t, notes)
	assert.Equal(t, fullSession(t, there), s)
}

func TestSaveRefuses(t *testing.T) {
	folder := newFolder(t)
	s := fullSession(t, folder)
	link := filepath.Join(folder, "link.json")
	require.NoError(t, os.Symlink(s.Files[0], link))

	require.ErrorContains(t, Save(s.Files[0], s), "would replace one of its traces")
	require.ErrorContains(t, Save(link, s), "would replace one of its traces")
	require.ErrorContains(t, Save(folder, s), "not a regular file")
	require.ErrorContains(t, Save(filepath.Join(folder, "no/s.json"), s), "no/s.json: no such file")
	require.ErrorContains(t, Save(filepath.Join(folder, "s.json"), Session{}), "no trace file is open")
	assert.Equal(t, "host", read(t, s.Files[0]))
}

func TestSessionInLinkedFolder(t *testing.T) {
	root := newFolder(t)
	s := Session{Files: []string{write(t, root, "traces/a.dat", "a")}}
	direct := write(t, root, "deep/er/s.json", "")
	require.NoError(t, os.Symlink("deep/er", filepath.Join(root, "short")))
	require.NoError(t, os.Symlink(direct, filepath.Join(root, "alias.json")))

	ways := []string{direct, filepath.Join(root, "short/s.json"), filepath.Join(root, "alias.json"), root + "/short/../er/s.json"}
	for _, saveAs := range ways {
		require.NoError(t, Save(saveAs, s))
		for _, openAs := range ways {
			loaded, _ := mustLoad(t, openAs)
			assert.Equal(t, s, loaded, "saved as %s and opened as %s", saveAs, openAs)
		}
	}
}

func TestLinkWithinTheFolderIsKept(t *testing.T) {
	root := newFolder(t)
	write(t, root, "disk/a.dat", "a")
	path := write(t, root, "work/s.json", "")
	require.NoError(t, os.Symlink("../disk", filepath.Join(root, "work/traces")))
	require.NoError(t, Save(path, Session{Files: []string{filepath.Join(root, "work/traces/a.dat")}}))
	assert.Contains(t, read(t, path), `"traces/a.dat"`)
}

func TestNameThatIsNotUTF8(t *testing.T) {
	folder := newFolder(t)
	s := Session{Files: []string{write(t, folder, "caf\xe9.dat", "a")}}
	t.Chdir(folder)
	require.NoError(t, Save("s.json", s))
	loaded, _ := mustLoad(t, "s.json")
	assert.Equal(t, s, loaded)
}
