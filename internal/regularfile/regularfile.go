// Package regularfile opens files that someone other than the user may have named.
// Reading a pipe, a device or a file of the kernel's can block for ever, or use up
// what it reads.
package regularfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// The reasons for a refusal.
var (
	ErrSpecial = errors.New("it is a folder, a pipe or a device, not a regular file")
	ErrKernels = errors.New("it is made up by the kernel, and is not a regular file")
)

// Stat is [os.Stat] for a regular file or folder. It opens nothing.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() && !info.IsDir():
		return nil, refusal(path, ErrSpecial)
	case isKernels(path):
		return nil, refusal(path, ErrKernels)
	}
	return info, nil
}

// Open opens a regular file for reading, and returns its size.
func Open(path string) (file *os.File, size int64, err error) {
	info, err := Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		return nil, 0, refusal(path, ErrSpecial)
	}
	// The flag is for a pipe that has taken the file's place since.
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info.Size(), err
}

func refusal(path string, why error) error { return &fs.PathError{Op: "open", Path: path, Err: why} }
