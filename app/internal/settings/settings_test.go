package settings_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/tracefin/tracefin/app/internal/settings"
)

func darken(s *settings.Settings) { s.Theme = settings.Dark }

// The fixture is what users have on disk: it must never be edited.
func TestVersion1OpensWhole(t *testing.T) {
	loaded, err := settings.File("testdata/version1.json").Load()
	require.NoError(t, err)
	assert.EqualValues(t, 1536<<20, loaded.Memory)
	assert.Equal(t, settings.Dark, loaded.Theme)
	assert.Equal(t, []string{"/traces/boot.dat", "/traces/café.dat"}, loaded.Recent)
}

func TestAFileThatCannotBeReadIsNeverOverwritten(t *testing.T) {
	for _, text := range []string{`{"version":1,"the`, `[]`, `{"memory":"lots"}`, `{"version":999,"theme":"light"}`, "\x00\x00"} {
		path := filepath.Join(t.TempDir(), "settings.json")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		loaded, err := settings.File(path).Load()
		require.ErrorContains(t, err, path)
		assert.Equal(t, settings.System, loaded.Theme)
		require.Error(t, settings.File(path).Change(darken))
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(kept))
	}
}

func TestAByteOrderMarkTellsTheEncoding(t *testing.T) {
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		text, err := e.NewEncoder().Bytes([]byte(`{"version":1,"recent":["café.dat"]}`))
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "settings.json")
		require.NoError(t, os.WriteFile(path, text, 0o600))
		loaded, err := settings.File(path).Load()
		require.NoError(t, err)
		assert.Equal(t, []string{"café.dat"}, loaded.Recent)
	}
}

func TestChangesAddUp(t *testing.T) {
	file := settings.File(filepath.Join(t.TempDir(), "new", "settings.json"))
	require.NoError(t, file.Change(darken))
	for _, n := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 5} {
		require.NoError(t, file.Change(func(s *settings.Settings) { s.AddRecent(strconv.Itoa(n)) }))
	}
	loaded, err := file.Load()
	require.NoError(t, err)
	assert.Equal(t, settings.Dark, loaded.Theme)
	assert.Equal(t, []string{"5", "8", "7", "6", "4", "3", "2", "1"}, loaded.Recent)
}

func TestTheEmptyFileKeepsNothing(t *testing.T) {
	require.NoError(t, settings.File("").Change(darken))
	loaded, err := settings.File("").Load()
	require.NoError(t, err)
	assert.Equal(t, settings.System, loaded.Theme)
}
