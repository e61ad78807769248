// Package testtar unpacks the archives in testdata, for tests.
package testtar

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

// Unpack returns a temporary folder with the regular files of a .tar.zst.
func Unpack(t testing.TB, path string) (folder string) {
	t.Helper()
	packed, err := os.ReadFile(path)
	require.NoError(t, err)
	data, err := zstd.DecodeTo(nil, packed)
	require.NoError(t, err)
	folder = t.TempDir()
	for archive := tar.NewReader(bytes.NewReader(data)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return folder
		}
		require.NoError(t, err)
		if target := filepath.Join(folder, header.Name); header.Typeflag == tar.TypeReg {
			contents, err := io.ReadAll(archive)
			require.NoError(t, errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, contents, 0o600)))
		}
	}
}
