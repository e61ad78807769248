// Package tracefs reads and writes the kernel's tracing file system. Start with
// [Find], which gives the top [Dir]; a [Ring] reads one CPU's pages.
package tracefs

import (
	"io"
	"io/fs"
	"path"
	"strings"
)

// FS is a mounted tracefs, or a test's model of one. Names are relative to its top.
type FS interface {
	ReadFile(name string) ([]byte, error)
	// WriteFile does what a shell's > does, or its >> if appending. It makes no file.
	WriteFile(name, text string, appending bool) error
	ReadDir(name string) ([]string, error)
	Mkdir(name string) error
	Rmdir(name string) error
	// Open opens a file so that reading it never blocks.
	Open(name string, flag int) (File, error)
}

// File is an open file. Reading one that has nothing yet gives [io.EOF].
type File interface {
	io.ReadCloser
	io.ReaderAt
	// ReadPages fills one page after another, up to the first that is short, and returns the bytes read.
	ReadPages(pages [][]byte) (int, error)
	// Descriptor is for poll.
	Descriptor() int
}

// Dir is the folder of the top buffer, or of an instance.
type Dir struct {
	fs   FS
	path string
}

// Top returns the top buffer's folder.
func Top(files FS) Dir { return Dir{fs: files} }

// resolve refuses a name that leads anywhere but down from the folder.
func (d Dir) resolve(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return path.Join(d.path, name), nil
}

// ReadFile returns all of a file.
func (d Dir) ReadFile(name string) ([]byte, error) {
	name, err := d.resolve(name)
	if err != nil {
		return nil, err
	}
	return d.fs.ReadFile(name)
}

// Read returns a file's text, without the space around it.
func (d Dir) Read(name string) (string, error) {
	text, err := d.ReadFile(name)
	return strings.TrimSpace(string(text)), err
}

// Words returns the words of a file.
func (d Dir) Words(name string) ([]string, error) {
	text, err := d.Read(name)
	return strings.Fields(text), err
}

// Choice reads a file such as trace_clock, which lists options and brackets the one in force.
func (d Dir) Choice(name string) (chosen string, all []string, err error) {
	all, err = d.Words(name)
	for i, word := range all {
		if all[i] = strings.Trim(word, "[]"); all[i] != word {
			chosen = all[i]
		}
	}
	return chosen, all, err
}

// Write replaces a setting. An empty value clears a list.
func (d Dir) Write(name, value string) error { return d.write(name, value, false) }

// Append adds to a list.
func (d Dir) Append(name, value string) error { return d.write(name, value, true) }

func (d Dir) write(name, value string, appending bool) error {
	name, err := d.resolve(name)
	if err != nil {
		return err
	}
	// The kernel acts on a list's last word at the newline, or else at close, where it reports no error.
	if value != "" {
		value += "\n"
	}
	return d.fs.WriteFile(name, value, appending)
}

// List returns the names in a folder.
func (d Dir) List(name string) ([]string, error) {
	name, err := d.resolve(name)
	if err != nil {
		return nil, err
	}
	return d.fs.ReadDir(name)
}

// Open opens a file with one of the os package's access modes.
func (d Dir) Open(name string, flag int) (File, error) {
	name, err := d.resolve(name)
	if err != nil {
		return nil, err
	}
	return d.fs.Open(name, flag)
}

// NewInstance makes an instance.
func (d Dir) NewInstance(name string) (Dir, error) {
	name, err := d.resolve("instances/" + name)
	if err != nil {
		return Dir{}, err
	}
	return Dir{d.fs, name}, d.fs.Mkdir(name)
}

// RemoveInstance removes an instance. The kernel refuses while any of its files is open.
func (d Dir) RemoveInstance(name string) error {
	name, err := d.resolve("instances/" + name)
	if err != nil {
		return err
	}
	return d.fs.Rmdir(name)
}
