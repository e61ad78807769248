package session

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// FuzzLoad reads both formats. It looks for no trace, since a path could lead anywhere.
func FuzzLoad(f *testing.F) {
	seeds, err := filepath.Glob("testdata/*.json")
	require.NoError(f, err)
	for _, path := range seeds {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(bytes.Join(bytes.Fields(text), []byte(" ")))
	}
	path := filepath.Join(f.TempDir(), "s.json")
	f.Fuzz(func(t *testing.T, contents []byte) {
		require.NoError(t, os.WriteFile(path, contents, 0o600))
		text, err := readJSON(path)
		if err != nil {
			return
		}
		if saved, err := decode[document](text); err == nil {
			checkSanitised(t, saved, nil)
		}
		if shark, err := decode[sharkSession](text); err == nil {
			saved, notes := shark.translate()
			checkSanitised(t, saved, notes)
		}
	})
}

func checkSanitised(t *testing.T, saved document, notes []string) {
	for _, note := range append(notes, sanitise(&saved.State, len(saved.Files))...) {
		require.Equal(t, model.Printable(note), note)
	}
	require.Empty(t, sanitise(&saved.State, len(saved.Files)), "once is enough")
	for _, filter := range saved.State.Filters {
		_, err := model.ParseFilter(filter.Expression)
		require.NoError(t, err)
		require.Equal(t, model.Printable(filter.Label), filter.Label)
	}
}
