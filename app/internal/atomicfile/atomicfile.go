// Package atomicfile writes a user's files so that a failure leaves the old one.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Write replaces a file, or what a link points to, in one step. Its error names
// the file and the cause.
func Write(path string, data []byte, mode fs.FileMode) error {
	write, target := maybe.WriteFile, path
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming over a device or a pipe would put a file in its place.
		write = os.WriteFile
	} else if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	err := write(target, data, mode)
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err // Its path is the temporary file's.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// IsOneOf reports whether a path names one of some files, by whatever link.
func IsOneOf(path string, files []string) bool {
	target, err := os.Stat(path)
	for _, name := range files {
		if file, fileErr := os.Stat(name); err == nil && fileErr == nil && os.SameFile(file, target) {
			return true
		}
	}
	return false
}
