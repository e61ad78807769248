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

	"github.com/tracefin/tracefin/stream"
)

// Trace is one or more open files. Its streams read from them until Close.
type Trace struct {
	parts []part
	files []io.Closer
}

// part is one file of a trace.
type part struct {
	name      string
	recording recording
	streams   []*stream.Stream
}

// Open reads the headers of some files, which takes the same short time at any
// size. With several files, each stream is named FILE:NAME, and a guest among
// them is put on its host's clock. An error names the file and the cause.
func Open(ctx context.Context, paths ...string) (*Trace, error) {
	t := &Trace{}
	for _, path := range paths {
		if err := t.addPath(ctx, path); err != nil {
			return nil, errors.Join(named(path, err), t.Close())
		}
	}
	if err := t.makeStreams(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// OpenBytes is [Open] for the contents of one file. The name is for messages.
func OpenBytes(ctx context.Context, name string, data []byte) (*Trace, error) {
	t := &Trace{}
	if err := t.add(ctx, name, bytes.NewReader(data), int64(len(data))); err != nil {
		return nil, named(name, err)
	}
	if err := t.makeStreams(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

func named(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) && err == error(pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (t *Trace) addPath(ctx context.Context, path string) error {
	for _, open := range folderFormats {
		if opened, err := open(ctx, path); err != nil || opened != nil {
			return t.keep(path, opened, err)
		}
	}
	return t.addFile(ctx, path)
}

func (t *Trace) keep(name string, opened recording, err error) error {
	if err != nil {
		return err
	}
	if closer, ok := opened.(io.Closer); ok {
		t.files = append(t.files, closer)
	}
	t.parts = append(t.parts, part{name: name, recording: opened})
	return nil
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
	head := make([]byte, min(size, headSize))
	if _, err := r.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for _, format := range fileFormats {
		if format.recognises(head) {
			opened, err := format.open(ctx, r, size)
			return t.keep(name, opened, err)
		}
	}
	return notATrace(head)
}

func (t *Trace) makeStreams(ctx context.Context) (err error) {
	for i := range t.parts {
		p := &t.parts[i]
		for _, other := range t.parts {
			if p.isPeer(other) {
				p.dat().AdoptClock(other.dat())
			}
		}
		if p.streams, err = p.recording.Streams(ctx); err != nil {
			return named(p.name, err)
		}
		for _, s := range p.streams {
			if s.File = p.name; len(t.parts) > 1 {
				s.Name = s.File + ":" + s.Name
			}
		}
	}
	return nil
}

// Streams returns the streams of each file in turn, its top buffer first.
func (t *Trace) Streams() []*stream.Stream {
	var all []*stream.Stream
	for _, p := range t.parts {
		all = append(all, p.streams...)
	}
	return all
}

// StreamsOf returns the streams of the file at a position among those opened.
func (t *Trace) StreamsOf(file int) []*stream.Stream { return slices.Clone(t.parts[file].streams) }

// Damage returns the faults in the files' headers that did not stop them from
// opening. Faults among the events are in [stream.View.Damage].
func (t *Trace) Damage() []error {
	var all []error
	for _, p := range t.parts {
		for _, err := range p.recording.Damage() {
			all = append(all, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	return all
}

// Notes returns sentences about the files that the user should see and that
// tell of no fault. Each names its file.
func (t *Trace) Notes() []string {
	var all []string
	for _, p := range t.parts {
		if teller, ok := p.recording.(noter); ok {
			for _, note := range teller.Notes() {
				all = append(all, p.name+": "+note)
			}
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
