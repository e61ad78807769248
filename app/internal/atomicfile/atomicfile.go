// Package atomicfile writes a user's files so that a failure leaves the old one.
// renameio does as much, but not on Windows.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a file, or what a link points to, in one step. Its error names
// the file and the cause.
func Write(path string, data []byte, mode fs.FileMode) error {
	return Stream(path, mode, func(w Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Writer is a file being written.
type Writer interface {
	io.Writer
	io.WriterAt
}

// Stream is [Write] for contents that fill writes piece by piece. If fill fails,
// nothing is left of them. A file that is replaced keeps its permissions.
func Stream(path string, mode fs.FileMode, fill func(Writer) error) error {
	out := &output{path: path}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		// Renaming over a device or a pipe would put a file in its place.
		if out.file, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
			return out.failure(err)
		}
		return out.finish(fill(out), out.file.Close())
	}
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	if old != nil {
		mode = old.Mode().Perm()
	}
	pending := filepath.Join(filepath.Dir(target), ".tracefin-"+rand.Text())
	if out.file, err = os.OpenFile(pending, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return out.failure(err)
	}
	if old != nil {
		_ = out.file.Chmod(mode) // It undoes the umask, where the file system has permissions.
	}
	if err = fill(out); err == nil {
		err = out.failure(out.file.Sync())
	}
	if err = out.finish(err, out.file.Close()); err == nil {
		err = out.failure(os.Rename(pending, target))
	}
	if err != nil {
		_ = os.Remove(pending) // The cause is the news.
	}
	return err
}

// output names the user's file in its errors, and not the temporary one.
type output struct {
	path string
	file *os.File
	// fault is the first write that failed.
	fault error
}

func (o *output) Write(data []byte) (int, error) { return o.wrote(o.file.Write(data)) }

func (o *output) WriteAt(data []byte, offset int64) (int, error) {
	return o.wrote(o.file.WriteAt(data, offset))
}

func (o *output) wrote(n int, err error) (int, error) {
	if o.fault == nil {
		o.fault = o.failure(err)
	}
	return n, o.fault
}

// finish prefers a write's own error to what the filler made of it.
func (o *output) finish(filled, closed error) error {
	return cmp.Or(o.fault, filled, o.failure(closed))
}

func (o *output) failure(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", o.path, err)
}
