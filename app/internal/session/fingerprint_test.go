package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderIsATraceThatCanChange(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "trace")
	events, saved := filepath.Join(folder, "kernel", "channel0_0"), filepath.Join(folder, "session.json")
	require.NoError(t, os.MkdirAll(filepath.Dir(events), 0o700))
	require.NoError(t, os.WriteFile(events, []byte("events"), 0o600))
	require.NoError(t, Save(saved, Session{Files: []string{folder}}))

	s, notes, err := Load(t.Context(), saved)
	require.NoError(t, err)
	require.Len(t, s.Files, 1)
	assert.True(t, sameFile(folder, s.Files[0]))
	assert.Empty(t, notes)

	require.NoError(t, os.WriteFile(events, []byte("more events"), 0o600))
	_, notes, err = Load(t.Context(), saved)
	require.NoError(t, err)
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "has changed since the session was saved")
}
