// Package watch notices a file that shrinks, is rewritten or goes away while a
// trace is being read from it. Start with [Open].
package watch

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

var (
	errRewritten = errors.New("the file was rewritten while it was open; open it again")
	errWritten   = errors.New("the file was written to while it was open, so its events may be mixed; open it again")
	errRemoved   = errors.New("the file was removed while it was open")
)

// Samples tell a file that only grew or shrank from one that was written anew.
const (
	samples    = 4
	sampleSize = 1 << 10
)

// Watch remembers what a file was when it was opened. It holds no file open, and
// is safe for concurrent use.
type Watch struct {
	// path is "" for a file with no name.
	path   string
	opened fs.FileInfo
	sums   [samples]uint32

	mu sync.Mutex
	// seen is the file as it was last read, and fault the latest change that a read met.
	seen  fs.FileInfo
	fault error
}

// Open opens a regular file, and starts a watch on it.
func Open(path string) (*os.File, *Watch, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	w, err := New(file)
	if err == nil {
		w.path, err = filepath.Abs(path)
	}
	if err != nil {
		_ = file.Close() // It was only read.
		return nil, nil, err
	}
	return file, w, nil
}

// New starts a watch on a file whose name is not known.
func New(file *os.File) (*Watch, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	w := &Watch{opened: info, seen: info}
	for i := range w.sums {
		w.sums[i], _ = w.sample(file, i)
	}
	return w, nil
}

// sample reports false if the file no longer reaches that far.
func (w *Watch) sample(file *os.File, i int) (sum uint32, found bool) {
	data := make([]byte, min(sampleSize, w.Size()))
	_, err := file.ReadAt(data, (w.Size()-int64(len(data)))/(samples-1)*int64(i))
	return crc32.ChecksumIEEE(data), err == nil
}

// Size returns the file's size when it was opened.
func (w *Watch) Size() int64 { return w.opened.Size() }

// Reopen opens the file's path again.
func (w *Watch) Reopen() (*os.File, error) {
	// Looking before opening keeps a named pipe in its place from blocking.
	if info, err := os.Stat(w.path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, errRemoved
	}
	return os.Open(w.path)
}

// Contents returns the file as it was opened, without what has been appended. A
// read of what is no longer there fails, with an error that says why.
func (w *Watch) Contents(file *os.File) *io.SectionReader {
	return io.NewSectionReader(reader{w, file}, 0, w.Size())
}

type reader struct {
	*Watch
	file *os.File
}

// ReadAt looks at the file after reading, so that no write can come between.
func (r reader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(into, offset)
	switch fault := r.check(r.file); {
	case errors.Is(fault, errRewritten):
		return 0, fault
	case fault != nil && errors.Is(err, io.EOF):
		return n, fault
	}
	return n, err
}

func same(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) }

func (w *Watch) check(file *os.File) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	now, err := file.Stat()
	if err != nil || same(now, w.seen) || errors.Is(w.fault, errRewritten) {
		return w.fault
	}
	switch w.seen = now; {
	case w.differs(file):
		w.fault = errRewritten
	case now.Size() < w.Size():
		w.fault = fmt.Errorf("the file shrank from %d to %d bytes while it was open", w.Size(), now.Size())
	case w.fault != nil && !errors.Is(w.fault, errWritten):
		w.fault = errRewritten // It shrank, and has been filled again.
	case now.Size() == w.Size():
		w.fault = errWritten
	}
	return w.fault
}

func (w *Watch) differs(file *os.File) bool {
	for i, was := range w.sums {
		if sum, found := w.sample(file, i); found && sum != was {
			return true
		}
	}
	return false
}

// Damage returns the change that reading has met, or nil. It does no I/O.
func (w *Watch) Damage() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fault
}

// Note tells of a change that has done no harm so far, or returns "".
func (w *Watch) Note() string {
	if w.path == "" || w.Damage() != nil {
		return ""
	}
	switch now, err := os.Stat(w.path); {
	case errors.Is(err, fs.ErrNotExist):
		return "the file was removed or renamed while it was open; the events are those that it had"
	case err == nil && (!os.SameFile(now, w.opened) || !same(now, w.opened)):
		return "the file has changed since it was opened; open it again to see what it holds now"
	}
	return ""
}
