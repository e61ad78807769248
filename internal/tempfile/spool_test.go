package tempfile_test

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/tempfile"
)

func TestASpoolNeedsAFolderOnlyOnceItIsLarge(t *testing.T) {
	folder, spool := t.TempDir(), tempfile.Spool{InMemory: 4}
	contents := func() string {
		data, err := io.ReadAll(io.NewSectionReader(&spool, 0, spool.Size()))
		require.NoError(t, err)
		return string(data)
	}
	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	_, err := spool.Write([]byte("four"))
	require.NoError(t, err)
	_, err = spool.Write([]byte("!"))
	require.ErrorContains(t, err, "cannot write a temporary file")
	assert.Equal(t, "four", contents())

	t.Setenv("TMPDIR", folder)
	_, err = spool.Write([]byte("teen"))
	require.NoError(t, err)
	assert.Equal(t, "fourteen", contents())
	assert.NoError(t, spool.Close())
}
