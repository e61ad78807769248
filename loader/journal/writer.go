package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

// Writer is a [capture.Sink] that appends to a journal. Each status shows what came
// before it to the readers of its buffers. A command's output is not kept.
type Writer struct {
	*index
	file    *countedFile
	encoder *wire.Encoder

	// writing orders the frames: a recorder that was given up on may still call.
	writing sync.Mutex
	// statusEnd is where the latest status ends.
	statusEnd int64
	// err is the first failure, or that the journal has ended.
	err error
}

var errEnded = errors.New("the capture has ended")

// Create starts a journal in a new file, or in an empty one.
func Create(path string) (*Writer, error) {
	flags := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		flags = os.O_RDWR
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	w := &Writer{file: &countedFile{File: file}}
	w.encoder = wire.NewEncoder(w.file)
	w.index = newIndex(file, w.encoder.Offset)
	return w, nil
}

type countedFile struct {
	*os.File
	size atomic.Int64
}

func (f *countedFile) Write(data []byte) (int, error) {
	n, err := f.File.Write(data)
	if f.size.Add(int64(n)); err != nil {
		return n, cannotWrite(f.Name(), err)
	}
	return n, nil
}

func cannotWrite(path string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// add makes one call on the file, and then on the index.
func (w *Writer) add(call func(capture.Sink) error) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.err == nil {
		w.err = call(w.encoder)
	}
	if w.err == nil {
		w.err = call(w.index)
	}
	return w.err
}

// Begin implements [capture.Sink].
func (w *Writer) Begin(machine capture.Machine, buffers []capture.Buffer) error {
	return w.add(func(s capture.Sink) error { return s.Begin(machine, buffers) })
}

// Pages implements [capture.Sink].
func (w *Writer) Pages(buffer, cpu int, pages []byte) error {
	pages = wire.Trim(pages)
	return w.add(func(s capture.Sink) error { return s.Pages(buffer, cpu, pages) })
}

// Text implements [capture.Sink].
func (w *Writer) Text(buffer int, lines []byte) error {
	return w.add(func(s capture.Sink) error { return s.Text(buffer, lines) })
}

// Table implements [capture.Sink].
func (w *Writer) Table(table capture.Table, contents []byte) error {
	return w.add(func(s capture.Sink) error { return s.Table(table, contents) })
}

// Note implements [capture.Sink].
func (w *Writer) Note(note string) error {
	return w.add(func(s capture.Sink) error { return s.Note(note) })
}

// Status implements [capture.Sink].
func (w *Writer) Status(status capture.Status) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	// A flight recorder sends nothing else for days.
	if w.err == nil && w.encoder.Offset() != w.statusEnd {
		w.err = w.encoder.Status(status)
		w.statusEnd = w.encoder.Offset()
	}
	if w.err == nil {
		w.show()
	}
	return w.err
}

// End writes how the recording ended, and shows the last of it. It returns the
// journal's own first failure.
func (w *Writer) End(failure error) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	err := w.err
	if w.err = errEnded; err == nil {
		err = w.encoder.End(failure)
	}
	if err == nil {
		w.end(failure == nil)
	}
	return err
}

// Size returns the file's.
func (w *Writer) Size() int64 { return w.file.size.Load() }

// Close closes the file, and leaves it.
func (w *Writer) Close() error { return w.file.Close() }
