// Package loader opens trace files and turns them into streams. It tells a
// file's format by its content. Start with [Open].
package loader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/tracefin/tracefin/loader/internal/tracedat"
	"github.com/tracefin/tracefin/stream"
)

// Trace is one or more open files. Its streams read from them until Close.
type Trace struct {
	streams []*stream.Stream
	parts   []part
	files   []io.Closer
}

// part is one file of a trace.
type part struct {
	name   string
	damage func() []error
}

// Open reads the headers of some files, which takes the same short time at any
// size. With several files, each stream is named FILE:NAME. An error names the
// file and the cause.
func Open(ctx context.Context, paths ...string) (*Trace, error) {
	t := &Trace{}
	for _, path := range paths {
		if err := t.addFile(ctx, path); err != nil {
			return nil, errors.Join(named(path, err), t.Close())
		}
	}
	if len(paths) > 1 {
		for _, s := range t.streams {
			s.Name = s.File + ":" + s.Name
		}
	}
	return t, nil
}

// OpenBytes is [Open] for the contents of one file. The name is for messages.
func OpenBytes(ctx context.Context, name string, data []byte) (*Trace, error) {
	t := &Trace{}
	if err := t.add(ctx, name, bytes.NewReader(data), int64(len(data))); err != nil {
		return nil, named(name, err)
	}
	return t, nil
}

func named(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) && err == error(pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (t *Trace) addFile(ctx context.Context, path string) error {
	// Looking before opening keeps a named pipe from blocking for ever.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder, not a trace.dat")
	case !info.Mode().IsRegular():
		return errors.New("it is a pipe or a device; a trace.dat must be an ordinary file")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	t.files = append(t.files, file)
	return t.add(ctx, path, file, info.Size())
}

func (t *Trace) add(ctx context.Context, name string, r io.ReaderAt, size int64) error {
	head := make([]byte, min(size, 64))
	if _, err := r.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !bytes.HasPrefix(head, []byte(tracedat.Magic)) {
		return notATrace(head)
	}
	file, err := tracedat.Open(r, size)
	if err != nil {
		return err
	}
	streams, err := file.Streams(ctx)
	if err != nil {
		return err
	}
	for _, s := range streams {
		s.File = name
	}
	t.streams, t.parts = append(t.streams, streams...), append(t.parts, part{name, file.Damage})
	return nil
}

// Streams returns the streams of each file in turn, its top buffer first.
func (t *Trace) Streams() []*stream.Stream { return slices.Clone(t.streams) }

// Damage returns the faults in the files' headers that did not stop them from
// opening. Faults among the events are in [stream.View.Damage].
func (t *Trace) Damage() []error {
	var all []error
	for _, p := range t.parts {
		for _, err := range p.damage() {
			all = append(all, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	return all
}

// Close closes the files. Views of the streams must not be used after it.
func (t *Trace) Close() error {
	var errs []error
	for _, file := range t.files {
		errs = append(errs, file.Close())
	}
	t.files = nil
	return errors.Join(errs...)
}
