// Package tempfile makes files that nothing is left of when the program ends.
package tempfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// File is written from start to end, and read at any place.
type File struct {
	file *os.File
	size int64
	// named is set where an open file cannot be removed, as on Windows.
	named bool
}

// New makes a file in $TMPDIR, or else where large files belong.
func New() (*File, error) {
	var err error
	for _, folder := range folders() {
		var file *os.File
		if file, err = os.CreateTemp(folder, "tracefin-"); err == nil {
			return &File{file: file, named: os.Remove(file.Name()) != nil}, nil
		}
	}
	return nil, failure(os.TempDir(), err)
}

func folders() []string {
	if runtime.GOOS == "linux" && os.Getenv("TMPDIR") == "" {
		// /tmp is often memory.
		return []string{"/var/tmp", os.TempDir()}
	}
	return []string{os.TempDir()}
}

// failure does not wrap the cause, which would pass for a fault of the trace's own file.
func failure(folder string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write a temporary file in %s: %s (TMPDIR chooses the folder)", folder, err.Error())
}

// Write appends to the file.
func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	if f.size += int64(n); err != nil {
		return n, failure(filepath.Dir(f.file.Name()), err)
	}
	return n, nil
}

// Size returns how much has been written.
func (f *File) Size() int64 { return f.size }

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(into []byte, offset int64) (int, error) { return f.file.ReadAt(into, offset) }

// Close frees the file's space.
func (f *File) Close() error {
	err := f.file.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}
